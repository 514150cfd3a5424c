"""When a language's shouts are usually written, as its common words show it.

Posts that swell one hour would make every ordinary word look rare in it, if the baseline were
all shouts. They do not move the common words, and their own words are left out as atypical.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK
from timely_tips.model.counting.slots import REGIONS, YEARS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.shapes.cells import ALL_FOLDS, Cells, Grid, cells_of
from timely_tips.model.estimation.shapes.cycles import SPANS, Cycle, hours_of_week, weeks_of_year
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.estimation.shapes.voices import fold_weights, own_fold_weights, spread
from timely_tips.model.places.regions import UNKNOWN_REGION
from timely_tips.model.sorted_ids import positions

_FEW_AND_AMPLE_WORDS = (20, 80)  # chosen: with fewer typical words, all shouts are a better guide
_BORROWED = 2  # chosen: mentions a bucket that each stratum takes from the whole language
_SILENCE = (0.4, 0.7)  # chosen: shares of the cycle; people sleep through less
_TINY = 1e-9


class WordCells(NamedTuple):
    """Some words, with their cells in each cycle."""

    rows: Tally
    cycles: list[Cells]

    @classmethod
    def of(cls, rows: Tally, grids: Iterable[Grid]) -> "WordCells":
        return cls(rows, [cells_of(rows, grid) for grid in grids])

    def among(self, ids: Ints) -> list[Cells]:
        """Only the cells of the sorted `ids`, with a row for each of those."""
        numbers = positions(ids, self.rows.ids)
        return [cells.regrouped(numbers[cells.runs["row"]], len(ids)) for cells in self.cycles]


class _Usage(NamedTuple):
    """What decides how much each common word weighs in one cycle's baseline."""

    table: Floats  # by word, span and fold
    least_counts: Floats

    @classmethod
    def none(cls, words: int) -> "_Usage":
        return cls(np.zeros((words, SPANS, ALL_FOLDS), np.float32), np.full(words, np.inf))

    def plus(self, cells: Cells) -> "_Usage":
        least = np.minimum(self.least_counts, cells.least_counts())
        return _Usage(self.table + cells.by_span_and_fold(), least)


class Baseline:
    """A table by stratum and time, which phrases are compared with.

    For seasons a stratum is a region, and a time is a year and week. For hours a stratum is a
    country in recent years or before them, and a time is an hour of the week.
    """

    def __init__(
        self, shouts: Cells, words: _Usage, typical: Floats, parameters: Parameters
    ) -> None:
        """It is whole once `add_words` has been given all the common words."""
        self.grid, self.cycle, self._parameters = shouts.grid, shouts.grid.cycle, parameters
        self._new_by_fold = np.zeros((1, ALL_FOLDS), np.float32)
        self._occupied = shouts.occupied_folds()
        by_fold = own_fold_weights(shouts.by_fold(), parameters)
        heard, sizes = shouts.by_bucket(by_fold)[0], words.table.sum(axis=1)
        self._word_folds = np.minimum(by_fold, own_fold_weights(sizes, parameters))
        weights = _weights((sizes * self._word_folds).sum(axis=1), typical, heard.sum())
        self._word_weights, self._shout_weight = weights[:-1, None], weights[-1]
        self._steady_share = _steady_share(heard, shouts.by_bucket()[0]) / self.grid.periods
        self._table = np.zeros((self.grid.strata, self.grid.times), np.float32)
        self._add(shouts, self._shout_weight * by_fold)

    def add_words(self, words: Cells) -> None:
        self._add(words, self._word_weights * self._word_folds)

    def grow(self, shouts: Tally, words: Cells) -> None:
        """Add new counts. Against a stale baseline, every word would seem to favour this hour."""
        new = _as_one_row(shouts, self.grid)
        self._new_by_fold += new.by_fold()
        by_fold = fold_weights(spread(self._new_by_fold), self._occupied, self._parameters)
        self._add(new, self._shout_weight * by_fold)
        self._add(words, self._word_weights * by_fold)

    def _add(self, cells: Cells, weights: Floats) -> None:
        self._table += cells.by_stratum_and_time(weights)
        table = self._table + self._steady_share * self._table.sum(axis=1, keepdims=True)
        self.volumes, whole = table.sum(axis=1), table.sum(axis=0)
        self.is_open = is_ample(whole, self._parameters) if self.cycle.is_yearly else whole >= 0
        whole = (whole + (0 if self.cycle.is_yearly else 0.05)) * self.is_open
        whole /= whole.sum() + _TINY
        self.usual = whole.reshape(self.grid.periods, -1).sum(axis=0)  # the share in each bucket
        shares = table * self.is_open + _BORROWED * self.cycle.buckets * whole
        self.shares = shares / (shares.sum(axis=1, keepdims=True) + _TINY)  # by stratum and time
        self.bucket_shares = self.shares.reshape(-1, self.grid.periods, self.cycle.buckets).sum(1)


