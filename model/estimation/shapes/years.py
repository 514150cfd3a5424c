"""Tell a phrase's season from its history: its growth, its one-off spikes and its odd years."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import MONTHS
from timely_tips.model.estimation.shapes.cycles import pooled, weeks_of_year
from timely_tips.model.estimation.shapes.fitting import Evidence

# Chosen. A spike is over twice what other years show within two weeks of it (as Easter moves),
# and three standard deviations more. It inflates the trend, so it comes down in steps.
_SPIKE, _SPIKE_SIGMAS, _DRIFT, _ROUNDS = 2, 3, 2, 3
_BUSIEST = 1.5  # chosen: years seldom differ by more without a reason
_FLAT_SLACK = 1.5  # chosen: part years weaken a true season by about this much
_TINY = 1e-9


def across_years(votes: Floats, shouts: Floats) -> Evidence:
    """Pool tables by row, year and week, believing them only as far as the years agree."""
    if not len(votes):
        return Evidence(votes.sum(axis=1), votes.sum(axis=1))
    votes, expected = without_spikes(votes, shouts)
    weights = _no_year_alone(expected)
    seen, usual = _by_month(votes * weights), _by_month(expected * weights)
    agreement, signal = _agreement(seen, usual)

    # One long burst drags the trend up in two years, which then agree that their other months
    # are quiet. So a season must also show against a flat rate in each year, wherever years start.
    all_votes, all_shouts = _by_month(votes), _by_month(shouts)
    for first_month in (0, MONTHS // 2):
        years = (np.arange(seen.shape[1]) + first_month) // MONTHS
        flat = (
            all_shouts * (pooled(all_votes, years) / (pooled(all_shouts, years) + _TINY))[:, years]
        )
        scale = _no_year_alone(flat.reshape(len(flat), -1, MONTHS)).reshape(flat.shape)
        flat_agreement, flat_signal = _agreement(all_votes * scale, flat * scale)
        shown = np.maximum(_FLAT_SLACK * flat_agreement * flat_signal, MONTHS)
        agreement = np.minimum(agreement, shown / (signal + _TINY))
    pooled_votes, pooled_expected = (
        np.einsum("ryw,ryw->rw", t, weights) for t in (votes, expected)
    )
    return Evidence(pooled_votes * agreement[:, None], pooled_expected * agreement[:, None])


def _no_year_alone(expected: Floats) -> Floats:
    """Weights that cut a time's busiest year down to about the next, and a lone year to 0."""
    most, next_most = np.zeros((2, len(expected), expected.shape[2]), np.float32)
    for year in expected.swapaxes(0, 1):
        np.maximum(next_most, np.minimum(most, year), out=next_most)
        np.maximum(most, year, out=most)
    return np.minimum(_BUSIEST * next_most[:, None] / (expected + _TINY), 1)


def _agreement(seen: Floats, usual: Floats) -> tuple[Floats, Floats]:
    """From tables by row and month of each year: what a vote is worth, and the chi-squared."""
    seen, usual = (table.reshape(len(table), -1, MONTHS) for table in (seen, usual))
    all_seen, all_usual = seen.sum(axis=1), usual.sum(axis=1)
    parts = usual / (all_usual[:, None] + _TINY)
    agreed = parts * all_seen[:, None]
    scatter = ((seen - agreed) ** 2 / (usual + 1)).sum(axis=(1, 2))
    by_chance = (agreed * (1 - parts) / (usual + 1)).sum(axis=(1, 2))
    all_usual *= (all_seen.sum(axis=1) / (all_usual.sum(axis=1) + _TINY))[:, None]
    signal = ((all_seen - all_usual) ** 2 / (all_usual + 1)).sum(axis=1)
    return np.minimum((by_chance + 1) / (scatter + 1), 1), signal


def without_spikes(counts: Floats, shouts: Floats) -> tuple[Floats, Floats]:
    """The counts with each spike lowered to the other years' level, and the trend's counts.

    >>> shouts, counts = np.full((1, 3, 48), 1000.0), np.full((1, 3, 48), 10.0)
    >>> counts[0, :, 24], counts[0, 1, 41] = 200, 900  # fireworks every year, and a film once
    >>> (without_spikes(counts, shouts)[0][0, 1, [24, 41]] > 100).tolist()
    [True, False]
    """
    rows, trend = np.arange(len(counts)), _Trend(shouts)
    smooth, expected = counts.copy(), trend.of(counts, rows)
    all_years, repeated = counts.sum(axis=1), np.flatnonzero(counts > 1)
    for _ in range(_ROUNDS):
        high = repeated[counts.flat[repeated] > _spike_from(expected.flat[repeated])]
        row, year, week = np.unravel_index(high, counts.shape)
        near = row[:, None], (week[:, None] + np.arange(-_DRIFT, _DRIFT + 1)) % WEEKS
        this_year = near[0], year[:, None], near[1]
        others = all_years[near] - counts[this_year] + 0.5
        others /= expected.sum(axis=1)[near] - expected[this_year] + 0.5
        raw, usual = counts.flat[high], expected.flat[high] * others.max(axis=1).clip(1)
        smooth.flat[high] = np.where(raw > _spike_from(usual), usual, raw)
        rows = np.unique(row)
        expected[rows] = trend.of(smooth[rows], rows)
    return smooth, expected


def _spike_from(expected: Floats) -> Floats:
    return np.asarray(1 + _SPIKE * expected + _SPIKE_SIGMAS * np.sqrt(expected))


class _Trend:
    """The counts at the rate of the year around each month, which holds every season once."""

    def __init__(self, shouts: Floats) -> None:
        self._shouts, monthly = shouts, _by_month(shouts)
        months, active = np.arange(monthly.shape[1]), np.flatnonzero(monthly.any(axis=0))
        first, last = (active[0], active[-1]) if len(active) else (0, 0)
        # Near either end the window stops moving, so that it still holds a whole year.
        middles = np.maximum(np.minimum(months, last - (MONTHS - 1) / 2), first + (MONTHS - 1) / 2)
        self._window = ((MONTHS + 1) / 2 - abs(months[:, None] - middles)).clip(0, 1)
        self._window = self._window.astype(np.float32)
        self._chances = monthly @ self._window + _TINY

    def of(self, counts: Floats, rows: Ints) -> Floats:
        rates = _by_month(counts) @ self._window / self._chances[rows]
        rates = rates.repeat(WEEKS // MONTHS, axis=1).reshape(counts.shape)
        return np.asarray(self._shouts[rows] * rates)


def _by_month(table: Floats) -> Floats:
    rows, years, _ = table.shape
    return pooled(table, weeks_of_year().spans).reshape(rows, years * MONTHS)
