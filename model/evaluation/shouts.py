"""Measure how well a model tells when texts were written, beside the menu alone."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.text.tokens import tokenise

_A_MONDAY = datetime(2025, 4, 7, 0, 30)  # chosen: in spring, when the sun keeps middling hours
_GROUPS = 50  # chosen: of authors, whose disagreement gives the interval
_SIGMAS = 1.96  # derived: a 95% interval


class TimedText(NamedTuple):
    text: str
    language: int
    region: int
    hour: int  # of the week
    author: str  # or the text, if it has none


class Gain(msgspec.Struct, frozen=True):
    """In thousandths of a nat a shout, with a 95% interval."""

    gain: float
    low: float
    high: float


class ShoutEvaluation(msgspec.Struct, frozen=True):
    shouts: int
    model: Gain
    menu: Gain  # with nothing that shouts taught
    difference: Gain


def evaluate_shouts(model: Model, shouts: Sequence[TimedText]) -> ShoutEvaluation:
    """How much likelier the scores make each text's own hour, among the 24 of its day.

    Saying nothing gains 0, and overconfidence loses.
    """
    hours = np.array([shout.hour for shout in shouts])
    usual = np.bincount(hours, minlength=HOURS).reshape(7, 24)[hours // 24]
    usual = usual / usual.sum(axis=1, keepdims=True)
    groups = np.array([crc32(shout.author.encode(errors="replace")) % _GROUPS for shout in shouts])

    def gains(menu_only: bool) -> Floats:
        scores = _through_their_days(model, shouts, menu_only)
        own = scores[np.arange(len(hours)), hours % 24]
        return np.asarray(1000 * (own - np.log((np.exp(scores) * usual).sum(axis=1))))

    learned, menu = gains(False), gains(True)
    return ShoutEvaluation(
        len(shouts), *(_mean(each, groups) for each in (learned, menu, learned - menu))
    )


def _through_their_days(model: Model, shouts: Sequence[TimedText], menu_only: bool) -> Floats:
    """Each text's timeliness at every hour of the day on which it was written."""
    scores, profile = np.zeros((len(shouts), 24)), Profile()
    alike: dict[tuple[int, int], list[int]] = {}
    for row, shout in enumerate(shouts):
        alike.setdefault((shout.region, shout.hour // 24), []).append(row)
    for (region, day), rows in alike.items():
        languages = [shouts[row].language for row in rows]
        terms = model.matcher.match(
            tokenise([shouts[row].text for row in rows], languages), languages
        )
        for hour in range(24):
            visit = Visit(
                _A_MONDAY + timedelta(day, hours=hour), region=region, menu_only=menu_only
            )
            scores[rows, hour] = model.judge_tips(terms, visit, profile).timeliness
    return scores


def _mean(gains: Floats, groups: Ints) -> Gain:
    """One author's shouts are alike, so the error is taken between groups of authors."""
    mean, occupied = gains.mean(), len(np.unique(groups))
    scatter = (np.bincount(groups, gains - mean) ** 2).sum()
    # With one author there is nothing to compare, so each shout is taken by itself.
    variance = scatter * occupied / (occupied - 1) if occupied > 1 else gains.var() * len(gains)
    margin = _SIGMAS * np.sqrt(variance) / len(gains)
    return Gain(*(round(float(figure), 1) for figure in (mean, mean - margin, mean + margin)))