def grids_of(shouts: Tally, parameters: Parameters) -> list[Grid]:
    """For hours and for weeks."""
    years, hours, weeks = stream_years(shouts, parameters), hours_of_week(), weeks_of_year()
    return [
        Grid.pooled(hours).by_region(_regions(shouts, hours), years.stop - parameters.recent_years),
        Grid.pooled(weeks).by_region(_regions(shouts, weeks)).by_year(np.array(years)),
    ]


def baselines_of(
    shouts: Tally,
    grids: Sequence[Grid],
    common: Ints,
    batches: Iterable[WordCells],
    parameters: Parameters,
) -> list[Baseline]:
    """One for each grid. The `batches` hold the sorted `common` words, and are read twice."""
    usages = [_Usage.none(len(common)) for _ in grids]
    for words in batches:
        usages = list(map(_Usage.plus, usages, words.among(common)))
    # The cells of all shouts are many, so they are unpacked again rather than held.
    cycles = list(zip(grids, usages, strict=True))
    by_cycle = [_typicality(_as_one_row(shouts, grid), usage, parameters) for grid, usage in cycles]
    typical = np.min(by_cycle, axis=0)
    baselines = [
        Baseline(_as_one_row(shouts, grid), usage, typical, parameters) for grid, usage in cycles
    ]
    for words in batches:
        for baseline, cells in zip(baselines, words.among(common), strict=True):
            baseline.add_words(cells)
    return baselines


def _as_one_row(shouts: Tally, grid: Grid) -> Cells:
    """It is there, if empty, even when the tally has none."""
    return cells_of(shouts, grid)._replace(rows=1)


def _regions(shouts: Tally, cycle: Cycle) -> Ints:
    """Those that the shouts come from, after the unknown one, which stands for any new one."""
    cells = cells_of(shouts, Grid.pooled(cycle).by_region(np.arange(REGIONS)))
    return np.union1d(cells.runs["stratum"], [UNKNOWN_REGION])


def _steady_share(heard: Floats, raw: Floats) -> float:
    """If the crowd is silent for much of the cycle, add back what loud voices keep saying."""
    silence = np.interp((heard <= heard.mean() / 10).mean(), _SILENCE, (0, 1))
    return float(silence * np.median(raw - heard) / (heard.sum() + _TINY))


def _typicality(shouts: Cells, words: _Usage, parameters: Parameters) -> Floats:
    """From 1, for a word that is said when others are, to 0, for one with times of its own."""
    usual, each = (
        np.einsum("rsf,rf->rs", table, own_fold_weights(table.sum(axis=1), parameters))
        for table in (shouts.by_span_and_fold(), words.table)
    )
    mentions = each.sum(axis=1) + _TINY
    shares = each / mentions[:, None]
    by_chance = np.minimum(SPANS * words.least_counts.min(initial=np.inf) / 4 / mentions, 0.3)
    for _ in range(2):  # against all shouts, and then against the words that passed
        distances = 1 - np.sqrt(shares) @ np.sqrt(usual[0] / (usual.sum() + _TINY))
        typical = (2 - 2 * (distances - by_chance) / parameters.atypical).clip(0, 1)
        usual = typical[None] @ shares if typical.any() else usual
    return np.asarray(typical if len(shouts.runs) else np.ones(len(words.table)))


def _weights(mentions: Floats, typical: Floats, shouts: float) -> Floats:
    """The weight of each word's mentions and, last, that of all shouts."""
    if not typical.any():
        return np.append(typical, 1)
    # No word may weigh much more than the others.
    weights = typical * np.minimum(4 * np.median(mentions[typical > 0]) / (mentions + _TINY), 1)
    trust = np.interp(typical.sum(), _FEW_AND_AMPLE_WORDS, (0, 1))
    trust *= min(4 * (weights @ mentions) / (shouts + _TINY), 1)
    return np.append(trust * weights, 1 - trust)


def is_ample(shouts: Floats, parameters: Parameters) -> Floats:
    """Which weeks have a fair share of what the busier weeks have."""
    shouts = shouts / np.resize(DAYS_IN_WEEK, len(shouts))
    busy = np.sort(shouts[shouts > 0])
    typical = busy[busy.cumsum().searchsorted(busy.sum() / 4)] if len(busy) else 0
    return np.asarray(shouts > parameters.thin_week * typical)


def stream_years(shouts: Tally, parameters: Parameters) -> range:
    """The stream's own years: an unbroken run, so that misdated shouts cannot set its clock."""
    cells = _as_one_row(shouts, Grid.pooled(weeks_of_year()).by_year(np.arange(YEARS)))
    table = cells.by_time(own_fold_weights(cells.by_fold(), parameters)).reshape(YEARS, WEEKS)
    volumes = (table * is_ample(table.ravel(), parameters).reshape(table.shape)).sum(axis=1)
    volumes[volumes < table.sum(axis=1) / 4] = 0  # a thin year has a few ample weeks by chance
    runs = (volumes == 0).cumsum()
    years = np.flatnonzero((runs == np.bincount(runs, volumes).argmax()) & (volumes > 0))
    years = years[-parameters.most_years :]
    return range(years[0], years[-1] + 1) if len(years) else range(1)
