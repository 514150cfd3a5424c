"""The poster's method as written: raw counts, one α, a fixed threshold, meals for sparse foods."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.dirichlet import fit_dirichlet
from timely_tips.model.estimation.hours.evidence import raw_hours
from timely_tips.model.estimation.hours.weeks import Weeks

# The poster gives none of these figures.
SENSITIVE_BELOW = 0.9  # Bhattacharyya coefficient with the baseline
SUFFICIENT_MENTIONS = 100
_AT_MEAL = 0.4  # the menu score from which a food belongs to a meal
_OUTSIDE_MEAL = 0.1  # how often a meal is eaten outside its hours
_SAMPLE, _SAMPLE_MENTIONS = 3000, (10, 2000)


def bhattacharyya(one: Floats, other: Floats) -> Floats:
    """S(P, Q) = Σ √(P·Q), between each row of `one` and `other`, given as counts or shares."""
    totals = one.sum(axis=-1) * other.sum()
    return np.asarray(np.sqrt(one) @ np.sqrt(other) / np.sqrt(np.maximum(totals, 1e-12)))


def sample_for_alpha(ids: Ints, mentions: Ints) -> Ints:
    """Ids are hashes, so the first few are a fair sample."""
    return ids[(mentions >= _SAMPLE_MENTIONS[0]) & (mentions <= _SAMPLE_MENTIONS[1])][:_SAMPLE]


def fitted_alpha(sample: Tally) -> Floats:
    counts = raw_hours(sample).astype(np.int64)
    return fit_dirichlet(counts) if counts.any() and len(counts) > 1 else np.ones(HOURS)


def smoothed(counts: Floats, alpha: Floats) -> Floats:
    return np.asarray((counts + alpha) / (counts.sum(axis=-1, keepdims=True) + alpha.sum()))


def poster_weeks(
    alpha: Floats,
    tally: Tally,
    rows: Ints,
    baseline: Floats,
    meal_scores: Floats,
    meal_times: Floats,
) -> Weeks:
    """`baseline` is smoothed by the same α."""
    hours = raw_hours(tally.take(rows))
    mentions, shares = hours.sum(axis=1), smoothed(hours, alpha)
    sensitive = (bhattacharyya(hours, baseline) < SENSITIVE_BELOW) & (mentions > 0)

    meals = baseline * (meal_times + _OUTSIDE_MEAL)
    belongs = meal_scores[rows] >= _AT_MEAL
    sparse = belongs.any(axis=1) & (mentions < SUFFICIENT_MENTIONS)
    mixed = belongs[sparse] @ (meals / meals.sum(axis=1, keepdims=True))
    shares[sparse] = mixed / mixed.sum(axis=1, keepdims=True)
    shaped = sensitive | sparse
    return Weeks(
        rows[shaped], np.log(shares[shaped] / baseline).astype(np.float32), ~sparse[shaped]
    )
