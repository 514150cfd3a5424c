"""Score tips' terms for one visit, and give each tip its verdict."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.curves import (
    FIRM,
    FROM_SHOUTS,
    LEARNED,
    LESSON_ROWS,
    REFUTED,
    SAY,
)
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.lookup.matching import TipTerms
from timely_tips.model.lookup.profile import OUT_OF_SEASON_TERM, Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.text.phrases import LENGTH_SHIFT, NO_PHRASE
from timely_tips.model.verdicts import NEUTRAL, TIMELY, UNTIMELY

SOURCES = ("", "shouts", "menu")  # a term with no source has no scores, and is never shown
SHOUTS, MENU = SOURCES.index("shouts"), SOURCES.index("menu")

# Chosen: faint terms never add up to a verdict, so one must reach this share of the threshold.
LEADING_SHARE = 0.5
# Chosen: a form with fewer mentions takes what shouts taught of its commoner form.
_ENOUGH_OF_ITS_OWN = 50
_DECIDED = 0.5  # chosen: about the least timeliness that gives a verdict
_LENGTH_BITS = 3 << LENGTH_SHIFT

_TERM = np.dtype(
    [
        ("timeliness", np.float64),
        ("seasonality", np.float64),
        ("has_prior", np.bool_),
        ("from_shouts", np.bool_),
    ],
    align=True,
)


class TermScores(Struct):
    """The terms that have scores, as columns."""

    positions: Ints  # among the terms that were judged
    timeliness: Floats
    seasonality: Floats
    sources: Ints  # index SOURCES


class Judgement(Struct):
    """Columns by tip."""

    timeliness: Floats
    seasonality: Floats
    firm: Floats  # the timeliness that is beyond doubt, which thresholds meet: see `Lessons`
    highest: Floats  # that of its most timely term, or 0
    lowest: Floats
    verdicts: Bytes  # index VERDICTS
    out_of_season: Bools
    all_terms: NDArray[Any]  # a `_TERM` for each

    @property
    def terms(self) -> TermScores:
        """They add up to their tips' scores."""
        terms = self.all_terms
        timeliness, seasonality = terms["timeliness"], terms["seasonality"]
        shown = np.flatnonzero(terms["has_prior"] | (timeliness != 0) | (seasonality != 0))
        sources = np.where(terms["from_shouts"][shown], SHOUTS, MENU)
        return TermScores(shown, timeliness[shown], seasonality[shown], sources)


def judge(
    priors: Priors, learned: LearnedModel | None, terms: TipTerms, visit: Visit, profile: Profile
) -> Judgement:
    """A term scores `(1 - say) * prior + learned`, and a tip the sum of its terms.

    Verdicts rest on the firm part of that sum, so that faint lessons never drop a tip.
    """
    hour, bounds, tips = visit.hour, terms.bounds, len(terms.bounds) - 1
    listed = (terms.lemmas != NO_PHRASE).nonzero()[0]
    prior = priors.at(terms.lemmas[listed], hour, visit.conditions)
    ids = terms.ids.copy() if learned is None else taught_ids(learned, terms)
    scores = np.zeros(len(ids), _TERM)
    _give_precedence(bounds, listed, prior)
    _place_priors(terms.ids, listed, prior, scores, ids)

    hours = weeks = np.zeros((len(LESSON_ROWS), len(ids)), np.float32)
    if learned is not None:
        weeks = learned.weeks.at(ids, visit.week, visit.region, bounds)
        if hour is not None:
            hours = learned.hours.at(ids, hour, visit.region, bounds)

    limits = *profile.thresholds(hour or 0, visit.country), float(profile.out_of_season)
    sums = np.empty((5, tips))
    verdicts, out_of_season = np.empty(tips, np.uint8), np.empty(tips, np.bool_)
    _conclude(bounds, hours, weeks, *limits, scores, sums, verdicts, out_of_season)
    return Judgement(sums[0], sums[1], sums[2], sums[3], sums[4], verdicts, out_of_season, scores)


def taught_ids(learned: LearnedModel, terms: TipTerms) -> Ints:
    """The phrase whose shouts speak for each term: its own, unless it is a rare form of another."""
    ids, forms = terms.ids.copy(), np.empty_like(terms.ids)
    if not (count := _find_forms(ids, terms.lemmas, forms)):
        return ids
    forms = forms[:count]
    own, common = learned.mentions(np.append(terms.ids[forms], terms.lemmas[forms])).reshape(2, -1)
    rare = forms[(own < _ENOUGH_OF_ITS_OWN) & (own < common)]
    ids[rare] = terms.lemmas[rare]
    return ids


