"""Score tips' terms at one time and place, and give each tip its verdict."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints, kernel
from timely_tips.model.estimation.index import ABSENT, Index, fallback, find
from timely_tips.model.estimation.profile import Profile
from timely_tips.model.estimation.table import FROM_SHOUTS, HAS_CURVE, HAS_SEASON, STEPS_PER_NAT
from timely_tips.model.estimation.terms import Terms
from timely_tips.model.estimation.tier import CURVE_SHIFT, Tier
from timely_tips.model.seasons.rows import OUT_OF_SEASON_TERM

VERDICTS = ("neutral", "timely", "untimely")
NEUTRAL, TIMELY, UNTIMELY = range(3)
SOURCES = ("", "shouts", "menu")  # a term with no source has no scores, and is never shown
_SHOUTS, _MENU = 1, 2

# Faint terms never add up to a verdict: one must reach this share of the threshold by itself.
LEADING_SHARE = 0.5

_NO_HOUR = -1


class Judgement(NamedTuple):
    """The first six columns are by tip, and the rest by term."""

    timeliness: Floats
    seasonality: Floats
    verdicts: Bytes  # index VERDICTS
    out_of_season: Bools
    highest: Floats  # the timeliness of its most timely term, or 0
    lowest: Floats
    term_timeliness: Floats
    term_seasonality: Floats
    term_sources: Bytes  # index SOURCES


class Found(NamedTuple):
    """Where the model has scores for some terms."""

    tiers: Ints  # 0 or 1, or ABSENT
    ids: Ints  # as the model knows them: see `fallback`
    timeliness: Floats
    sources: Bytes
    seasonal: tuple[Ints, Ints]  # by tier, the positions of those with a season somewhere


def look_up(tiers: tuple[Tier, Tier], ids: Ints, hour: int | None) -> Found:
    base, recent = tiers
    hour = _NO_HOUR if hour is None else hour
    return Found(*_look_up(ids, hour, *base.arrays, *recent.arrays))


def judge(
    tiers: tuple[Tier, Tier],
    terms: Terms,
    hour: int | None,
    week: int,
    region: int,
    profile: Profile,
) -> Judgement:
    found = look_up(tiers, terms.ids, hour)
    seasonality = np.zeros(len(terms.ids))
    for tier, seasonal in zip(tiers, found.seasonal, strict=True):
        if len(seasonal):
            seasonality[seasonal] = tier.seasons.at(found.ids[seasonal], week, region)
    thresholds = (*profile.thresholds(hour or 0), profile.out_of_season)
    by_tip = _sum_up(terms.bounds, found.timeliness, seasonality, *map(float, thresholds))
    return Judgement(*by_tip, found.timeliness, seasonality, found.sources)


@kernel
def _look_up(
    wanted: Ints,
    hour: int,
    ids: Ints,
    values: Ints,
    bins: Ints,
    shift: int,
    curves: NDArray[np.int8],
    recent_ids: Ints,
    recent_values: Ints,
    recent_bins: Ints,
    recent_shift: int,
    recent_curves: NDArray[np.int8],
) -> tuple[Ints, Ints, Floats, Bytes, tuple[Ints, Ints]]:
    base = Index(ids, values, bins, shift)
    recent = Index(recent_ids, recent_values, recent_bins, recent_shift)
    tiers, known = np.full(len(wanted), ABSENT, np.int64), np.empty(len(wanted), np.int64)
    scores, sources = np.zeros(len(wanted)), np.zeros(len(wanted), np.uint8)
    seasonal, seasonals = np.empty((2, len(wanted)), np.int64), np.zeros(2, np.int64)
    for term in range(len(wanted)):
        for phrase in (wanted[term], fallback(wanted[term])):
            tier, value = 1, find(recent, phrase)
            if value == ABSENT:
                tier, value = 0, find(base, phrase)
            if value == ABSENT or not value & (HAS_CURVE | HAS_SEASON):
                continue
            tiers[term], known[term] = tier, phrase
            sources[term] = _SHOUTS if value & FROM_SHOUTS else _MENU
            if value & HAS_CURVE and hour != _NO_HOUR:
                curve = value >> CURVE_SHIFT
                steps = recent_curves[curve, hour] if tier else curves[curve, hour]
                scores[term] = steps / STEPS_PER_NAT
            if value & HAS_SEASON:
                seasonal[tier, seasonals[tier]] = term
                seasonals[tier] += 1
            break
    return tiers, known, scores, sources, (seasonal[0, : seasonals[0]], seasonal[1, : seasonals[1]])


@kernel
def _sum_up(
    bounds: Ints,
    hourly: Floats,
    seasonal: Floats,
    timely: float,
    untimely: float,
    unseasonal: float,
) -> tuple[Floats, Floats, Bytes, Bools, Floats, Floats]:
    tips = len(bounds) - 1
    timeliness, seasonality = np.zeros(tips), np.zeros(tips)
    highest, lowest = np.zeros(tips), np.zeros(tips)
    verdicts, out_of_season = np.zeros(tips, np.uint8), np.zeros(tips, np.bool_)
    for tip in range(tips):
        least_seasonal = 0.0
        for term in range(bounds[tip], bounds[tip + 1]):
            timeliness[tip] += hourly[term]
            seasonality[tip] += seasonal[term]
            highest[tip] = max(highest[tip], hourly[term])
            lowest[tip] = min(lowest[tip], hourly[term])
            least_seasonal = min(least_seasonal, seasonal[term])
        if timeliness[tip] >= timely and highest[tip] >= LEADING_SHARE * timely:
            verdicts[tip] = TIMELY
        elif timeliness[tip] <= untimely and lowest[tip] <= LEADING_SHARE * untimely:
            verdicts[tip] = UNTIMELY
        leads = least_seasonal <= max(OUT_OF_SEASON_TERM, unseasonal)
        out_of_season[tip] = seasonality[tip] <= unseasonal and leads
    return timeliness, seasonality, verdicts, out_of_season, highest, lowest
