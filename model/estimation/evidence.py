"""Hourly counts in which no one author or repeated text outweighs everyone else."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints, inlined, kernel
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

# A fold is capped in each hour of the day, on each day, and overall.
_VIEWS = np.array([HOUR_OF_DAY, DAY, np.zeros(HOURS, np.int64)])
# A few anonymous texts are believed, however often repeated, when there is little else.
_BELIEVED_BELOW = (5, 5)  # signed mentions, and anonymous folds
_UNSEEN_HOUR = 0.05  # shouts


class Evidence(NamedTuple):
    hours: Floats  # [phrase, hour of the week]
    by_author: Floats  # [phrase, author fold, 24 hours of the day and then 7 days]


def capped_evidence(rows: Tally, which: Bools | slice = slice(None)) -> Evidence:
    starts, ends = (bounds[which] for bounds in rows.cell_ranges)
    hours = np.zeros((len(starts), HOURS), np.float32)
    by_author = np.zeros((len(starts), AUTHOR_FOLDS, 24 + 7), np.float32)
    _cap(rows.data, starts, ends, _VIEWS, _BELIEVED_BELOW, hours, by_author)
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
    data: Ints,
    starts: Ints,
    ends: Ints,
    views: Ints,
    believed_below: tuple[int, int],
    hours: Floats,
    by_author: Floats,
) -> None:
    hour, fold = np.empty(HOURS * FOLDS, np.int64), np.empty(HOURS * FOLDS, np.int64)
    count, sums = np.empty(HOURS * FOLDS), np.zeros((HOURS, FOLDS))
    largest, scratch = np.zeros(HOURS, np.int64), np.zeros(HOURS)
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
        for _ in range(believed_below[1] - 1):
            texts &= texts - 1  # clears one fold's bit
        if texts or signed >= believed_below[0]:
            _discount_repeats(hour, fold, count[:cells], scratch)
            for view in range(len(views)):
                _cut_largest(hour, fold, count[:cells], views[view], sums, largest, scratch)

        for at in range(cells):
            hours[row, hour[at]] += count[at]
            if fold[at] < AUTHOR_FOLDS:
                by_author[row, fold[at], views[0, hour[at]]] += count[at]
                by_author[row, fold[at], 24 + views[1, hour[at]]] += count[at]


@inlined
def _discount_repeats(hour: Ints, fold: Ints, count: Floats, shares: Floats) -> None:
    """Divide each fold by its design effect, so that ten copies of a shout count as one.

    That is how many of its own shouts each of its shouts shares an hour with, beyond what the
    other folds' hours would predict. `shares` starts and ends as zeros.
    """
    sizes, excess = np.zeros(FOLDS), np.zeros(FOLDS)
    others = -1
    for at in range(len(count)):
        others += sizes[fold[at]] == 0
        sizes[fold[at]] += count[at]
    for at in range(len(count)):
        shares[hour[at]] += count[at] / sizes[fold[at]]
    for at in range(len(count)):
        size = sizes[fold[at]]
        predicted = (size - 1) * (shares[hour[at]] - count[at] / size) / max(others, 1)
        excess[fold[at]] += count[at] / size * (count[at] - 1 - predicted)
    for at in range(len(count)):
        count[at] /= 1 + max(excess[fold[at]], 0.0)
        shares[hour[at]] = 0.0


@inlined
def _cut_largest(
    hour: Ints, fold: Ints, count: Floats, bins: Ints, sums: Floats, largest: Ints, second: Floats
) -> None:
    """In every bin, cut the largest fold to about the second. `sums` and `second` are zeros."""
    for at in range(len(count)):
        place = bins[hour[at]]
        sums[place, fold[at]] += count[at]
        if sums[place, fold[at]] > sums[place, largest[place]]:
            largest[place] = fold[at]
    for at in range(len(count)):
        place = bins[hour[at]]
        if fold[at] != largest[place]:
            second[place] = max(second[place], sums[place, fold[at]])
    for at in range(len(count)):
        place = bins[hour[at]]
        if fold[at] == largest[place]:
            most = second[place] + np.sqrt(second[place]) + 1
            count[at] *= min(1.0, most / sums[place, fold[at]])
    for at in range(len(count)):
        sums[bins[hour[at]], fold[at]] = second[bins[hour[at]]] = 0.0
