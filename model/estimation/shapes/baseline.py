"""When a language's shouts are usually written, as its common words show it.

Posts that swell one hour would make every ordinary word look rare in it, if the baseline were
all shouts. They do not move the common words, and their own words are left out as atypical.
"""

from collections.abc import Iterable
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

_FEW_AND_AMPLE_WORDS = (20, 80)  # chosen: with fewer typical words, all shouts are a better guide
_BORROWED = 2  # chosen: mentions a bucket that each stratum takes from the whole language
_SILENCE = (0.4, 0.7)  # chosen: shares of the cycle; people sleep through less
_TINY = 1e-9


class _Words(NamedTuple):
    """What decides how much each common word weighs in one cycle's baseline."""

    ids: Ints  # sorted
    table: Floats  # by word, span and fold
    least_counts: Floats

    def cells_in(self, tally: Tally, grid: Grid) -> Cells:
        """Those of the words' cells that the tally has, with a row for every word."""
        rows = tally.select(self.ids)
        cells = cells_of(rows, grid)
        return cells.regrouped(self.ids.searchsorted(rows.ids)[cells.runs["row"]], len(self.ids))


class Baseline:
    """A table by stratum and time, which phrases are compared with.

    For seasons a stratum is a region, and a time is a year and week. For hours a stratum is a
    country in recent years or before them, and a time is an hour of the week.
    """

    def __init__(
        self, shouts: Cells, regions: Ints, words: _Words, typical: Floats, parameters: Parameters
    ) -> None:
        """It is whole once `add_words` has been given all the words."""
        self.grid, self.cycle = shouts.grid, shouts.grid.cycle
        self._words, self._parameters = words, parameters
        eras = self.grid.strata // len(regions)
        self.regions = regions.repeat(eras)  # by stratum
        self.is_recent = np.arange(self.grid.strata) % eras == 1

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

    def add_words(self, rows: Tally) -> None:
        self._add(self._words.cells_in(rows, self.grid), self._word_weights * self._word_folds)

    def grow(self, shouts: Tally, added: Tally) -> None:
        """Add new counts. Against a stale baseline, every word would seem to favour this hour."""
        new = _as_one_row(shouts, self.grid)
        self._new_by_fold += new.by_fold()
        by_fold = fold_weights(spread(self._new_by_fold), self._occupied, self._parameters)
        self._add(new, self._shout_weight * by_fold)
        self._add(self._words.cells_in(added, self.grid), self._word_weights * by_fold)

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


def baselines_of(
    shouts: Tally, common: Ints, batches: Iterable[Tally], parameters: Parameters
) -> list[Baseline]:
    """Of hours and of weeks. The `batches` hold the sorted `common` words, and are read twice."""
    years = stream_years(shouts, parameters)
    hour_regions, week_regions = (_regions(shouts, c) for c in (hours_of_week(), weeks_of_year()))
    grids = (
        Grid.pooled(hours_of_week()).by_region(hour_regions, years.stop - parameters.recent_years),
        Grid.pooled(weeks_of_year()).by_region(week_regions).by_year(np.array(years)),
    )
    everyone = [_as_one_row(shouts, grid) for grid in grids]
    words = [_summed_up(common) for _ in grids]
    for rows in batches:
        for grid, each in zip(grids, words, strict=True):
            cells = each.cells_in(rows, grid)
            each.table[:] += cells.by_span_and_fold()
            np.minimum(each.least_counts, cells.least_counts(), out=each.least_counts)
    typical = np.minimum(
        *(_typicality(*pair, parameters) for pair in zip(everyone, words, strict=True))
    )
    baselines = [
        Baseline(*parts, typical, parameters)
        for parts in zip(everyone, (hour_regions, week_regions), words, strict=True)
    ]
    for rows in batches:
        for baseline in baselines:
            baseline.add_words(rows)
    return baselines


def _summed_up(ids: Ints) -> _Words:
    table = np.zeros((len(ids), SPANS, ALL_FOLDS), np.float32)
    return _Words(ids, table, np.full(len(ids), np.inf, np.float32))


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


def _typicality(shouts: Cells, words: _Words, parameters: Parameters) -> Floats:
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
    return np.asarray(typical if len(shouts.runs) else np.ones(len(words.ids)))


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
