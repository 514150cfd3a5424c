"""Score tips' terms for one visit, and give each tip its verdict."""

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.estimation.priors.knowledge import Priors, PriorScores
from timely_tips.model.estimation.priors.setting import Setting
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.lookup.matching import TipTerms
from timely_tips.model.lookup.profile import OUT_OF_SEASON_TERM, Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.text.phrases import NO_PHRASE
from timely_tips.model.verdicts import TIMELY, UNTIMELY

SOURCES = ("", "shouts", "menu")  # a term with no source has no scores, and is never shown
SHOUTS, MENU = SOURCES.index("shouts"), SOURCES.index("menu")

# Chosen: faint terms never add up to a verdict, so one must reach this share of the threshold.
LEADING_SHARE = 0.5
# Chosen: a form with fewer mentions takes what shouts taught of its commoner form.
_ENOUGH_OF_ITS_OWN = 50


class TermScores(Struct):
    """The terms that have scores, as columns."""

    positions: Ints  # among the terms that were judged
    timeliness: Floats
    seasonality: Floats
    sources: Ints  # index SOURCES

    # SHIM-BEGIN
    @property
    def terms(self) -> Ints:
        return self.positions

    # SHIM-END


class Judgement(Struct):
    """Columns by tip, and then the terms that add up to them."""

    timeliness: Floats
    seasonality: Floats
    highest: Floats  # the timeliness of its most timely term, or 0
    lowest: Floats
    verdicts: Bytes  # index VERDICTS
    out_of_season: Bools
    terms: TermScores

    # SHIM-BEGIN
    @property
    def found(self) -> TermScores:
        return self.terms

    @property
    def found_seasonality(self) -> Floats:
        return self.terms.seasonality

    # SHIM-END


def judge(
    priors: Priors, learned: LearnedModel | None, terms: TipTerms, visit: Visit, profile: Profile
) -> Judgement:
    """A term scores `(1 - say) * prior + learned`, and a tip the sum of its terms."""
    scores = _prior_scores(priors, terms, visit)
    if learned is not None:
        scores = _with_lessons(scores, learned, terms, visit)
    size, tips = len(terms.bounds) - 1, _tips_of(scores.positions, terms.bounds)
    timeliness = np.bincount(tips, scores.timeliness, size).astype(float)
    seasonality = np.bincount(tips, scores.seasonality, size).astype(float)
    highest, lowest, least_seasonal = np.zeros((3, size))
    np.maximum.at(highest, tips, scores.timeliness)
    np.minimum.at(lowest, tips, scores.timeliness)
    np.minimum.at(least_seasonal, tips, scores.seasonality)

    timely, untimely = profile.thresholds(visit.hour or 0, visit.country)
    verdicts = np.zeros(size, np.uint8)
    verdicts[(timeliness >= timely) & (highest >= LEADING_SHARE * timely)] = TIMELY
    verdicts[(timeliness <= untimely) & (lowest <= LEADING_SHARE * untimely)] = UNTIMELY
    out_of_season = seasonality <= profile.out_of_season
    out_of_season &= least_seasonal <= max(OUT_OF_SEASON_TERM, profile.out_of_season)
    return Judgement(timeliness, seasonality, highest, lowest, verdicts, out_of_season, scores)


def taught_ids(learned: LearnedModel, terms: TipTerms) -> Ints:
    """The phrase whose shouts speak for each term: its own, unless it has too few."""
    forms = np.flatnonzero((terms.lemmas != NO_PHRASE) & (terms.lemmas != terms.ids))
    forms = forms[terms.ids[forms] != NO_PHRASE]
    if not len(forms):
        return terms.ids
    own, common = learned.mentions(np.append(terms.ids[forms], terms.lemmas[forms])).reshape(2, -1)
    rare = forms[(own < _ENOUGH_OF_ITS_OWN) & (own < common)]
    ids = terms.ids.copy()
    ids[rare] = terms.lemmas[rare]
    return ids


def hosts_of(positions: Ints, terms: TipTerms) -> Ints:
    """The term that each row belongs to: see `TipTerms`."""
    while (is_further := terms.ids[positions] == NO_PHRASE).any():
        positions = positions - is_further
    return positions


def _give_precedence(prior: PriorScores, tips: Ints) -> None:
    """Silence each prior that contradicts the sum of its tip's surer ones.

    In "pizza in the evening", pizza does not speak for lunch.
    """
    highest, lowest = prior.precedence.max(initial=0), prior.precedence.min(initial=0)
    for level in range(int(highest), int(lowest), -1):
        is_surer = prior.precedence >= level
        surer = np.bincount(tips, prior.timeliness * is_surer)[tips]
        prior.timeliness[~is_surer & (surer * prior.timeliness < 0)] = 0


def _prior_scores(priors: Priors, terms: TipTerms, visit: Visit) -> TermScores:
    listed = np.flatnonzero(terms.lemmas != NO_PHRASE)
    prior = priors.at(terms.lemmas[listed], visit.hour, setting_of(visit))
    has_scores = (prior.timeliness != 0) | (prior.seasonality != 0)
    _give_precedence(prior, _tips_of(listed, terms.bounds))
    hosts, size = hosts_of(listed, terms), len(terms.ids)
    positions = np.flatnonzero(np.bincount(hosts, has_scores))
    return TermScores(
        positions,
        np.bincount(hosts, prior.timeliness, size)[positions].astype(float),
        np.bincount(hosts, prior.seasonality, size)[positions].astype(float),
        np.full(len(positions), MENU),
    )


def _with_lessons(
    prior: TermScores, learned: LearnedModel, terms: TipTerms, visit: Visit
) -> TermScores:
    ids = taught_ids(learned, terms)
    weeks = learned.weeks.at(ids, visit.week, visit.region, terms.bounds)
    seasonality, from_shouts = weeks.learned.astype(float), weeks.from_shouts
    seasonality[prior.positions] += (1 - weeks.say[prior.positions]) * prior.seasonality
    timeliness = np.zeros(len(ids))
    if (hour := visit.hour) is not None:
        hours = learned.hours.at(ids, hour, visit.region, terms.bounds)
        timeliness, from_shouts = hours.learned.astype(float), from_shouts | hours.from_shouts
        timeliness[prior.positions] += (1 - hours.say[prior.positions]) * prior.timeliness
    has_scores = (timeliness != 0) | (seasonality != 0)
    has_scores[prior.positions] = True
    positions = np.flatnonzero(has_scores)
    sources = np.where(from_shouts[positions], SHOUTS, MENU)
    return TermScores(positions, timeliness[positions], seasonality[positions], sources)


def setting_of(visit: Visit) -> Setting:
    """Coordinates are rounded to some minutes of sunlight, so that venues share their scores."""
    lat, lon = (None if each is None else round(each, 1) for each in (visit.lat, visit.lon))
    return Setting(visit.moment.date(), visit.region, lat, lon, visit.kind)


def _tips_of(positions: Ints, bounds: Ints) -> Ints:
    return bounds.searchsorted(positions, "right") - 1
