"""The poster's buckets: 168 hours a week, and four weeks a month."""

from datetime import date, datetime
from functools import cache

import numpy as np

from timely_tips.model.arrays import Ints

HOURS = 168
WEEKS = 48

_DAYS_A_PAGE = 512


def hour_of_week(moment: datetime) -> int:
    """0 is Monday 00:00."""
    return moment.weekday() * 24 + moment.hour


def week_of_year(day: date) -> int:
    """0 is January 1-7. A month's fourth week takes all its days from the 22nd on."""
    return (day.month - 1) * 4 + min((day.day - 1) // 7, 3)


def calendar_of(ordinals: Ints) -> Ints:
    """Three rows: the year, the week of the year and the weekday of each day."""
    if not len(ordinals):
        return np.empty((3, 0), np.int64)
    first, last = ordinals.min() // _DAYS_A_PAGE, ordinals.max() // _DAYS_A_PAGE
    pages = np.concatenate(list(map(_calendar_page, range(first, last + 1))))
    return np.asarray(pages.take(ordinals - first * _DAYS_A_PAGE, axis=0).T)


@cache
def _calendar_page(page: int) -> Ints:
    days = map(date.fromordinal, range(page * _DAYS_A_PAGE, (page + 1) * _DAYS_A_PAGE))
    return np.array([(day.year, week_of_year(day), day.weekday()) for day in days])
