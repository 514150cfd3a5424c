"""One phrase's week and year."""

from collections.abc import Sequence

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.index import ABSENT
from timely_tips.model.estimation.judgement import SOURCES, look_up
from timely_tips.model.estimation.records import counts_in
from timely_tips.model.estimation.tier import Tier
from timely_tips.model.language.codes import LANGUAGES
from timely_tips.model.seasons.scopes import address_of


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


def week_of(tiers: tuple[Tier, Tier], terms: Ints) -> Floats:
    """The summed timeliness of some terms at each hour."""
    found = look_up(tiers, terms, None)
    curves = [tier.curves(tier.rows(found.ids[found.tiers == at])) for at, tier in enumerate(tiers)]
    return np.asarray(np.vstack(curves).sum(axis=0, dtype=float))


def years_of(tiers: tuple[Tier, Tier], terms: Ints, regions: Sequence[int]) -> Floats:
    """Their summed seasonality, by region and week."""
    found = look_up(tiers, terms, None)
    addresses = np.array([address_of(region) for region in regions], np.int64)
    years = np.zeros((len(regions), WEEKS))
    for tier, seasonal in zip(tiers, found.seasonal, strict=True):
        for phrase in found.ids[seasonal]:
            years += tier.seasons.curves(np.full(len(regions), phrase), addresses)
    return years


def describe(
    tiers: tuple[Tier, Tier], spelling: str, language: int, phrase: int, terms: Ints, region: int
) -> Description:
    by_hour, by_week = [0] * HOURS, [0] * WEEKS
    for tier in tiers:
        if (row := tier.rows(np.array([phrase]))[0]) != ABSENT:
            by_hour, by_week = counts_in(tier.record(row))
    timeliness, seasonality = week_of(tiers, terms), years_of(tiers, terms, [region])[0]
    source = next(filter(None, look_up(tiers, terms, None).sources), 0)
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
        SOURCES[source],
    )
