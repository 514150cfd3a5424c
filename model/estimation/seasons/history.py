"""Tell a phrase's history from its season: take out its growth and its one-off spikes."""

from collections.abc import Sequence

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import neighbourhood
from timely_tips.model.compiling import inlined, kernel
from timely_tips.model.estimation.seasons.tables import SeasonTable, over_witnesses

_SPIKE = 2  # times what other years allow for
_SPIKE_SIGMAS = 3  # on top of that
_DRIFT = 2  # weeks by which a holiday may move from year to year
_ROUNDS = 5  # a spike inflates the trend that it is judged by, so it comes down in steps
_SEASON = neighbourhood(6)


def without_history(table: SeasonTable, ratios: Floats) -> SeasonTable:
    """Smooth the spikes of a table by year, and make its expectations follow the trend.

    Afterwards `expected * ratios` fits `observed` if the `ratios` are the phrase's true season.
    """
    raw, exposure = (part.reshape(len(part), -1) for part in table)
    smooth, trend = raw.copy(), np.zeros_like(raw)
    _smooth(raw, exposure, ratios, smooth, trend)
    return SeasonTable(smooth.reshape(table.observed.shape), trend.reshape(table.observed.shape))


def quietest_weeks(table: SeasonTable) -> Ints:
    """Where each phrase's year should start, so that no burst falls in two years."""
    observed, expected = (over_witnesses(part) @ _SEASON for part in table)
    weeks: Ints = ((observed + 1) / (expected + 1)).argmin(axis=1)
    return weeks


def split_years(parts: Sequence[Floats], first_weeks: Ints) -> Floats:
    """Regroup arrays by [sighting, calendar year, week] into years that start at other weeks."""
    late = (np.arange(WEEKS) >= first_weeks[:, None])[:, None]
    sightings, years, _ = parts[0].shape
    split = np.zeros((len(parts), sightings, years + 1, WEEKS), np.float32)
    for part, moved in zip(parts, split, strict=True):
        moved[:, 1:] = part * late
        moved[:, :-1] += part - moved[:, 1:]
    return split


@kernel
def _smooth(raw: Floats, exposure: Floats, ratios: Floats, smooth: Floats, trend: Floats) -> None:
    for row in range(len(raw)):
        for _ in range(_ROUNDS):
            _follow_trend(smooth[row], exposure[row], ratios[row], trend[row])
            if _lower_spikes(raw[row], exposure[row], ratios[row], trend[row], smooth[row]) < 1:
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
def _lower_spikes(
    raw: Floats, exposure: Floats, ratios: Floats, expected: Floats, smooth: Floats
) -> float:
    """Bring each week that far exceeds all the other years down to them. Return the change.

    Each round starts from the raw counts, so a holiday that a spike overshadowed is restored.
    """
    change = 0.0
    for week in range(len(raw)):
        count = raw[week]
        if count > 1 and count > _limit(expected[week]):
            usual, comparable = max(ratios[week % WEEKS], 1.0), False
            for near in range(week - _DRIFT, week + _DRIFT + 1):
                mentions = chances = 0.5
                for other in range(near % WEEKS, len(raw), WEEKS):
                    if other != near:
                        mentions += raw[other]
                        chances += expected[other]
                        comparable |= near == week and exposure[other] > 0
                usual = max(usual, mentions / chances)
            if comparable and count > _limit(usual * expected[week]):
                count = usual * expected[week]
        change += abs(count - smooth[week])
        smooth[week] = count
    return change


@inlined
def _limit(expected: float) -> float:
    return float(1 + _SPIKE * expected + _SPIKE_SIGMAS * np.sqrt(expected))
