"""Phrases' counts in one cycle, as columns that can be summed into any table.

Only the loops here visit every cell. All else works on runs of cells or on tables, in plain numpy.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.counting.slots import (
    COUNT_MASK,
    FOLDS,
    FORMAT_1_AUTHOR_FOLDS,
    REGIONS,
    SLOT_SHIFT,
    YEARS,
    bucket_in,
    country_regions,
    fold_in,
    is_format_1_slot,
    is_week_slot,
    region_in,
    year_in,
)
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.shapes.cycles import SPANS, Cycle
from timely_tips.model.sorted_ids import ABSENT

ALL_FOLDS = FOLDS + FORMAT_1_AUTHOR_FOLDS  # those of format 1 come after today's
LEFT_OUT = ABSENT

Column = NDArray[np.uint16]
Runs = NDArray[Any]

# The cells of one row in one stratum lie side by side, as a run.
_RUN = np.dtype(
    [
        ("row", np.int64),
        ("stratum", np.int64),
        ("start", np.uint64),
        ("end", np.uint64),
        ("mentions", np.int64),
        ("least", np.int64),  # the smallest count
        ("folds", np.int64),  # a bit for each of today's folds that it may occupy
    ]
)
_FOLD_BITS = np.array(
    [1 << fold for fold in range(FOLDS)]
    + [0x0101010101010101 << fold for fold in range(FORMAT_1_AUTHOR_FOLDS)],
    np.uint64,
).view(np.int64)


class Grid(NamedTuple):
    """Gives each cell of a cycle a stratum, by its region and year, and a time."""

    cycle: Cycle
    regions: Ints  # by stratum
    is_recent: Bools  # likewise
    periods: int  # a time is a period and a bucket
    stratum_of_region: Ints
    stratum_of_year: Ints  # is added to that of the region
    period_of_year: Ints  # or `LEFT_OUT`

    @classmethod
    def pooled(cls, cycle: Cycle) -> "Grid":
        """All places and years together."""
        one, by_region, by_year = (np.zeros(size, np.int64) for size in (1, REGIONS, YEARS))
        return cls(cycle, one, one > 0, 1, by_region, by_year, by_year)

    def by_region(self, regions: Ints, recent_from: int | None = None) -> "Grid":
        """With a stratum for each region, or two if recent years have their own.

        Other regions count as the first.
        """
        eras = 1 if recent_from is None else 2
        of_region = np.zeros(REGIONS, np.int64)
        of_region[regions] = eras * np.arange(len(regions))
        of_year = np.zeros(YEARS, np.int64)
        of_year[max(recent_from or 0, 0) :] = eras - 1
        return self._replace(
            regions=regions.repeat(eras),
            is_recent=np.arange(eras * len(regions)) % eras == 1,
            stratum_of_region=of_region,
            stratum_of_year=of_year,
        )

    def by_year(self, years: Ints) -> "Grid":
        """With a period for each of these years, and without the cells of others."""
        periods = np.full(YEARS, LEFT_OUT)
        periods[years] = np.arange(len(years))
        return self._replace(periods=len(years), period_of_year=periods)

    @property
    def strata(self) -> int:
        return len(self.regions)

    @property
    def times(self) -> int:
        return self.periods * self.cycle.buckets


class Cells(NamedTuple):
    """Where `weights` are taken, they go by row and fold, or by row, span and fold.

    >>> from timely_tips.model.counting.slots import hour_slots
    >>> from timely_tips.model.estimation.shapes.cycles import hours_of_week
    >>> phrases, hours, counts, zeros = np.array([[7, 9, 9], [1, 0, 0], [1, 2, 3], [0, 0, 0]])
    >>> tally = Tally.of_cells(phrases, hour_slots(2026 + zeros, zeros, hours, zeros), counts)
    >>> cells_of(tally, Grid.pooled(hours_of_week())).by_bucket()[:, :2].tolist()
    [[0.0, 1.0], [5.0, 0.0]]
    """

    grid: Grid
    rows: int
    runs: Runs
    time: Column
    bucket: Column
    fold: Column
    voice: Column  # its span and fold together
    mentions: Floats

    def regrouped(self, rows: Ints, size: int) -> "Cells":
        """With a new row for each run, from 0 up to `size`, or `LEFT_OUT`."""
        kept = np.flatnonzero(rows != LEFT_OUT)
        runs = self.runs.take(kept)
        runs["row"] = rows[kept]
        return self._replace(rows=size, runs=runs)

    def occupied_folds(self) -> Ints:
        folds = np.zeros(self.rows, np.int64)
        np.bitwise_or.at(folds, self.runs["row"], self.runs["folds"])
        return np.bitwise_count(folds.view(np.uint64)).astype(np.int64)

    def least_counts(self) -> Floats:
        least = np.full(self.rows, np.inf, np.float32)
        np.minimum.at(least, self.runs["row"], self.runs["least"].astype(np.float32))
        return least

    def by_time(self, weights: Floats | None = None) -> Floats:
        return self._by_row(self.time, self.grid.times, weights)

    def by_bucket(self, weights: Floats | None = None) -> Floats:
        return self._by_row(self.bucket, self.grid.cycle.buckets, weights)

    def by_fold(self) -> Floats:
        return self._by_row(self.fold, ALL_FOLDS, None)

    def by_span_and_fold(self) -> Floats:
        return self._by_row(self.voice, SPANS * ALL_FOLDS, None).reshape(-1, SPANS, ALL_FOLDS)

    def by_stratum(self, weights: Floats | None = None) -> Floats:
        sums = self.runs["mentions"].astype(np.float32)
        if weights is not None:
            _weigh_runs(self.runs, self.mentions, *self._weighting(weights), sums)
        table = np.zeros((self.rows, self.grid.strata), np.float32)
        np.add.at(table.ravel(), self.runs["row"] * self.grid.strata + self.runs["stratum"], sums)
        return table

    def by_stratum_and_time(self, weights: Floats) -> Floats:
        """All rows together."""
        table = np.zeros((self.grid.strata, self.grid.times), np.float32)
        return self._add_to(table, "stratum", self.time, weights)

    def _by_row(self, column: Column, length: int, weights: Floats | None) -> Floats:
        if weights is None:
            weights = np.ones((self.rows, ALL_FOLDS), np.float32)
        return self._add_to(np.zeros((self.rows, length), np.float32), "row", column, weights)

    def _add_to(self, table: Floats, first_axis: str, column: Column, weights: Floats) -> Floats:
        lines = self.runs[first_axis].copy()
        _add_runs(self.runs, self.mentions, *self._weighting(weights), lines, column, table)
        return table

    def _weighting(self, weights: Floats) -> tuple[Floats, Column]:
        """The weights by row and one more axis, and each cell's position along that."""
        table = np.ascontiguousarray(weights, np.float32)
        if weights.ndim == 2:
            return table, self.fold
        return table.reshape(-1, SPANS * ALL_FOLDS), self.voice


