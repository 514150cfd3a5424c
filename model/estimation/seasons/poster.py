"""The poster's seasons as written: one α, a fixed threshold, and no regions or priors."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK
from timely_tips.model.counting.slots import BUCKET_SHIFT, FIRST_SEASON_SLOT, WEEK_MASK, YEAR_SHIFT
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.dirichlet import fit_dirichlet
from timely_tips.model.estimation.hours.poster import SENSITIVE_BELOW, bhattacharyya, smoothed
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.seasons.baseline import UNSEEN, Baseline
from timely_tips.model.estimation.seasons.history import without_history
from timely_tips.model.estimation.seasons.tables import SeasonTable

_TO_SEVEN_DAYS = 7 / DAYS_IN_WEEK
_CHUNK = 1024  # phrases


def fitted_season_alpha(sample: Tally) -> Floats:
    """The α of one language, from a sample of its phrases."""
    row, slot, count = sample.cells()
    places = row * WEEKS + (slot >> BUCKET_SHIFT & WEEK_MASK)
    weekly = slot >= FIRST_SEASON_SLOT
    counts = np.bincount(places[weekly], count[weekly], len(sample) * WEEKS).reshape(-1, WEEKS)
    if len(counts) < 2 or not counts.any():
        return np.ones(WEEKS)
    # The fit needs whole counts, so the long weeks are normalised in its result.
    alpha: Floats = fit_dirichlet(counts.astype(np.int64)) * _TO_SEVEN_DAYS
    return alpha


def poster_rows(tally: Tally, ids: Ints, baseline: Baseline, alpha: Floats) -> SeasonRows:
    usual = baseline.shouts.sum(axis=0) * _TO_SEVEN_DAYS
    parts = []
    for start in range(0, len(ids), _CHUNK):
        rows = tally.select(ids[start : start + _CHUNK])
        counts = _without_outliers(rows, baseline) * _TO_SEVEN_DAYS
        seasonal = (bhattacharyya(counts, usual) < SENSITIVE_BELOW) & counts.any(axis=1)
        scores = np.log(smoothed(counts[seasonal], alpha) / smoothed(usual, alpha))
        everywhere = np.zeros(len(scores), np.int64)
        parts.append(SeasonRows.of(rows.ids[seasonal], everywhere, everywhere, scores))
    return SeasonRows.concatenate(parts)


def _without_outliers(rows: Tally, baseline: Baseline) -> Floats:
    """Counts by week, once each year's spikes have been brought in line with the other years."""
    row, slot, count = rows.cells()
    year = baseline.numbering.years[slot >> YEAR_SHIFT]
    places = (row * len(baseline.shouts) + year) * WEEKS + (slot >> BUCKET_SHIFT & WEEK_MASK)
    shape = (len(rows), *baseline.shouts.shape)
    counts = np.bincount(places[year != UNSEEN], count[year != UNSEEN], np.prod(shape))
    exposure = np.tile(baseline.shouts, (len(rows), 1, 1))
    table = SeasonTable(counts.reshape(shape).astype(np.float32), exposure)
    by_week: Floats = without_history(table, np.ones((len(rows), WEEKS), np.float32)).observed.sum(
        1
    )
    return by_week
