"""One phrase's week and year."""

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.index import ABSENT
from timely_tips.model.estimation.judgement import SOURCES, look_up
from timely_tips.model.estimation.records import counts_in
from timely_tips.model.estimation.tier import Tier
from timely_tips.model.language.codes import LANGUAGES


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


def curves_of(tiers: tuple[Tier, Tier], terms: Ints, region: int) -> tuple[Floats, Floats, str]:
    """The summed timeliness and seasonality of some terms, and their first source."""
    found = look_up(tiers, terms, None)
    timeliness, seasonality = np.zeros(HOURS), np.zeros(WEEKS)
    for number, tier in enumerate(tiers):
        ids = found.ids[found.tiers == number]
        timeliness += tier.curves(tier.rows(ids)).sum(axis=0)
        seasonality += sum(tier.seasons.curve(phrase, region) for phrase in ids.tolist())
    return timeliness, seasonality, SOURCES[next(filter(None, found.sources), 0)]


def describe(
    tiers: tuple[Tier, Tier], spelling: str, language: int, phrase: int, terms: Ints, region: int
) -> Description:
    by_hour, by_week = [0] * HOURS, [0] * WEEKS
    for tier in tiers:
        if (row := tier.rows(np.array([phrase]))[0]) != ABSENT:
            by_hour, by_week = counts_in(tier.record(row))
    timeliness, seasonality, source = curves_of(tiers, terms, region)
    return Description(
        spelling,
        LANGUAGES[language],
        sum(by_week),
        by_hour,
        by_week,
        timeliness.round(3).tolist(),
        seasonality.round(3).tolist(),
        bool(timeliness.any()),
        bool(seasonality.any()),
        source,
    )
