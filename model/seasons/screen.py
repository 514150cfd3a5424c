"""One quick pass that finds the few phrases and areas that are worth a closer look."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints, kernel
from timely_tips.model.clock.buckets import WEEKS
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
from timely_tips.model.seasons.areas import NO_AREA, Level
from timely_tips.model.seasons.baseline import UNSEEN, Baseline, Numbering
from timely_tips.model.seasons.year import INTO_MONTHS, MONTHS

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
    found = found[
        : _count_pairs(tally.data, starts, ends, rows, numbering, of_region, rarity, found)
    ]

    pairs = np.maximum(found[:, _PAIRS], 1)
    recurs = np.zeros(len(found), np.bool_)
    for column, bins in ((_SAME_WEEK, WEEKS), (_SAME_MONTH, MONTHS)):
        chance = _MIN_SIGMAS * np.sqrt((bins - 1) / pairs)
        recurs |= found[:, column] / pairs - 1 > np.maximum(chance, _MIN_EXCESS)
    rows, areas = found[:, _ROW].astype(np.int64), found[:, _AREA].astype(np.int64)
    return Sightings(rows, areas, found[:, _MENTIONS], recurs)


@kernel
def _count_pairs(
    data: Ints,
    starts: Ints,
    ends: Ints,
    rows: Ints,
    numbering: Numbering,
    of_region: Ints,
    rarity: Floats,
    found: Floats,
) -> int:
    """Count the pairs of mentions from different years, and those that share a week or a month.

    A shared bin is weighted by its `rarity`, so that by chance each count equals that of all pairs.
    """
    earlier = np.zeros((len(rarity), _BINS + 1))  # past years' mentions by bin, then in all
    sums = np.zeros((len(rarity), 6))
    visited = np.empty(len(rarity), np.int64)
    size = 0
    for row in rows:
        visits, first = 0, starts[row]
        while first < ends[row]:
            year, end = data[first] >> SLOT_SHIFT + YEAR_SHIFT, first
            while end < ends[row] and data[end] >> SLOT_SHIFT + YEAR_SHIFT == year:
                end += 1
            # A year is first paired with the earlier ones, and then joins them.
            for joining in range(2 * (numbering.years[year] != UNSEEN)):
                for at in range(first, end):
                    slot, count = data[at] >> SLOT_SHIFT, data[at] & COUNT_MASK
                    region = numbering.regions[slot >> REGION_SHIFT & REGION_MASK]
                    week = slot >> BUCKET_SHIFT & WEEK_MASK
                    month = WEEKS + (week >> 2)
                    for level in range(of_region.shape[1] * (region != UNSEEN and count > 0)):
                        area = of_region[region, level]
                        if area == NO_AREA:
                            continue
                        if joining:
                            earlier[area, week] += count * rarity[area, week]
                            earlier[area, month] += count * rarity[area, month]
                            earlier[area, _BINS] += count
                            continue
                        if not sums[area, _MENTIONS]:
                            visited[visits] = area
                            visits += 1
                        sums[area, _MENTIONS] += count
                        sums[area, _PAIRS] += count * earlier[area, _BINS]
                        sums[area, _SAME_WEEK] += count * earlier[area, week]
                        sums[area, _SAME_MONTH] += count * earlier[area, month]
            first = end
        for area in visited[:visits]:
            if sums[area, _MENTIONS] >= _MIN_MENTIONS:
                sums[area, _ROW], sums[area, _AREA] = row, area
                for column in range(6):
                    found[size, column] = sums[area, column]
                size += 1
            sums[area] = 0
            earlier[area] = 0
    return size
