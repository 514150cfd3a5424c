"""Hourly counts in which no one author or repeated text outweighs everyone else."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints, kernel
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.slots import (
    AUTHOR_FOLDS,
    BUCKET_SHIFT,
    COUNT_MASK,
    FIRST_SEASON_SLOT,
    FOLD_MASK,
    FOLDS,
    SLOT_SHIFT,
)
from timely_tips.model.counting.tally import Tally

HOUR_OF_DAY = np.arange(HOURS) % 24
DAY = (np.arange(HOURS) - 4) % HOURS // 24  # Friday night lasts until 04:00

# A fold is capped in each hour of the week, each hour of the day, each day, and overall.
_VIEWS = np.array([np.arange(HOURS), HOUR_OF_DAY, DAY, np.zeros(HOURS, np.int64)])
# A few anonymous texts are believed, however often repeated, when there is little else.
_FEW_TEXTS, _LITTLE_ELSE = 4, 5
_UNSEEN_HOUR = 0.05  # shouts


class Evidence(NamedTuple):
    hours: Floats  # [phrase, hour of the week]
    by_author: Floats  # [phrase, author fold, 24 hours of the day and then 7 days]


def capped_evidence(rows: Tally) -> Evidence:
    hours = np.zeros((len(rows), HOURS), np.float32)
    by_author = np.zeros((len(rows), AUTHOR_FOLDS, 24 + 7), np.float32)
    _cap(rows.data, *rows.cell_ranges, _VIEWS, hours, by_author)
    return Evidence(hours, by_author)


def raw_hours(rows: Tally) -> Floats:
    """Each row's counts by hour of the week, as they were shouted."""
    row, slot, count = rows.cells()
    hourly = slot < FIRST_SEASON_SLOT
    places = row[hourly] * HOURS + (slot[hourly] >> BUCKET_SHIFT)
    return np.bincount(places, count[hourly], len(rows) * HOURS).reshape(-1, HOURS).astype(float)


def baseline_shares(baselines: Tally) -> Floats:
    """The share of each language's shouts that falls in each hour."""
    hours = capped_evidence(baselines).hours
    # One steady voice is a better baseline than a crowd that is silent for most of the week.
    cut = np.maximum(raw_hours(baselines) - hours, 0)
    steady = np.minimum(cut, np.median(cut, axis=1, keepdims=True))
    silence = (hours <= 1).mean(axis=1, keepdims=True)
    hours = hours + np.interp(silence, (0.4, 0.7), (0, 1)) * steady + _UNSEEN_HOUR
    return np.asarray(hours / hours.sum(axis=1, keepdims=True), np.float32)


@kernel
def _cap(
    data: Ints, starts: Ints, ends: Ints, views: Ints, hours: Floats, by_author: Floats
) -> None:
    """In every bin of every view, cut the largest fold to about the size of the next."""
    hour, fold = np.empty(HOURS * FOLDS, np.int64), np.empty(HOURS * FOLDS, np.int64)
    count, sums = np.empty(HOURS * FOLDS), np.zeros((HOURS, FOLDS))
    largest, runner_up = np.zeros(HOURS, np.int64), np.zeros(HOURS)
    for row in range(len(starts)):
        cells = signed = texts = 0
        for cell in data[starts[row] : ends[row]]:
            slot = cell >> SLOT_SHIFT
            if slot >= FIRST_SEASON_SLOT:
                break
            if cell & COUNT_MASK:
                hour[cells], fold[cells] = slot >> BUCKET_SHIFT, slot & FOLD_MASK
                count[cells] = cell & COUNT_MASK
                if fold[cells] < AUTHOR_FOLDS:
                    signed += cell & COUNT_MASK
                else:
                    texts |= 1 << fold[cells]
                cells += 1
        for _ in range(_FEW_TEXTS):
            texts &= texts - 1  # clears one fold's bit
        believed = signed < _LITTLE_ELSE and not texts

        for view in range(0 if believed else len(views)):
            bins = views[view]
            for at in range(cells):
                place = bins[hour[at]]
                sums[place, fold[at]] += count[at]
                if sums[place, fold[at]] > sums[place, largest[place]]:
                    largest[place] = fold[at]
            for at in range(cells):
                place = bins[hour[at]]
                if fold[at] != largest[place]:
                    runner_up[place] = max(runner_up[place], sums[place, fold[at]])
            for at in range(cells):
                place = bins[hour[at]]
                if fold[at] == largest[place]:
                    most = runner_up[place] + np.sqrt(runner_up[place]) + 1
                    count[at] *= min(1.0, most / sums[place, fold[at]])
            for at in range(cells):
                sums[bins[hour[at]], fold[at]] = runner_up[bins[hour[at]]] = 0.0

        for at in range(cells):
            hours[row, hour[at]] += count[at]
            if fold[at] < AUTHOR_FOLDS:
                by_author[row, fold[at], views[1, hour[at]]] += count[at]
                by_author[row, fold[at], 24 + views[2, hour[at]]] += count[at]
