"""Score tips' terms for one visit, and give each tip its verdict."""

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.lookup.matching import TipTerms
from timely_tips.model.lookup.profile import OUT_OF_SEASON_TERM, Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.text.phrases import NO_PHRASE, lengths_of
from timely_tips.model.verdicts import TIMELY, UNTIMELY

SOURCES = ("", "shouts", "menu")  # a term with no source has no scores, and is never shown
SHOUTS, MENU = SOURCES.index("shouts"), SOURCES.index("menu")

# Chosen: faint terms never add up to a verdict, so one must reach this share of the threshold.
LEADING_SHARE = 0.5
# Chosen: a form with fewer mentions takes what shouts taught of its commoner form.
_ENOUGH_OF_ITS_OWN = 50
_DECIDED = 0.5  # chosen: about the least timeliness that gives a verdict


class TermScores(Struct):
    """The terms that have scores, as columns."""

    positions: Ints  # among the terms that were judged
    timeliness: Floats
    seasonality: Floats
    sources: Ints  # index SOURCES


class AllTerms(Struct):
    """Columns with a row for every term."""

    timeliness: Floats
    seasonality: Floats
    has_prior: Bools
    from_shouts: Bools


class Judgement(Struct):
    """Columns by tip."""

    timeliness: Floats
    seasonality: Floats
    firm: Floats  # the timeliness that is beyond doubt, which thresholds meet: see `Lessons`
    highest: Floats  # that of its most timely term, or 0
    lowest: Floats
    verdicts: Bytes  # index VERDICTS
    out_of_season: Bools
    all_terms: AllTerms

    @property
    def terms(self) -> TermScores:
        """They add up to their tips' scores."""
        terms = self.all_terms
        shown = np.flatnonzero(terms.has_prior | (terms.timeliness != 0) | (terms.seasonality != 0))
        sources = np.where(terms.from_shouts[shown], SHOUTS, MENU)
        return TermScores(shown, terms.timeliness[shown], terms.seasonality[shown], sources)


def judge(
    priors: Priors, learned: LearnedModel | None, terms: TipTerms, visit: Visit, profile: Profile
) -> Judgement:
    """A term scores `(1 - say) * prior + learned`, and a tip the sum of its terms.

    Verdicts rest on the firm part of that sum, so that faint lessons never drop a tip.
    """
    hour, rows, tips = visit.hour, len(terms.ids), len(terms.bounds) - 1
    scores = AllTerms(np.zeros(rows), np.zeros(rows), np.zeros(rows, bool), np.zeros(rows, bool))
    listed = (terms.lemmas != NO_PHRASE).nonzero()[0]
    prior = priors.at(terms.lemmas[listed], hour, visit.conditions)
    _give_precedence(terms.bounds, listed, prior.timeliness, prior.precedence)
    hosts = hosts_of(listed, terms)
    np.add.at(scores.timeliness, hosts, prior.timeliness)
    np.add.at(scores.seasonality, hosts, prior.seasonality)
    scores.has_prior[hosts[np.logical_or(prior.timeliness, prior.seasonality)]] = True

    firm_hours, firm_weeks = scores.timeliness.copy(), scores.seasonality.copy()
    if learned is not None:
        ids = taught_ids(learned, terms).copy()
        ids[listed[prior.is_misread > 0]] = NO_PHRASE  # shouts too are mostly of chicken wings
        for curves, bucket, column, firm_column in (
            (learned.hours, hour, scores.timeliness, firm_hours),
            (learned.weeks, visit.week, scores.seasonality, firm_weeks),
        ):
            if bucket is not None:
                lessons = curves.at(ids, bucket, visit.region, terms.bounds)
                column += lessons.learned - lessons.say * column
                firm_column += lessons.firm - lessons.refuted * firm_column
                scores.from_shouts |= lessons.from_shouts

    timeliness, seasonality, firm, firm_season, highest, lowest, least_seasonal, spare = np.zeros(
        (8, tips)
    )
    _sum_up(terms.bounds, scores.timeliness, timeliness, spare, spare)
    _sum_up(terms.bounds, scores.seasonality, seasonality, spare, spare)
    _sum_up(terms.bounds, firm_hours, firm, highest, lowest)
    _sum_up(terms.bounds, firm_weeks, firm_season, spare, least_seasonal)
    timely, untimely = profile.thresholds(hour or 0, visit.country)
    verdicts = np.zeros(tips, np.uint8)
    verdicts[(firm >= timely) & (highest >= LEADING_SHARE * timely)] = TIMELY
    verdicts[(firm <= untimely) & (lowest <= LEADING_SHARE * untimely)] = UNTIMELY
    out_of_season = firm_season <= profile.out_of_season
    out_of_season &= least_seasonal <= max(OUT_OF_SEASON_TERM, profile.out_of_season)
    return Judgement(
        timeliness, seasonality, firm, highest, lowest, verdicts, out_of_season, scores
    )


def taught_ids(learned: LearnedModel, terms: TipTerms) -> Ints:
    """The phrase whose shouts speak for each term: its own, unless it is a rare form of another."""
    forms = ((terms.lemmas != NO_PHRASE) & (terms.lemmas != terms.ids)).nonzero()[0]
    # A learned compound is no form of the listed phrase in it.
    forms = forms[lengths_of(terms.ids[forms]) == lengths_of(terms.lemmas[forms])]
    if not len(forms := forms[terms.ids[forms] != NO_PHRASE]):
        return terms.ids
    own, common = learned.mentions(np.append(terms.ids[forms], terms.lemmas[forms])).reshape(2, -1)
    rare = forms[(own < _ENOUGH_OF_ITS_OWN) & (own < common)]
    ids = terms.ids.copy()
    ids[rare] = terms.lemmas[rare]
    return ids


def hosts_of(positions: Ints, terms: TipTerms) -> Ints:
    """The term that each row belongs to: see `TipTerms`."""
    while np.count_nonzero(is_further := terms.ids[positions] == NO_PHRASE):
        positions = positions - is_further
    return positions


@loop
def _give_precedence(bounds: Ints, listed: Ints, timeliness: Floats, precedence: Floats) -> None:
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
            for row in range(start, end):
                surer += timeliness[row] * (precedence[row] >= level)
            if abs(surer) < _DECIDED:
                continue
            for row in range(start, end):
                if precedence[row] < level and surer * timeliness[row] < 0:
                    timeliness[row] = 0


@loop
def _sum_up(bounds: Ints, scores: Floats, sums: Floats, highest: Floats, lowest: Floats) -> None:
    for tip in range(len(sums)):
        for score in scores[bounds[tip] : bounds[tip + 1]]:
            sums[tip] += score
            highest[tip], lowest[tip] = max(highest[tip], score), min(lowest[tip], score)
