"""Measure verdicts against labelled tips, and fit a profile's thresholds to them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.estimation.priors.meals import MAIN_MEALS
from timely_tips.model.lookup.judgement import LEADING_SHARE
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile, Thresholds, meal_blend
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.reading import Audience, Reader
from timely_tips.model.ranking.timing import timing_of
from timely_tips.model.verdicts import TIMELY, UNTIMELY, VERDICTS

FOLDS = 5
LEAST_LABELS = 10  # of a verdict, near a meal, to move its threshold

_CANDIDATES = np.arange(10, 501, 4) / 100  # half-way between the steps that scores move in
_CACHE_BYTES = 1 << 28


class VerdictExample(NamedTuple):
    text: str
    lang: str | None
    hour: int  # of the week
    label: int  # indexes VERDICTS


class Accuracy(msgspec.Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    labelled: int


class Accuracies(msgspec.Struct, frozen=True):
    timely: Accuracy
    untimely: Accuracy


class Evaluation(msgspec.Struct, frozen=True):
    labels: int
    timely: Accuracy  # with the profile that was given
    untimely: Accuracy
    fitted: Accuracies  # each tip is judged by thresholds fitted without it
    profile: Profile  # fitted on all


def evaluate_labels(
    model: Model, examples: Sequence[VerdictExample], profile: Profile
) -> Evaluation:
    trial = _Trial(model, examples)
    labels = np.array([example.label for example in examples])
    blend = meal_blend()[[example.hour for example in examples]]
    verdicts, for_timely, for_untimely = trial.run(profile)

    def fit(rows: Bools) -> Profile:
        start = [getattr(profile, meal) for meal in MAIN_MEALS]
        timely = _best_thresholds(
            for_timely[rows], labels[rows] == TIMELY, blend[rows], [at.timely for at in start]
        )
        untimely = _best_thresholds(
            for_untimely[rows],
            labels[rows] == UNTIMELY,
            blend[rows],
            [-at.untimely for at in start],
        )
        fitted = map(Thresholds, timely.tolist(), (-untimely).tolist())
        return msgspec.structs.replace(profile, **dict(zip(MAIN_MEALS, fitted, strict=True)))

    folds = np.array([crc32(example.text.encode(errors="replace")) % FOLDS for example in examples])
    held_out = np.choose(folds, [trial.run(fit(folds != fold))[0] for fold in range(FOLDS)])
    given = _accuracies(verdicts, labels)
    fitted = _accuracies(held_out, labels)
    return Evaluation(len(labels), given.timely, given.untimely, fitted, fit(folds >= 0))


class _Trial:
    """Judges examples as a request would, so what a tip states outright counts too."""

    def __init__(self, model: Model, examples: Sequence[VerdictExample]) -> None:
        self._model, self._size = model, len(examples)
        rows_by_hour = defaultdict(list)
        for row, example in enumerate(examples):
            rows_by_hour[example.hour].append(row)
        reader, self._groups = Reader(QualityModel.shipped(), _CACHE_BYTES), []
        for hour, rows in rows_by_hour.items():
            texts, langs, _, _ = zip(*(examples[row] for row in rows), strict=True)
            readings = reader.read(texts, langs, Audience(None, ()), model.matcher)
            self._groups.append(
                (Visit(datetime(2024, 1, 1) + timedelta(hours=hour)), np.array(rows), readings)
            )

    def run(self, profile: Profile) -> tuple[Ints, Floats, Floats]:
        """Each verdict, and the largest thresholds at which it would be timely and untimely."""
        verdicts, reach = np.empty(self._size, np.int64), np.zeros((2, self._size))
        for visit, rows, readings in self._groups:
            timing = timing_of(readings, self._model, visit, profile)
            verdicts[rows] = list(map(VERDICTS.index, timing.verdicts))
            judged = timing.judgement
            reach[0, rows] = np.minimum(judged.firm, judged.highest / LEADING_SHARE)
            reach[1, rows] = -np.maximum(judged.firm, judged.lowest / LEADING_SHARE)
            # No threshold moves a verdict that a statement has changed.
            stated = rows[verdicts[rows] != judged.verdicts]
            reach[:, stated] = np.where(verdicts[stated] == [[TIMELY], [UNTIMELY]], np.inf, 0)
        return verdicts, reach[0], reach[1]


def _best_thresholds(reach: Floats, truths: Bools, blend: Floats, start: list[float]) -> Floats:
    """Improve F1 one meal at a time. Of equally good thresholds, the nearest wins."""
    thresholds = np.array(start, float)
    for meal in 2 * np.flatnonzero(truths @ blend >= LEAST_LABELS).tolist():
        options = np.append(thresholds[meal], _CANDIDATES)
        options = options[abs(options - start[meal]).argsort(kind="stable")]
        others = blend @ thresholds - blend[:, meal] * thresholds[meal]
        scores = [_f1(reach >= others + blend[:, meal] * option, truths) for option in options]
        thresholds[meal] = options[np.argmax(scores)]
    return thresholds


def _accuracies(verdicts: Ints, labels: Ints) -> Accuracies:
    return Accuracies(*(_accuracy(verdicts == each, labels == each) for each in (TIMELY, UNTIMELY)))


def _accuracy(said: Bools, truths: Bools) -> Accuracy:
    hits, labelled = int((said & truths).sum()), int(truths.sum())
    figures = hits / max(int(said.sum()), 1), hits / max(labelled, 1), _f1(said, truths)
    precision, recall, f1 = (round(figure, 3) for figure in figures)
    return Accuracy(precision, recall, f1, labelled)


def _f1(said: Bools, truths: Bools) -> float:
    return 2 * int((said & truths).sum()) / max(int(said.sum() + truths.sum()), 1)
