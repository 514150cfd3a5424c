"""From the base scores of a venue's tips to their scores, their order and their last reasons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.ranking.order.variety import NOBODY, pick
from timely_tips.model.ranking.reasons import DUPLICATE, KEPT, LIMIT
from timely_tips.model.ranking.reply import DECIMALS
from timely_tips.model.ranking.words import Gists

_SCALE = 10.0**DECIMALS


class Arrangement(NamedTuple):
    order: Ints  # those shown and those over the limit, best first, and then the rest as they came
    shown: int  # how many
    # The others have a value for each tip.
    scores: Floats
    variety: Floats
    refill: Floats
    reasons: Ints
    originals: Ints  # the tip that a duplicate repeats


def arrange(
    base_scores: Floats,
    reasons: Ints,
    gists: Gists,
    variety_weight: float,
    min_tips: int,
    limit: int,
) -> Arrangement:
    """Pick, refill and cut to the limit. Scores never rise down the list of those shown."""
    order, variety, originals = pick(base_scores, reasons, gists, variety_weight, min_tips)
    scores, refill, reasons = base_scores + variety, np.zeros(len(reasons)), reasons.copy()
    listed = np.empty(len(reasons), np.int64)
    listed = listed[: _settle(order, originals, min_tips, limit, scores, refill, reasons, listed)]
    return Arrangement(listed, min(len(order), limit), scores, variety, refill, reasons, originals)


def rounded_columns(arrays: Sequence[Floats], rows: Ints) -> list[list[float]]:
    """Some values of each array, as a reply shows them."""
    table = np.empty((len(arrays), len(rows)))
    _take_rounded(np.array(arrays), rows, table)
    columns: list[list[float]] = table.tolist()
    return columns


@loop
def _settle(
    picks: Ints,
    originals: Ints,
    min_tips: int,
    limit: int,
    scores: Floats,
    refill: Floats,
    reasons: Ints,
    listed: Ints,
) -> int:
    """Bring the last four to what an `Arrangement` holds, and return how many are listed."""
    for tip, original in enumerate(originals):
        scores[tip] = _rounded(scores[tip])
        if original != NOBODY and reasons[tip] == KEPT:
            reasons[tip] = DUPLICATE

    # A pick that had been dropped for time comes back, scoring no higher than the tip above it.
    first, cap = picks[:min_tips], np.inf
    if len(first) and reasons[first[-1]] != KEPT:
        for tip in first:
            cap = min(cap, scores[tip])
            reasons[tip], refill[tip], scores[tip] = KEPT, cap - scores[tip], cap

    end = len(picks)
    for tip, reason in enumerate(reasons):
        if reason != KEPT:
            listed[end], end = tip, end + 1
    for place, tip in enumerate(picks):
        listed[place], reasons[tip] = tip, KEPT if place < limit else LIMIT
    return end


@loop
def _take_rounded(values: Floats, rows: Ints, table: Floats) -> None:
    for column in range(len(values)):
        for place, row in enumerate(rows):
            table[column, place] = _rounded(values[column, row])


@inlined
def _rounded(value: float) -> float:
    """Adding zero turns -0.0 into 0.0."""
    return float(np.rint(value * _SCALE)) / _SCALE + 0.0
