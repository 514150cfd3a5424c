"""Lay out a phrase's mentions in an area beside what its sources' activity leads one to expect."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.compiling import kernel
from timely_tips.model.counting.slots import (
    BUCKET_SHIFT,
    COUNT_MASK,
    FOLD_MASK,
    FOLDS,
    REGION_MASK,
    REGION_SHIFT,
    SLOT_SHIFT,
    WEEK_MASK,
    YEAR_SHIFT,
)
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.seasons.areas import Level
from timely_tips.model.estimation.seasons.baseline import UNSEEN, Baseline, Numbering

TINY = np.float32(1e-6)  # mentions; keeps empty cells out of divisions
_NEARLY_ALL = 0.9
_LEVELS = len(Level)


class SeasonTable(NamedTuple):
    """Both go by [sighting, witness, week], where a witness is a fold or a year."""

    observed: Floats
    expected: Floats

    def take(self, which: Ints) -> "SeasonTable":
        return SeasonTable(self.observed[which], self.expected[which])


def over_weeks(part: Floats) -> Floats:
    """Along axes as short as a table's, `sum` is several times slower."""
    return np.asarray(np.einsum("swk->sw", part))


def over_witnesses(part: Floats) -> Floats:
    return np.asarray(np.einsum("swk->sk", part))


class Tabulator(NamedTuple):
    """Makes tables for sorted rows of a tally, each in an area. The areas must not overlap."""

    tally: Tally
    baseline: Baseline
    area_of_region: Ints

    def by_fold(self, rows: Ints, areas: Ints) -> SeasonTable:
        weights = np.ones((len(rows), FOLDS), np.float32)
        return self._table(rows, areas, weights, self.baseline.by_week, by_fold=True)

    def by_year(self, rows: Ints, areas: Ints, fold_weights: Floats) -> SeasonTable:
        return self._table(rows, areas, fold_weights, self.baseline.timelines, by_fold=False)

    def _table(
        self, rows: Ints, areas: Ints, weights: Floats, shares: Floats, *, by_fold: bool
    ) -> SeasonTable:
        witnesses = FOLDS if by_fold else shares.shape[1] // WEEKS
        tables = np.zeros((2, len(rows), witnesses * WEEKS), np.float32)
        data, (starts, ends) = self.tally.data, self.tally.cell_ranges
        sources = self.baseline.numbering, self.area_of_region, self.baseline.sizes, shares
        _fill(data, starts, ends, rows, areas, weights, by_fold, tables, *sources)
        return SeasonTable(*tables.reshape(2, len(rows), witnesses, WEEKS))


@kernel
def _fill(
    data: Ints,
    starts: Ints,
    ends: Ints,
    rows: Ints,
    areas: Ints,
    weights: Floats,
    by_fold: bool,
    tables: Floats,
    numbering: Numbering,
    area_of_region: Ints,
    sizes: Floats,
    shares: Floats,
) -> None:
    """Read each row once, however many of its areas are wanted."""
    # By area. The last entry is never set: NO_AREA, which is -1, points to it.
    sighting_of = np.full(len(area_of_region) * _LEVELS + 1, -1, np.int64)
    mentions = np.zeros(len(shares), np.float32)
    visited = np.empty((len(shares), 3), np.int64)
    first = 0
    while first < len(rows):
        row, end, visits = rows[first], first, 0
        while end < len(rows) and rows[end] == row:
            sighting_of[areas[end]] = end
            end += 1
        for at in range(starts[row], ends[row]):
            slot = data[at] >> SLOT_SHIFT
            year, fold = numbering.years[slot >> YEAR_SHIFT], slot & FOLD_MASK
            region = numbering.regions[slot >> REGION_SHIFT & REGION_MASK]
            if year == UNSEEN or region == UNSEEN:
                continue
            sighting, source = sighting_of[area_of_region[region]], numbering.sources[region, fold]
            if sighting < 0 or source == UNSEEN:
                continue
            count = (data[at] & COUNT_MASK) * weights[sighting, fold]
            week = slot >> BUCKET_SHIFT & WEEK_MASK
            tables[0, sighting, (fold if by_fold else year) * WEEKS + week] += count
            if count and not mentions[source]:
                visited[visits, 0], visited[visits, 1] = source, sighting
                visited[visits, 2] = fold * WEEKS * by_fold
                visits += 1
            mentions[source] += count
        for visit in range(visits):
            source = visited[visit, 0]
            expected, total = tables[1, visited[visit, 1], visited[visit, 2] :], mentions[source]
            # A source that says little else cannot show what is usual: go by everyone.
            usual = shares[source if total < _NEARLY_ALL * sizes[source] else len(sizes)]
            for week in range(len(usual)):
                expected[week] += total * usual[week]
            mentions[source] = 0
        for sighting in range(first, end):
            sighting_of[areas[sighting]] = -1
        first = end
