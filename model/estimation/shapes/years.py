"""Tell a phrase's season from its history: its growth, its one-off spikes and its odd years.

Tables here go by year, week or month, and row. Rows come last since numpy is slow on a short axis.
"""

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import MONTHS
from timely_tips.model.estimation.shapes.fitting import Evidence

# Chosen. A spike is over twice what other years show within two weeks of it (as Easter moves),
# and three standard deviations more. It inflates the trend, so it comes down in steps.
_SPIKE, _SPIKE_SIGMAS, _DRIFT, _ROUNDS = 2, 3, 2, 3
_BUSIEST = 1.5  # chosen: years seldom differ by more without a reason
_FLAT_SLACK = 1.5  # chosen: part years weaken a true season by about this much
_TINY = 1e-9


def across_years(votes: Floats, shouts: Floats) -> Evidence:
    """Pool the years, believing them only as far as they agree."""
    votes, expected = without_spikes(votes, shouts)
    weights = _no_year_alone(expected)
    weighted_votes, weighted_expected = votes * weights, expected * weights
    agreement, signal = _agreement(_by_month(weighted_votes), _by_month(weighted_expected))

    # One long burst drags the trend up in two years, which then agree that their other months
    # are quiet. So a season must also show against a flat rate in each year, wherever years start.
    all_votes, all_shouts = _by_month(votes), _by_month(shouts)
    for first_month in (0, MONTHS // 2):
        years = (np.arange(len(votes) * MONTHS) + first_month) // MONTHS
        members = (years[:, None] == np.arange(len(votes) + 1)).astype(np.float32)
        rates = _summed(all_votes, members) / (_summed(all_shouts, members) + _TINY)
        flat = all_shouts * rates[years].reshape(all_shouts.shape)
        scale = _no_year_alone(flat)
        flat_agreement, flat_signal = _agreement(all_votes * scale, flat * scale)
        shown = np.maximum(_FLAT_SLACK * flat_agreement * flat_signal, MONTHS)
        agreement = np.minimum(agreement, shown / (signal + _TINY))
    return Evidence._make(
        (table.sum(axis=0) * agreement).T.copy() for table in (weighted_votes, weighted_expected)
    )


def _no_year_alone(expected: Floats) -> Floats:
    """Weights that cut a time's busiest year down to about the next, and a lone year to 0."""
    most, next_most = np.zeros((2, *expected.shape[1:]), np.float32)
    for year in expected:
        np.maximum(next_most, np.minimum(most, year), out=next_most)
        np.maximum(most, year, out=most)
    return np.asarray((_BUSIEST * next_most / (expected + _TINY)).clip(0, 1))


def _agreement(seen: Floats, usual: Floats) -> tuple[Floats, Floats]:
    """From tables by month: what a row's vote is worth, and its chi-squared."""
    all_seen, all_usual = seen.sum(axis=0), usual.sum(axis=0)
    parts, weights = usual / (all_usual + _TINY), 1 / (usual + 1)
    agreed = parts * all_seen
    scatter = ((seen - agreed) ** 2 * weights).sum(axis=(0, 1))
    by_chance = (agreed * (1 - parts) * weights).sum(axis=(0, 1))
    all_usual *= all_seen.sum(axis=0) / (all_usual.sum(axis=0) + _TINY)
    signal = ((all_seen - all_usual) ** 2 / (all_usual + 1)).sum(axis=0)
    return np.minimum((by_chance + 1) / (scatter + 1), 1), signal


def without_spikes(counts: Floats, shouts: Floats) -> tuple[Floats, Floats]:
    """The counts with each spike lowered to the other years' level, and the trend's counts.

    >>> shouts, counts = np.full((3, 48, 1), 1000.0), np.full((3, 48, 1), 10.0)
    >>> counts[:, 24], counts[1, 41] = 200, 900  # fireworks every year, and a film once
    >>> (without_spikes(counts, shouts)[0][1, [24, 41], 0] > 100).tolist()
    [True, False]
    """
    smooth, trend, all_years = counts.copy(), _Trend(shouts), counts.sum(axis=0)
    repeated = np.flatnonzero(counts > 1)
    repeats, year_size = counts.take(repeated), all_years.size
    drifts = np.arange(-_DRIFT, _DRIFT + 1)[:, None] * counts.shape[2]
    for _ in range(_ROUNDS):
        expected = trend.of(smooth)
        is_high = repeats > _spike_from(expected.take(repeated))
        # Positions in the flattened tables: of each high count, and of the weeks around it.
        high, raw = repeated[is_high], repeats[is_high]
        near = (high + drifts) % year_size
        this_year = high - high % year_size + near
        others = all_years.take(near) - counts.take(this_year) + 0.5
        others /= expected.sum(axis=0).take(near) - expected.take(this_year) + 0.5
        usual = expected.take(high) * others.max(axis=0).clip(1)
        smooth.put(high, np.where(raw > _spike_from(usual), usual, raw))
    return smooth, trend.of(smooth)


def _spike_from(expected: Floats) -> Floats:
    return np.asarray(1 + _SPIKE * expected + _SPIKE_SIGMAS * np.sqrt(expected))


class _Trend:
    """The counts at the rate of the year around each month, which holds every season once."""

    def __init__(self, shouts: Floats) -> None:
        self._shouts, monthly = shouts, _by_month(shouts)
        months, active = np.arange(len(shouts) * MONTHS), np.flatnonzero(monthly.any(axis=2))
        first, last = (active[0], active[-1]) if len(active) else (0, 0)
        # Near either end the window stops moving, so that it still holds a whole year.
        middles = np.maximum(np.minimum(months, last - (MONTHS - 1) / 2), first + (MONTHS - 1) / 2)
        windows = ((MONTHS + 1) / 2 - abs(months[:, None] - middles)).clip(0, 1)
        self._windows = windows.astype(np.float32)
        self._chances = _summed(monthly, self._windows) + _TINY

    def of(self, counts: Floats) -> Floats:
        rates = _summed(_by_month(counts), self._windows) / self._chances
        by_month = rates.reshape(len(counts), MONTHS, 1, counts.shape[2])
        return np.asarray(_in_months(self._shouts) * by_month).reshape(counts.shape)


def _summed(by_month: Floats, windows: Floats) -> Floats:
    """By window and row. `windows` has the weight of each month of each year in each."""
    return np.asarray(windows.T @ by_month.reshape(len(windows), by_month.shape[2]))


def _by_month(table: Floats) -> Floats:
    return np.asarray(_in_months(table).sum(axis=2))


def _in_months(table: Floats) -> Floats:
    years, _, rows = table.shape
    return table.reshape(years, MONTHS, WEEKS // MONTHS, rows)