@inlined
def host_of(ids: Ints, row: int) -> int:
    """The term that a row belongs to: see `TipTerms`."""
    while ids[row] == NO_PHRASE:
        row -= 1
    return row


@loop
def _find_forms(ids: Ints, lemmas: Ints, forms: Ints) -> int:
    """Note the terms that are forms of another phrase, and return how many they are."""
    count = 0
    for term, lemma in enumerate(lemmas):
        # A learned compound is no form of the listed phrase in it.
        is_as_long = (ids[term] ^ lemma) & _LENGTH_BITS == 0
        if is_as_long and lemma != ids[term] and NO_PHRASE not in (lemma, ids[term]):
            forms[count], count = term, count + 1
    return count


@loop
def _give_precedence(bounds: Ints, listed: Ints, priors: NDArray[Any]) -> None:
    """Silence each prior that contradicts the sum of its tip's surer ones.

    In "pizza in the evening", pizza does not speak for lunch.
    """
    end = 0
    for tip in range(len(bounds) - 1):
        start = end
        while end < len(listed) and listed[end] < bounds[tip + 1]:
            end += 1
        for level in (1, 0):
            surer = 0.0
            for prior in priors[start:end]:
                surer += prior.timeliness * (prior.precedence >= level)
            if abs(surer) < _DECIDED:
                continue
            for prior in priors[start:end]:
                if prior.precedence < level and surer * prior.timeliness < 0:
                    prior.timeliness = 0


@loop
def _place_priors(
    ids: Ints, listed: Ints, priors: NDArray[Any], scores: NDArray[Any], taught: Ints
) -> None:
    """Add each listed row's prior to its term, and strike misread ones out of `taught`."""
    for at, row in enumerate(listed):
        prior, term = priors[at], scores[host_of(ids, row)]
        term.timeliness += prior.timeliness
        term.seasonality += prior.seasonality
        term.has_prior |= prior.timeliness != 0 or prior.seasonality != 0
        if prior.is_misread:  # shouts too are mostly of chicken wings
            taught[row] = NO_PHRASE


@loop
def _conclude(
    bounds: Ints,
    hours: Floats,
    weeks: Floats,
    timely: float,
    untimely: float,
    unseasonal: float,
    scores: NDArray[Any],
    sums: Floats,
    verdicts: Bytes,
    out_of_season: Bools,
) -> None:
    """Blend the lessons into `scores`, and fill in the columns of a `Judgement`."""
    for tip in range(len(verdicts)):
        timeliness = seasonality = firm = highest = lowest = firm_season = least_seasonal = 0.0
        for at in range(bounds[tip], bounds[tip + 1]):
            term = scores[at]
            term.timeliness, firm_hours = _blended(term.timeliness, hours, at)
            term.seasonality, firm_weeks = _blended(term.seasonality, weeks, at)
            term.from_shouts = hours[FROM_SHOUTS, at] + weeks[FROM_SHOUTS, at] > 0
            timeliness, seasonality = timeliness + term.timeliness, seasonality + term.seasonality
            firm, firm_season = firm + firm_hours, firm_season + firm_weeks
            highest, lowest = max(highest, firm_hours), min(lowest, firm_hours)
            least_seasonal = min(least_seasonal, firm_weeks)
        for row, total in enumerate((timeliness, seasonality, firm, highest, lowest)):
            sums[row, tip] = total
        verdicts[tip] = NEUTRAL
        if firm >= timely and highest >= LEADING_SHARE * timely:
            verdicts[tip] = TIMELY
        if firm <= untimely and lowest <= LEADING_SHARE * untimely:
            verdicts[tip] = UNTIMELY
        has_clear_term = least_seasonal <= max(OUT_OF_SEASON_TERM, unseasonal)
        out_of_season[tip] = firm_season <= unseasonal and has_clear_term


@inlined
def _blended(prior: float, lessons: Floats, term: int) -> tuple[float, float]:
    """A term's score, and the part of it that is firm."""
    score = prior + (lessons[LEARNED, term] - lessons[SAY, term] * prior)
    return score, prior + (lessons[FIRM, term] - lessons[REFUTED, term] * prior)
