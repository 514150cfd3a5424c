"""The two cycles that a phrase can follow: the hours of the week, and the weeks of the year."""

from functools import cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS

SPANS = 12


class Cycle(NamedTuple):
    is_yearly: bool
    spans: Ints  # each bucket's two hours of the day, or its month
    views: tuple[Ints, ...]  # the groupings of buckets in which a pattern is looked for
    shapes: Floats  # [bucket, shape]: built-in curves, each as large as it tends to be in a phrase

    @property
    def buckets(self) -> int:
        return len(self.spans)


def pooled(values: Floats, groups: Ints) -> Floats:
    """Sum the last axis by group."""
    members = (groups[:, None] == np.arange(groups.max() + 1)).astype(np.float32)
    sums = values.reshape(-1, len(groups)) @ members
    return np.asarray(sums.reshape(*values.shape[:-1], members.shape[1]))


@cache
def hours_of_week() -> Cycle:
    """The weights are chosen: the time of day matters most, and broad patterns most of all."""
    hour, day = np.arange(HOURS) % 24, (np.arange(HOURS) - 4) % HOURS // 24  # a day ends at 04:00
    same_day, both_weekend = day[:, None] == day, (day[:, None] >= 5) == (day >= 5)
    daily = _alike(hour, 24, 3) + 0.4 * _alike(hour, 24, 1.2) + 0.1 * _alike(hour, 24, 0.5)
    covariance = daily + 0.15 * same_day + both_weekend * (0.1 + 0.1 * _alike(hour, 24, 2.5))
    return Cycle(False, hour // 2, (hour // 2, day), _main_shapes(covariance, 36))


@cache
def weeks_of_year() -> Cycle:
    """The weights are chosen: weather lasts for months, and a holiday for a week."""
    week = np.arange(WEEKS)
    covariance = _alike(week, WEEKS, 6) + 0.4 * _alike(week, WEEKS, 1.5) + 0.3 * np.eye(WEEKS)
    return Cycle(True, week // 4, (week // 4, week), _main_shapes(covariance, WEEKS - 1))


def _alike(times: Ints, period: int, width: float) -> Floats:
    """How alike each two times are, on a circle."""
    gaps = (times[:, None] - times + period // 2) % period - period // 2
    return np.asarray(np.exp(-0.5 * (gaps / width) ** 2))


def _main_shapes(covariance: Floats, number: int) -> Floats:
    centring = np.eye(len(covariance)) - 1 / len(covariance)
    variances, shapes = np.linalg.eigh(centring @ covariance @ centring)
    return np.asarray(shapes[:, -number:] * np.sqrt(variances[-number:].clip(0)))
