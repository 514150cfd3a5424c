"""One quick pass that finds the few phrases and areas that are worth a closer look."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import INTO_MONTHS, MONTHS
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.counting.slots import (
    BUCKET_SHIFT,
    COUNT_MASK,
    REGION_MASK,
    REGION_SHIFT,
    SLOT_SHIFT,
    WEEK_MASK,
    YEAR_SHIFT,
)
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.seasons.areas import NO_AREA, Level
from timely_tips.model.estimation.seasons.baseline import UNSEEN, Baseline, Numbering

_MIN_MENTIONS = 10  # in an area
_MIN_EXCESS = 0.01  # of coinciding pairs; this estimates the variance of the weekly ratios
_MIN_SIGMAS = 3.5

_BINS = WEEKS + MONTHS
_ROW, _AREA, _MENTIONS, _PAIRS, _SAME_WEEK, _SAME_MONTH = range(6)


class Sightings(NamedTuple):
    """Phrases in areas, in order of row."""

    rows: Ints
    areas: Ints
    mentions: Floats
    recurs: Bools  # its mentions in different years coincide more often than chance has them

    def take(self, which: Ints | Bools | slice) -> "Sightings":
        return Sightings(
            self.rows[which], self.areas[which], self.mentions[which], self.recurs[which]
        )


class _Room(NamedTuple):
    """What is noted of one row at a time."""

    earlier: Floats  # [area]: past years' mentions by bin, then in all
    sums: Floats  # [area]: the columns of a sighting
    visited: Ints  # areas
    heard: Ints  # the weeks of one year and region, and their mentions


def screen(tally: Tally, rows: Ints, baseline: Baseline) -> Sightings:
    """Every area in which one of the `rows` has enough mentions."""
    mentions = tally.mentions()[rows]
    rows = rows[mentions >= _MIN_MENTIONS]
    shouts = np.hstack((baseline.area_weeks, baseline.area_weeks @ INTO_MONTHS))
    rarity = baseline.area_weeks.sum(axis=1, keepdims=True) / np.maximum(shouts, 1)
    most = np.minimum(mentions // _MIN_MENTIONS * len(Level), len(shouts)).sum()
    found = np.empty((most, 6))
    starts, ends = tally.cell_ranges
    numbering, of_region = baseline.numbering, baseline.areas.of_region
    room = _Room(
        np.zeros((len(rarity), _BINS + 1)),
        np.zeros((len(rarity), 6)),
        np.empty(len(rarity) + 1, np.int64),
        np.empty((WEEKS, 2), np.int64),
    )
    found = found[
        : _count_pairs(tally.data, starts, ends, rows, numbering, of_region, rarity, room, found)
    ]

    pairs = np.maximum(found[:, _PAIRS], 1)
    recurs = np.zeros(len(found), np.bool_)
    for column, bins in ((_SAME_WEEK, WEEKS), (_SAME_MONTH, MONTHS)):
        chance = _MIN_SIGMAS * np.sqrt((bins - 1) / pairs)
        recurs |= found[:, column] / pairs - 1 > np.maximum(chance, _MIN_EXCESS)
    rows, areas = found[:, _ROW].astype(np.int64), found[:, _AREA].astype(np.int64)
    return Sightings(rows, areas, found[:, _MENTIONS], recurs)


@loop
def _count_pairs(
    data: Ints,
    starts: Ints,
    ends: Ints,
    rows: Ints,
    numbering: Numbering,
    of_region: Ints,
    rarity: Floats,
    room: _Room,
    found: Floats,
) -> int:
    """Count the pairs of mentions from different years, and those that share a week or a month.

    A shared bin is weighted by its `rarity`, so that by chance each count equals that of all pairs.
    """
    earlier, sums, visited, heard = room
    size = 0
    for row in rows:
        visits, first = 0, starts[row]
        while first < ends[row]:
            end = _end_of_year(data, first, ends[row])
            is_known = numbering.years[data[first] >> SLOT_SHIFT + YEAR_SHIFT] != UNSEEN
            # A year is first paired with the earlier ones, and then joins them for any later one.
            for joining in range(is_known * (1 + (end < ends[row]))):
                at = first
                while at < end:
                    region = numbering.regions[data[at] >> SLOT_SHIFT + REGION_SHIFT & REGION_MASK]
                    at, weeks = _read_region(data, at, end, heard)
                    for level in range(of_region.shape[1] * (region != UNSEEN and weeks > 0)):
                        area = of_region[region, level]
                        if area == NO_AREA:
                            continue
                        if joining:
                            _join(heard[:weeks], rarity[area], earlier[area])
                            continue
                        visited[visits] = area
                        visits += sums[area, _MENTIONS] == 0
                        _pair(heard[:weeks], earlier[area], sums[area])
            first = end
        for area in visited[:visits]:
            if sums[area, _MENTIONS] >= _MIN_MENTIONS:
                sums[area, _ROW], sums[area, _AREA] = row, area
                for column in range(6):
                    found[size, column] = sums[area, column]
                size += 1
            for column in range(6):
                sums[area, column] = 0
            for column in range(_BINS + 1):
                earlier[area, column] = 0
    return size


@inlined
def _end_of_year(data: Ints, at: int, end: int) -> int:
    year = data[at] >> SLOT_SHIFT + YEAR_SHIFT
    while at < end and data[np.uint64(at)] >> SLOT_SHIFT + YEAR_SHIFT == year:
        at += 1
    return at


@inlined
def _read_region(data: Ints, at: int, end: int, heard: Ints) -> tuple[int, int]:
    """Sum the folds of the region at `at` into `heard`. Return its end, and the number of weeks."""
    region = data[at] >> SLOT_SHIFT + REGION_SHIFT
    weeks = mentions = in_all = 0
    last_week = -1
    while at < end:
        cell = data[np.uint64(at)]
        if cell >> SLOT_SHIFT + REGION_SHIFT != region:
            break
        week = cell >> SLOT_SHIFT + BUCKET_SHIFT & WEEK_MASK
        weeks += week != last_week
        mentions = mentions * (week == last_week) + (cell & COUNT_MASK)
        heard[np.uint64(weeks - 1), 0], heard[np.uint64(weeks - 1), 1] = week, mentions
        last_week, in_all, at = week, in_all + mentions, at + 1
    return at, weeks * (in_all > 0)


@inlined
def _pair(heard: Ints, earlier: Floats, sums: Floats) -> None:
    mentions = same_week = same_month = 0.0
    for at in range(len(heard)):
        week, count = heard[at, 0] & WEEK_MASK, heard[at, 1]
        mentions += count
        same_week += count * earlier[week]
        same_month += count * earlier[WEEKS + (week >> 2)]
    sums[_MENTIONS] += mentions
    sums[_PAIRS] += mentions * earlier[_BINS]
    sums[_SAME_WEEK] += same_week
    sums[_SAME_MONTH] += same_month


@inlined
def _join(heard: Ints, rarity: Floats, earlier: Floats) -> None:
    for at in range(len(heard)):
        week, count = heard[at, 0] & WEEK_MASK, heard[at, 1]
        month = WEEKS + (week >> 2)
        earlier[week] += count * rarity[week]
        earlier[month] += count * rarity[month]
        earlier[_BINS] += count
