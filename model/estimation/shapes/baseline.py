"""When a language's shouts are usually written, as its common words show it.

Posts that swell one hour would make every ordinary word look rare in it, if the baseline were
all shouts. They do not move the common words, and their own words are left out as atypical.
"""

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK
from timely_tips.model.counting.slots import REGIONS, YEARS
from timely_tips.model.estimation.shapes.cells import Cells, Column, summed
from timely_tips.model.estimation.shapes.cycles import SPANS, Cycle
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.estimation.shapes.voices import ALL_FOLDS, fold_weights, spread

_FEW_AND_AMPLE_WORDS = (20, 80)  # chosen: with fewer typical words, all shouts are a better guide
_BORROWED = 2  # chosen: mentions a bucket that each stratum takes from the whole language
_SILENCE = (0.4, 0.7)  # chosen: shares of the cycle; people sleep through less
_TINY = 1e-9


class Baseline:
    """A table by stratum and time, which phrases are compared with.

    For seasons a stratum is a region, and a time is a year and week. For hours a stratum is a
    country in recent years or before them, and a time is an hour of the week.
    """

    def __init__(
        self,
        cycle: Cycle,
        shouts: Cells,
        words: Cells,
        typical: Floats,
        years: range,
        parameters: Parameters,
    ) -> None:
        """`typical` has the `typicality` of each row of `words`, and `years` are the stream's."""
        self.cycle, self._parameters, self._years = cycle, parameters, years
        self.periods = len(years) if cycle.is_yearly else 1
        regions = np.union1d(shouts.region, [0]).astype(np.int64)
        self._numbers = np.zeros(REGIONS, np.int32)  # a region that comes later counts as unknown
        self._numbers[regions] = np.arange(len(regions))
        self._eras = 1 if cycle.is_yearly else 2
        self.regions = regions.repeat(self._eras)  # by stratum
        self.is_recent = np.arange(len(self.regions)) % self._eras == 1

        self._table = np.zeros((len(self.regions), self.periods * cycle.buckets), np.float32)
        self._new_by_fold = np.zeros((1, ALL_FOLDS), np.float32)
        self._occupied = np.array([np.count_nonzero(spread(_by_fold(shouts, 1)))])
        by_fold = _fold_weights(shouts, 1, parameters)[0]
        kept = shouts.mentions * by_fold[shouts.fold]
        by_fold = np.minimum(by_fold, _fold_weights(words, len(typical), parameters))
        word_weights = by_fold[words.row, words.fold]
        mentions = summed(words.mentions * word_weights, (words.row, len(typical)))
        self._weights = _weights(mentions, typical, kept.sum())
        self._add(shouts, self._weights[-1] * kept / shouts.mentions)
        self._add(words, self._weights[words.row] * word_weights)
        self._table += self._table.sum(axis=1, keepdims=True) * self._steady_share(shouts, kept)
        self._settle()

    def grow(self, shouts: Cells, words: Cells) -> None:
        """Add new counts. Against a stale baseline, every word would seem to favour this hour."""
        self._new_by_fold += _by_fold(shouts, 1)
        by_fold = fold_weights(spread(self._new_by_fold), self._occupied, self._parameters)[0]
        self._add(shouts, self._weights[-1] * by_fold[shouts.fold])
        self._add(words, self._weights[words.row] * by_fold[words.fold])
        self._settle()

    def strata(self, cells: Cells) -> Column:
        numbers = self._numbers.take(cells.region)
        if self.cycle.is_yearly:
            return numbers
        return 2 * numbers + (cells.year >= self._years.stop - self._parameters.recent_years)

    def times(self, cells: Cells) -> Column:
        """For seasons, the cells must be `within` the years."""
        if self.cycle.is_yearly:
            return (cells.year - self._years.start) * WEEKS + cells.bucket
        return cells.bucket

    def within(self, cells: Cells) -> Cells:
        if not self.cycle.is_yearly:
            return cells
        inside = (cells.year >= self._years.start) & (cells.year < self._years.stop)
        return cells.where(inside)

    def _add(self, cells: Cells, weights: Floats) -> None:
        cells = self.within(cells._replace(mentions=cells.mentions * weights))
        axes = zip((self.strata(cells), self.times(cells)), self._table.shape, strict=True)
        self._table += summed(cells.mentions, *axes)

    def _steady_share(self, shouts: Cells, kept: Floats) -> float:
        """If the crowd is silent for much of the cycle, add back what loud voices keep saying."""
        heard, raw = (
            summed(weights, (shouts.bucket, self.cycle.buckets))
            for weights in (kept, shouts.mentions)
        )
        silence = np.interp((heard <= heard.mean() / 10).mean(), _SILENCE, (0, 1))
        return float(silence * np.median(raw - heard) / (heard.sum() + _TINY) / self.periods)

    def _settle(self) -> None:
        self.volumes = self._table.sum(axis=1)
        whole = self._table.sum(axis=0)
        self.is_open = is_ample(whole, self._parameters) if self.cycle.is_yearly else whole >= 0
        whole = (whole + (0 if self.cycle.is_yearly else 0.05)) * self.is_open
        whole /= whole.sum() + _TINY
        self.usual = whole.reshape(self.periods, -1).sum(axis=0)  # the share in each bucket
        shares = self._table * self.is_open + _BORROWED * self.cycle.buckets * whole
        self.shares = shares / (shares.sum(axis=1, keepdims=True) + _TINY)  # by stratum and time