def cells_of(tally: Tally, grid: Grid) -> Cells:
    starts, ends = tally.cell_ranges
    size = int((ends - starts).sum())
    time, bucket, fold, voice = (np.empty(size, np.uint16) for _ in range(4))
    runs, mentions = np.empty(size, _RUN), np.empty(size, np.float32)
    columns = time, bucket, fold, voice
    placing = grid.stratum_of_region, grid.stratum_of_year, grid.period_of_year, country_regions()
    cycle = grid.cycle.is_yearly, grid.cycle.spans
    found = _unpack(tally.data, starts, ends, *cycle, *placing, runs, *columns, mentions)
    return Cells(grid, len(tally), runs[:found].copy(), *columns, mentions)


def by_bucket(tally: Tally, cycle: Cycle) -> Floats:
    """Each row's raw counts, in all places and years."""
    return cells_of(tally, Grid.pooled(cycle)).by_bucket().astype(float)


@loop
def _unpack(
    data: Ints,
    starts: Ints,
    ends: Ints,
    is_yearly: bool,
    spans: Ints,
    stratum_of_region: Ints,
    stratum_of_year: Ints,
    period_of_year: Ints,
    countries: Ints,
    runs: Runs,
    times: Column,
    buckets: Column,
    folds: Column,
    voices: Column,
    mentions: Floats,
) -> int:
    """Fill the columns, and return the number of runs."""
    found = cells = 0
    for row in range(len(starts)):
        last_stratum, total, least, used = LEFT_OUT, 0, 0, 0
        for position in range(starts[row], ends[row]):
            cell = data[np.uint64(position)]  # an unsigned position needs no check
            slot, count = cell >> SLOT_SHIFT, cell & COUNT_MASK
            if is_week_slot(slot) != is_yearly or not count:  # compounds may have emptied it
                continue
            year, region = np.uint8(year_in(slot)), np.uint16(region_in(slot, countries))
            period, bucket, fold = period_of_year[year], bucket_in(slot), fold_in(slot)
            if period == LEFT_OUT:
                continue
            if is_format_1_slot(slot):
                fold = FOLDS + fold % FORMAT_1_AUTHOR_FOLDS
            at, cells = np.uint64(cells), cells + 1
            times[at], buckets[at] = period * len(spans) + bucket, bucket
            folds[at], voices[at] = fold, spans[np.uint8(bucket)] * ALL_FOLDS + fold
            mentions[at] = count

            stratum = stratum_of_region[region] + stratum_of_year[year]
            if stratum != last_stratum:
                run, found, last_stratum = runs[found], found + 1, stratum
                run["row"], run["stratum"], run["start"] = row, stratum, at
                total, least, used = 0, count, 0
            total, least, used = total + count, min(least, count), used | _FOLD_BITS[np.uint8(fold)]
            run["end"], run["mentions"], run["least"], run["folds"] = cells, total, least, used
    return found


@loop
def _add_runs(
    runs: Runs,
    mentions: Floats,
    weights: Floats,
    weighed_by: Column,
    lines: Ints,
    column: Column,
    table: Floats,
) -> None:
    for number, run in enumerate(runs):
        line, own_weights = table[lines[number]], weights[run["row"]]
        for cell in range(run["start"], run["end"]):
            line[column[cell]] += mentions[cell] * own_weights[weighed_by[cell]]


@loop
def _weigh_runs(
    runs: Runs, mentions: Floats, weights: Floats, weighed_by: Column, sums: Floats
) -> None:
    for number, run in enumerate(runs):
        total, own_weights = 0.0, weights[run["row"]]
        for cell in range(run["start"], run["end"]):
            total += mentions[cell] * own_weights[weighed_by[cell]]
        sums[number] = total
