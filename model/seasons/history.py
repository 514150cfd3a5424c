"""Tell a phrase's history from its season: take out its growth and its one-off spikes."""

import numpy as np

from timely_tips.model.arrays import Floats, inlined, kernel
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.seasons.tables import Table
from timely_tips.model.seasons.year import neighbourhood

_SPIKE = 3  # times what other years allow for, and then as many standard deviations
_DRIFT = 2  # weeks by which a holiday may move from year to year
_ROUNDS = 5  # a spike inflates the trend that it is judged by, so it comes down in steps
_SEASON = neighbourhood(6)


def without_history(table: Table, ratios: Floats) -> Table:
    """Smooth the spikes of a table by year, and make its expectations follow the trend.

    Afterwards `expected * ratios` fits `observed` if the `ratios` are the phrase's true season.
    """
    size = table.observed.shape
    observed, expected = table.observed.reshape(size[0], -1).copy(), np.zeros(size, np.float32)
    exposure = table.expected.reshape(size[0], -1)
    _smooth(observed, exposure, ratios, expected.reshape(size[0], -1))
    return Table(observed.reshape(size), expected)


def split_at_quietest(table: Table) -> Table:
    """Start each phrase's years in its quietest week, so that no burst falls in two of them."""
    observed, expected = (part.sum(axis=1) @ _SEASON for part in table)
    quietest = ((observed + 1) / (expected + 1)).argmin(axis=1)
    late = (np.arange(WEEKS) >= quietest[:, None])[:, None]
    phrases, years, _ = table.observed.shape
    split = np.zeros((2, phrases, years + 1, WEEKS), np.float32)
    for part, moved in zip(table, split, strict=True):
        moved[:, 1:] = part * late
        moved[:, :-1] += part - moved[:, 1:]
    return Table(*split)


@kernel
def _smooth(observed: Floats, exposure: Floats, ratios: Floats, expected: Floats) -> None:
    for phrase in range(len(observed)):
        for _ in range(_ROUNDS):
            _follow_trend(observed[phrase], exposure[phrase], ratios[phrase], expected[phrase])
            if not _lower_spikes(
                observed[phrase], exposure[phrase], ratios[phrase], expected[phrase]
            ):
                break


@inlined
def _follow_trend(observed: Floats, exposure: Floats, ratios: Floats, expected: Floats) -> None:
    """The trend is the rate over the year around each week, which holds every season once."""
    first, end = 0, len(observed)
    while first < end and not exposure[first]:
        first += 1
    while first < end and not exposure[end - 1]:
        end -= 1
    mentions = chances = 0.0
    ahead = first
    for week in range(first, end):
        while ahead < min(max(week + WEEKS // 2, first + WEEKS), end):
            mentions += observed[ahead]
            chances += exposure[ahead] * ratios[ahead % WEEKS]
            if ahead - WEEKS >= first:
                mentions -= observed[ahead - WEEKS]
                chances -= exposure[ahead - WEEKS] * ratios[ahead % WEEKS]
            ahead += 1
        expected[week] = exposure[week] * mentions / chances if min(mentions, chances) > 1e-6 else 0


@inlined
def _lower_spikes(observed: Floats, exposure: Floats, ratios: Floats, expected: Floats) -> bool:
    """Bring each week that far exceeds all the other years down to them. Say if there was one."""
    lowered = False
    for week in range(len(observed)):
        if observed[week] <= 1 or observed[week] <= _limit(expected[week]):
            continue
        usual, comparable = max(ratios[week % WEEKS], 1.0), False
        for near in range(week - _DRIFT, week + _DRIFT + 1):
            mentions = chances = 0.5
            for other in range(near % WEEKS, len(observed), WEEKS):
                if other != near:
                    mentions += observed[other]
                    chances += expected[other]
                    comparable |= near == week and exposure[other] > 0
            usual = max(usual, mentions / chances)
        if comparable and observed[week] > _limit(usual * expected[week]):
            observed[week], lowered = usual * expected[week], True
    return lowered


@inlined
def _limit(expected: float) -> float:
    return float(1 + _SPIKE * (expected + np.sqrt(expected)))