def typicality(
    size: int, parameters: Parameters, cycle: Cycle, shouts: Cells, words: Cells
) -> Floats:
    """From 1, for a word that is said when others are, to 0, for one with times of its own."""
    usual, each = (
        summed(
            cells.mentions * _fold_weights(cells, rows, parameters)[cells.row, cells.fold],
            (cells.row, rows),
            (cycle.spans[cells.bucket], SPANS),
        )
        for cells, rows in ((shouts, 1), (words, size))
    )
    mentions = each.sum(axis=1) + _TINY
    shares = each / mentions[:, None]
    by_chance = np.minimum(SPANS * words.mentions.min(initial=np.inf) / 4 / mentions, 0.3)
    for _ in range(2):  # against all shouts, and then against the words that passed
        distances = 1 - np.sqrt(shares) @ np.sqrt(usual[0] / (usual.sum() + _TINY))
        typical = (2 - 2 * (distances - by_chance) / parameters.atypical).clip(0, 1)
        usual = typical[None] @ shares if typical.any() else usual
    return np.asarray(typical if len(shouts.row) else np.ones(size))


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


def stream_years(shouts: Cells, parameters: Parameters) -> range:
    """The stream's own years: an unbroken run, so that misdated shouts cannot set its clock."""
    by_fold = _fold_weights(shouts, 1, parameters)[0, shouts.fold]
    table = summed(shouts.mentions * by_fold, (shouts.year, YEARS), (shouts.bucket, WEEKS))
    volumes = (table * is_ample(table.ravel(), parameters).reshape(table.shape)).sum(axis=1)
    volumes[volumes < table.sum(axis=1) / 4] = 0  # a thin year has a few ample weeks by chance
    runs = (volumes == 0).cumsum()
    years = np.flatnonzero((runs == np.bincount(runs, volumes).argmax()) & (volumes > 0))
    years = years[-parameters.most_years :]
    return range(years[0], years[-1] + 1) if len(years) else range(1)


def _by_fold(cells: Cells, rows: int) -> Floats:
    return summed(cells.mentions, (cells.row, rows), (cells.fold, ALL_FOLDS))


def _fold_weights(cells: Cells, rows: int, parameters: Parameters) -> Floats:
    sizes = spread(_by_fold(cells, rows))
    return fold_weights(sizes, np.count_nonzero(sizes, axis=1), parameters)
