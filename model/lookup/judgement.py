"""Score tips' terms at one time and place, and give each tip its verdict."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.estimation.published.layer import CURVE_SHIFT, ModelLayer
from timely_tips.model.estimation.published.season_rows import OUT_OF_SEASON_TERM
from timely_tips.model.estimation.published.table import (
    FROM_SHOUTS,
    HAS_CURVE,
    HAS_SEASON,
    STEPS_PER_NAT,
)
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.id_index import Index, fallback, find
from timely_tips.model.text.terms import Terms
from timely_tips.model.verdicts import TIMELY, UNTIMELY

SOURCES = ("", "shouts", "menu")  # a term with no source has no scores, and is never shown
_SHOUTS, _MENU = 1, 2

# Faint terms never add up to a verdict: one must reach this share of the threshold by itself.
LEADING_SHARE = 0.5

_NO_HOUR = -1
# Returning an array from a kernel is slow, so one table holds all these columns.
_TERM, _TIER, _ID, _VALUE, _SOURCE, _SEASONAL = range(6)


class Found(Struct):
    """The terms that the model has scores for, as columns."""

    terms: Ints  # their positions among those wanted
    layers: Ints  # 0 or 1
    ids: Ints  # as the model knows them: see `fallback`
    sources: Ints  # index SOURCES
    timeliness: Floats
    seasonal: tuple[Ints, Ints]  # by tier, the rows of those with a season somewhere


class TermScores(Struct):
    """The terms that have scores, as columns."""

    positions: Ints  # among the terms that were judged
    timeliness: Floats
    seasonality: Floats
    sources: Ints  # index SOURCES


class Judgement(Struct):
    """Columns by tip, and then the terms that add up to them."""

    timeliness: Floats
    seasonality: Floats
    highest: Floats  # the timeliness of its most timely term, or 0
    lowest: Floats
    verdicts: Bytes  # index VERDICTS
    out_of_season: Bools
    found: Found
    found_seasonality: Floats

    @property
    def terms(self) -> TermScores:
        found = self.found
        return TermScores(found.terms, found.timeliness, self.found_seasonality, found.sources)


def look_up(layers: tuple[ModelLayer, ModelLayer], ids: Ints, hour: int | None) -> Found:
    base, recent = layers
    hour = _NO_HOUR if hour is None else hour
    table, scores, older, newer = _look_up(ids, hour, *base.arrays, *recent.arrays)
    seasonal = table[_SEASONAL, :older], table[_SEASONAL + 1, :newer]
    return Found(table[_TERM], table[_TIER], table[_ID], table[_SOURCE], scores, seasonal)


def judge(
    layers: tuple[ModelLayer, ModelLayer],
    terms: Terms,
    hour: int | None,
    week: int,
    region: int,
    profile: Profile,
) -> Judgement:
    found = look_up(layers, terms.ids, hour)
    seasonality = np.zeros(len(found.ids))
    for layer, seasonal in zip(layers, found.seasonal, strict=True):
        if len(seasonal):
            seasonality[seasonal] = layer.seasons.at(found.ids[seasonal], week, region)
    tips = len(terms.bounds) - 1
    sums = np.zeros((4, tips))
    rulings = np.zeros(tips, np.uint8), np.zeros(tips, np.bool_)
    thresholds = (*profile.thresholds(hour or 0), float(profile.out_of_season))
    _sum_up(terms.bounds, found.terms, found.timeliness, seasonality, *thresholds, sums, *rulings)
    return Judgement(sums[0], sums[1], sums[2], sums[3], *rulings, found, seasonality)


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
) -> tuple[Ints, Floats, int, int]:
    """The integer columns of `Found`, the timeliness, and how many of each tier are seasonal."""
    base = Index(ids, values, bins, shift)
    recent = Index(recent_ids, recent_values, recent_bins, recent_shift)
    # Most terms are in neither tier. Sifting them out with no branch lets the reads overlap.
    likely, count = np.empty(len(wanted), np.int32), 0
    for term, phrase in enumerate(wanted):
        likely[count] = term
        count += _may_hold(bins, shift, phrase) | _may_hold(recent_bins, recent_shift, phrase)
    table = np.empty((_SEASONAL + 2, count), np.int64)
    found = _find_all(base, recent, wanted, likely[:count], table)
    table, scores, seasonals = table[:, :found].copy(), np.zeros(found), np.zeros(2, np.int64)
    for row in range(found):
        layer, value = table[_TIER, row], table[_VALUE, row]
        table[_SOURCE, row] = _SHOUTS if value & FROM_SHOUTS else _MENU
        if value & HAS_CURVE and hour != _NO_HOUR:
            curve = value >> CURVE_SHIFT
            steps = recent_curves[curve, hour] if layer else curves[curve, hour]
            scores[row] = steps / STEPS_PER_NAT
        table[_SEASONAL + layer, seasonals[layer]] = row
        seasonals[layer] += value & HAS_SEASON != 0
    return table, scores, seasonals[0], seasonals[1]


@loop
def _find_all(
    base: Index, recent: Index, wanted: Ints, likely: NDArray[np.int32], table: Ints
) -> int:
    """Fill in each scored term's position, tier, id and value, and return how many there are."""
    found = 0
    for term in likely:
        for phrase in (wanted[term], fallback(wanted[term])):
            layer, value = 1, find(recent, phrase)
            if value == ABSENT:
                layer, value = 0, find(base, phrase)
            if value != ABSENT and value & (HAS_CURVE | HAS_SEASON):
                table[_TERM, found], table[_TIER, found] = term, layer
                table[_ID, found], table[_VALUE, found] = phrase, value
                found += 1
                break
    return found


@inlined
def _may_hold(bins: Ints, shift: int, phrase: int) -> bool:
    """Whether an index has anything in the bin that a phrase and its fallback share."""
    return bool(bins[np.uint64(phrase >> shift)] != bins[np.uint64((phrase >> shift) + 1)])


@loop
def _sum_up(
    bounds: Ints,
    terms: Ints,
    hourly: Floats,
    seasonal: Floats,
    timely: float,
    untimely: float,
    unseasonal: float,
    sums: Floats,
    verdicts: Bytes,
    out_of_season: Bools,
) -> None:
    timeliness, seasonality, highest, lowest = sums[0], sums[1], sums[2], sums[3]
    row = 0
    for tip in range(len(verdicts)):
        least_seasonal = 0.0
        while row < len(terms) and terms[row] < bounds[tip + 1]:
            timeliness[tip] += hourly[row]
            seasonality[tip] += seasonal[row]
            highest[tip] = max(highest[tip], hourly[row])
            lowest[tip] = min(lowest[tip], hourly[row])
            least_seasonal = min(least_seasonal, seasonal[row])
            row += 1
        if timeliness[tip] >= timely and highest[tip] >= LEADING_SHARE * timely:
            verdicts[tip] = TIMELY
        elif timeliness[tip] <= untimely and lowest[tip] <= LEADING_SHARE * untimely:
            verdicts[tip] = UNTIMELY
        leads = least_seasonal <= max(OUT_OF_SEASON_TERM, unseasonal)
        out_of_season[tip] = seasonality[tip] <= unseasonal and leads
