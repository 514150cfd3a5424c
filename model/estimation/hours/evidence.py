"""Hourly counts in which no one author or repeated text outweighs everyone else."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.compiling import inlined, loop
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
_VIEWS = np.array([HOUR_OF_DAY, DAY, np.zeros(HOURS)], np.uint8)
# A few anonymous texts are believed, however often repeated, when there is little else.
_FEW_TEXTS, _LITTLE_ELSE = 4, 5  # anonymous folds, and signed mentions
_UNSEEN_HOUR = 0.05  # shouts


class CappedHours(NamedTuple):
    hours: Floats  # [phrase, hour of the week]
    by_author: Floats  # [phrase, author fold, 24 hours of the day and then 7 days]


class _Cells(NamedTuple):
    """Room for the hour cells of one row."""

    hour: Bytes
    fold: Bytes
    mentions: Floats


def capped_evidence(tally: Tally, rows: Ints) -> CappedHours:
    starts, ends = (bounds[rows] for bounds in tally.cell_ranges)
    hours = np.zeros((len(starts), HOURS), np.float32)
    by_author = np.zeros((len(starts), AUTHOR_FOLDS, 24 + 7), np.float32)
    most = HOURS * FOLDS
    cells = _Cells(np.empty(most, np.uint8), np.empty(most, np.uint8), np.empty(most))
    _cap(
        tally.data,
        starts,
        ends,
        cells,
        np.zeros((FOLDS, 24)),
        np.zeros((3, HOURS)),
        hours,
        by_author,
    )
    return CappedHours(hours, by_author)


def raw_hours(rows: Tally) -> Floats:
    """Each row's counts by hour of the week, as they were shouted."""
    row, slot, count = rows.cells()
    hourly = slot < FIRST_SEASON_SLOT
    places = row[hourly] * HOURS + (slot[hourly] >> BUCKET_SHIFT)
    return np.bincount(places, count[hourly], len(rows) * HOURS).reshape(-1, HOURS).astype(float)


def baseline_shares(baselines: Tally) -> Floats:
    """The share of each language's shouts that falls in each hour."""
    hours = capped_evidence(baselines, np.arange(len(baselines))).hours
    # One steady voice is a better baseline than a crowd that is silent for most of the week.
    cut = np.maximum(raw_hours(baselines) - hours, 0)
    steady = np.minimum(cut, np.median(cut, axis=1, keepdims=True))
    silence = (hours <= 1).mean(axis=1, keepdims=True)
    hours = hours + np.interp(silence, (0.4, 0.7), (0, 1)) * steady + _UNSEEN_HOUR
    return np.asarray(hours / hours.sum(axis=1, keepdims=True), np.float32)


@loop
def _cap(
    data: Ints,
    starts: Ints,
    ends: Ints,
    cells: _Cells,
    sums: Floats,
    scratch: Floats,
    hours: Floats,
    by_author: Floats,
) -> None:
    hour, fold, count = cells
    for row in range(len(starts)):
        size = signed = texts = 0
        for cell in data[starts[row] : ends[row]]:
            slot = cell >> SLOT_SHIFT
            if slot >= FIRST_SEASON_SLOT:
                break
            mentions, is_signed = cell & COUNT_MASK, slot & FOLD_MASK < AUTHOR_FOLDS
            hour[size], fold[size], count[size] = slot >> BUCKET_SHIFT, slot & FOLD_MASK, mentions
            signed += mentions * is_signed
            texts |= ((mentions > 0) & ~is_signed) << (slot & FOLD_MASK)
            size += mentions > 0
        for _ in range(_FEW_TEXTS):
            texts &= texts - 1  # clears one fold's bit
        if texts or signed >= _LITTLE_ELSE:
            _discount_repeats(hour, fold, count[:size], scratch)
            for view in range(len(_VIEWS)):
                _cut_largest(hour, fold, count[:size], _VIEWS[view], sums, scratch[0])

        for at in range(size):
            hours[row, hour[at]] += count[at]
            if fold[at] < AUTHOR_FOLDS:
                by_author[row, fold[at], _VIEWS[0, hour[at]]] += count[at]
                by_author[row, fold[at], 24 + _VIEWS[1, hour[at]]] += count[at]


@inlined
def _discount_repeats(hour: Bytes, fold: Bytes, count: Floats, scratch: Floats) -> None:
    """Divide each fold by its design effect, so that ten copies of a shout count as one.

    That is how many of its own shouts each of its shouts shares an hour with, beyond what the
    other folds' hours would predict.
    """
    sizes, excess, shares = scratch[0, :FOLDS], scratch[1, :FOLDS], scratch[2]
    sizes[:] = excess[:] = shares[:] = 0.0
    for at in range(len(count)):
        sizes[fold[at]] += count[at]
    others = -1
    for size in sizes:
        others += size > 0
    for at in range(len(count)):
        shares[hour[at]] += count[at] / sizes[fold[at]]
    per_other = 1 / max(others, 1)
    for at in range(len(count)):
        share = count[at] / sizes[fold[at]]
        predicted = (sizes[fold[at]] - 1) * (shares[hour[at]] - share) * per_other
        excess[fold[at]] += share * (count[at] - 1 - predicted)
    for at in range(len(count)):
        count[at] /= 1 + max(excess[fold[at]], 0.0)


@inlined
def _cut_largest(
    hour: Bytes, fold: Bytes, count: Floats, bins: Bytes, sums: Floats, most: Floats
) -> None:
    """In every bin, cut the largest fold to about the second. `sums` starts and ends as zeros."""
    for at in range(len(count)):
        sums[fold[at], bins[hour[at]]] += count[at]
    for place in range(bins[-1] + 1):
        high = runner_up = 0.0
        for each in range(FOLDS):
            runner_up = max(runner_up, min(high, sums[each, place]))
            high = max(high, sums[each, place])
        most[place] = runner_up + np.sqrt(runner_up) + 1
    for at in range(len(count)):
        place = bins[hour[at]]
        count[at] *= min(1.0, most[place] / sums[fold[at], place])
    for at in range(len(count)):
        sums[fold[at], bins[hour[at]]] = 0.0
