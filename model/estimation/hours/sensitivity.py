"""Is a phrase's week further from the baseline than chance and its authors' habits would put it?"""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.estimation.hours.evidence import DAY, HOUR_OF_DAY, CappedHours

LEAST_EVIDENCE = 8  # mentions
_LEAST_Z = 2.9  # about 3 patternless words in 1,000 pass


class Sensitivity(NamedTuple):
    sensitive: Bools
    # How many times the variance of independent shouts, by hour of the day and by day.
    hourly_noise: Floats
    daily_noise: Floats


def sensitivity(evidence: CappedHours, baseline: Floats) -> Sensitivity:
    """The noises are given only for the sensitive phrases."""
    hours, by_author = evidence
    # Authors only add noise, so most phrases can be cleared without looking at them.
    sensitive = _judge(hours, by_author[:, :0], baseline).sensitive
    confirmed, *noises = _judge(hours[sensitive], by_author[sensitive], baseline)
    sensitive[np.flatnonzero(sensitive)] = confirmed
    return Sensitivity(sensitive, *(noise[confirmed] for noise in noises))


def _judge(hours: Floats, by_author: Floats, baseline: Floats) -> Sensitivity:
    """Two chi-squared tests, of two-hour spans and of days, each against its own noise."""
    spans = by_author[..., 0:24:2] + by_author[..., 1:24:2]
    hourly_z, hourly_noise = _test(hours, spans, baseline, HOUR_OF_DAY // 2)
    daily_z, daily_noise = _test(hours, by_author[..., 24:], baseline, DAY)
    sensitive = (np.maximum(hourly_z, daily_z) >= _LEAST_Z) & (hours.sum(axis=1) >= LEAST_EVIDENCE)
    return Sensitivity(sensitive, hourly_noise, daily_noise)


def _test(hours: Floats, by_author: Floats, baseline: Floats, bins: Ints) -> tuple[Floats, Floats]:
    pool = np.eye(bins.max() + 1, dtype=np.float32)[bins]
    seen, shares = hours @ pool, baseline @ pool
    mentions = seen.sum(axis=1) + 1e-6
    expected = mentions[:, None] * shares
    weights = 1 / (expected + 1)  # the 1 keeps two shouts at 04:00 from making a pattern
    distance = ((seen - expected) ** 2 * weights).sum(axis=1)
    by_chance = (expected * (1 - shares) * weights).sum(axis=1) + 1e-6

    # Authors' own distances hold their noise, and a known part of the pattern that they share.
    sizes = by_author.sum(axis=2)
    own = np.einsum("pfb,pb->p", (by_author - sizes[..., None] * shares) ** 2, weights)
    own += by_chance * (1 - sizes.sum(axis=1) / mentions)  # anonymous shouts are independent
    shared = np.minimum(((sizes / mentions[:, None]) ** 2).sum(axis=1), 0.9)
    noise = np.maximum((own - shared * distance) / (1 - shared), by_chance)

    # The Wilson-Hilferty transform turns a chi-squared into a normal deviate.
    freedom = by_chance**2 / (((expected * weights) ** 2 * (1 - shares)).sum(axis=1) + 1e-6)
    spread = 2 / (9 * np.maximum(freedom, 1))
    return (np.cbrt(distance / noise) - 1 + spread) / np.sqrt(spread), noise / by_chance
