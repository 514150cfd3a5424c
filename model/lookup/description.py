"""One phrase's week and year."""

from typing import Literal, NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.priors.conditions import Conditions
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.lookup.judgement import MENU, SHOUTS, SOURCES, host_of, taught_ids
from timely_tips.model.lookup.matching import TipTerms
from timely_tips.model.places.regions import country_of
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.text.phrases import LANGUAGE_MASK, NO_PHRASE

# Chosen: with fewer mentions, even a clear pattern often fails to show beyond chance.
_ENOUGH_TO_SHOW = 100

NoPattern = Literal["", "unknown", "too_few_shouts", "evenly_used", "not_in_this_place"]


class Description(msgspec.Struct, frozen=True):
    """The counts are raw, and 0 for an unpublished phrase. The scores are those of its terms."""

    phrase: str
    lang: str
    mentions: int
    by_hour: list[int]
    by_week: list[int]
    timeliness: list[float]
    seasonality: list[float]
    time_sensitive: bool
    seasonal: bool
    source: str
    no_pattern: NoPattern = ""  # why it is neither time-sensitive nor seasonal
    form_of: list[str] = []  # other phrases whose scores it takes, such as its dictionary form
    hours_from: str | None = None  # the country whose shouts taught them, if not the place's own
    seasons_from: str | None = None


class Curves(NamedTuple):
    """The sums over a text's terms."""

    timeliness: Floats
    seasonality: Floats
    time_sensitive: bool
    seasonal: bool
    source: int  # indexes SOURCES


def curves_of(
    priors: Priors, learned: LearnedModel, terms: TipTerms, conditions: Conditions
) -> Curves:
    ids = taught_ids(learned, terms)
    hosts = [host_of(terms.ids, row) for row in range(len(ids))]
    sums, patterned, source = [], [], 0
    for prior, curves in zip(
        priors.whole(terms.lemmas, conditions), (learned.hours, learned.weeks), strict=True
    ):
        lessons = curves.whole(ids, conditions.region, terms.bounds)
        kept = (1 - lessons.say[hosts, None]) * prior
        sums.append((kept + lessons.learned).sum(axis=0, dtype=float))
        beyond_chance = curves.patterned(ids, conditions.region) & lessons.learned.any(axis=1)
        patterned.append(bool(prior[lessons.refuted[hosts] < 1].any() or beyond_chance.any()))
        if lessons.from_shouts.any():
            source = SHOUTS
        elif sums[-1].any():
            source = source or MENU
    return Curves(sums[0], sums[1], patterned[0], patterned[1], source)


def describe(
    priors: Priors,
    learned: LearnedModel,
    spelling: str,
    language: int,
    phrase: int,
    terms: TipTerms,
    conditions: Conditions,
) -> Description:
    curves = curves_of(priors, learned, terms, conditions)
    by_hour, by_week = learned.raw_counts(phrase)
    ids = taught_ids(learned, terms)
    taught = ids[ids != NO_PHRASE].tolist()
    origins = (
        next(filter(None, (each.inherited_from(term, conditions.region) for term in taught)), None)
        for each in (learned.hours, learned.weeks)
    )
    has_pattern = curves.time_sensitive or curves.seasonal
    return Description(
        spelling,
        LANGUAGES[language],
        sum(by_week),
        by_hour,
        by_week,
        (curves.timeliness.round(3) + 0.0).tolist(),
        (curves.seasonality.round(3) + 0.0).tolist(),
        curves.time_sensitive,
        curves.seasonal,
        SOURCES[curves.source],
        "" if has_pattern else _why_not(priors, terms.lemmas, sum(by_week), conditions),
        _other_forms(priors, learned, terms, ids),
        *origins,
    )


def _why_not(priors: Priors, lemmas: Ints, mentions: int, conditions: Conditions) -> NoPattern:
    if country_of(conditions.region) and np.any(np.hstack(priors.whole(lemmas, Conditions()))):
        return "not_in_this_place"
    if not mentions:
        return "unknown"
    return "too_few_shouts" if mentions < _ENOUGH_TO_SHOW else "evenly_used"


def _other_forms(priors: Priors, learned: LearnedModel, terms: TipTerms, ids: Ints) -> list[str]:
    forms = []
    for own, lemma, taught in np.column_stack((terms.ids, terms.lemmas, ids)).tolist():
        if lemma not in (own, NO_PHRASE):
            listed = priors.lexicon(lemma & LANGUAGE_MASK).spellings.get(lemma)
            forms.append(listed or (learned.spelling(lemma) if taught == lemma else ""))
    return list(filter(None, forms))
