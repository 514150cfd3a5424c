"""The poster's log ratio, smoothed in stages with a strength fitted to each phrase.

Each stage pools related hours and corrects the one before by (seen + α) / (expected + α). Its α
is the inverse of the variance that the pooled counts show beyond their noise, so a stage with
nothing to add changes nothing.
"""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.estimation.hours.evidence import DAY, HOUR_OF_DAY

LOWEST_SCORE = -3.0
_CAUTION = 1.5  # a stage must show this many times its noise before it counts at all
_WEEKEND = (DAY >= 5).astype(np.int64)


class _Stage(NamedTuple):
    pool: Floats  # [hour, bin]: how much each hour counts for each bin
    bins: Ints  # each hour's own bin
    by_hour: bool  # whether it tells hours of the day apart
    by_day: bool


def _stage(bins: Ints, width: float, period: int = 24, apart: Ints | None = None) -> _Stage:
    """Pool the hours of a bin with those about `width` hours away, unless they are `apart`."""
    centres = np.unique(bins, return_index=True)[1]
    gaps = (np.arange(HOURS)[:, None] - centres + period // 2) % period - period // 2
    pool = np.exp(-0.5 * (gaps / width) ** 2)
    if apart is not None:
        pool *= apart[:, None] == apart[centres]
    pool = np.where(pool > 0.01, pool, 0).astype(np.float32)
    return _Stage(pool, bins, np.isfinite(width), apart is not None or period == HOURS)


_STAGES = (
    _stage(HOUR_OF_DAY, 1.5),
    _stage(HOUR_OF_DAY, 0.5),
    _stage(DAY, np.inf, apart=DAY),
    _stage(_WEEKEND * 24 + HOUR_OF_DAY, 1.5, apart=_WEEKEND),
    _stage(np.arange(HOURS), 1.0, HOURS),
)


def staged_curves(
    hours: Floats, baseline: Floats, hourly_noise: Floats, daily_noise: Floats
) -> Floats:
    """Each phrase's timeliness at every hour of the week."""
    mentions = hours.sum(axis=1, keepdims=True)
    ratios = np.ones_like(hours)
    for pool, bins, by_hour, by_day in _STAGES:
        noise = np.maximum(by_hour * hourly_noise, by_day * daily_noise)
        predicted = mentions * baseline * ratios
        seen, expected = hours @ pool, predicted @ pool
        variance = noise[:, None] * (predicted @ pool**2)
        excess = ((seen - expected) ** 2 - _CAUTION * variance) / (expected + 1)
        spread = excess.sum(axis=1) / (expected**2 / (expected + 1)).sum(axis=1)
        alpha = variance / (expected + 1e-9) / np.maximum(spread, 1e-9)[:, None] + 0.1
        ratios *= ((seen + alpha) / (expected + alpha))[:, bins]
        ratios /= (ratios @ baseline)[:, None]
    return np.asarray(np.maximum(np.log(ratios + 1e-9), LOWEST_SCORE))
