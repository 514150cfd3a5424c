"""Lists of phrases, best first. Only phrases that enough people have used are ever listed."""

from collections.abc import Callable
from typing import Literal

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.priors.conditions import Conditions
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.sorted_ids import among, distinct
from timely_tips.model.text.phrases import languages_of, lengths_of


class Listed(msgspec.Struct, frozen=True):
    phrase: str
    score: float
    mentions: int


def best(
    priors: Priors,
    learned: LearnedModel,
    cycle: Literal["hours", "weeks"],
    language: int,
    conditions: Conditions,
    menu_only: bool,
    score: Callable[[Ints, Floats], Floats],
    limit: int,
) -> list[Listed]:
    """The phrases with a pattern that `score` highest, and above 0, given their ids and curves."""
    curves, listed = learned.hours if cycle == "hours" else learned.weeks, priors.ids(language)
    taught = curves.ids[languages_of(curves.ids) == language]
    ids = distinct([taught[curves.patterned(taught, conditions.region)], listed])
    ids = ids[learned.mentions(ids) > 0]

    # A learned compound has the priors of the listed phrases in it.
    compounds = np.flatnonzero((lengths_of(ids) > 1) & ~among(listed, ids))
    spellings = list(map(learned.spelling, ids[compounds].tolist()))
    owners, lemmas = priors.lemmas_in(spellings, language)
    owners = np.append(np.flatnonzero(among(listed, ids)), compounds[owners])
    lemmas = np.append(ids[among(listed, ids)], lemmas)

    lessons = curves.whole(ids, conditions.region)
    whole = lessons.learned.astype(float)
    prior = priors.whole(lemmas, conditions)[cycle == "weeks"]
    np.add.at(whole, owners, (1 - lessons.say[owners, None]) * prior)
    wanted = curves.patterned(ids, conditions.region)
    wanted[owners[prior.any(axis=1)]] = True
    if menu_only:
        wanted &= np.isin(np.arange(len(ids)), owners[priors.on_menu(lemmas)])

    ids, scores = ids[wanted], score(ids[wanted], whole[wanted]).round(3)
    mentions = learned.mentions(ids)
    return [
        Listed(learned.spelling(ids.item(at)), scores.item(at), mentions.item(at))
        for at in np.lexsort((-mentions, -scores))[:limit]
        if scores[at] > 0
    ]


def bhattacharyya(weeks: Floats, other: Floats) -> Floats:
    """Σ √(P·Q) of each row and `other`, once each is scaled to sum to 1."""
    return np.asarray(np.sqrt(weeks / weeks.sum(1, keepdims=True)) @ np.sqrt(other / other.sum()))
