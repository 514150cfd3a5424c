"""The 48 weeks as a circle."""

from datetime import date, timedelta

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS, week_of_year

MONTHS = 12

DAYS = [date(2000, 1, 1) + timedelta(days) for days in range(366)]  # a leap year
WEEK_OF_DAY = np.array([week_of_year(day) for day in DAYS])
DAYS_IN_WEEK = np.bincount(WEEK_OF_DAY)
_SHARE_OF_YEAR = (DAYS_IN_WEEK / len(DAYS)).astype(np.float32)

_STEPS = abs(np.arange(WEEKS)[:, None] - np.arange(WEEKS))
_WEEKS_APART = np.minimum(_STEPS, WEEKS - _STEPS)


def neighbourhood(reach: int) -> Floats:
    """A matrix that adds to each week its neighbours, fading to nothing beyond `reach` weeks."""
    return np.asarray(np.maximum(1 - _WEEKS_APART / (reach + 1), 0), np.float32)


def normalised(ratios: Floats) -> Floats:
    """Scale curves so that the average day has a ratio of 1."""
    scaled: Floats = ratios / (ratios @ _SHARE_OF_YEAR)[..., None]
    return scaled
