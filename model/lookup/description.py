"""One phrase's week and year."""

from collections.abc import Sequence

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.published.layer import ModelLayer
from timely_tips.model.estimation.published.records import raw_counts_in
from timely_tips.model.estimation.published.scopes import address_of
from timely_tips.model.lookup.judgement import SOURCES, look_up
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.language_codes import LANGUAGES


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


def week_of(layers: tuple[ModelLayer, ModelLayer], terms: Ints) -> Floats:
    """The summed timeliness of some terms at each hour."""
    found = look_up(layers, terms, None)
    curves = [
        layer.curves(layer.rows(found.ids[found.layers == at])) for at, layer in enumerate(layers)
    ]
    return np.asarray(np.vstack(curves).sum(axis=0, dtype=float))


def years_of(layers: tuple[ModelLayer, ModelLayer], terms: Ints, regions: Sequence[int]) -> Floats:
    """Their summed seasonality, by region and week."""
    found = look_up(layers, terms, None)
    addresses = np.array([address_of(region) for region in regions], np.int64)
    years = np.zeros((len(regions), WEEKS))
    for layer, seasonal in zip(layers, found.seasonal, strict=True):
        for phrase in found.ids[seasonal]:
            years += layer.seasons.curves(np.full(len(regions), phrase), addresses)
    return years


def describe(
    layers: tuple[ModelLayer, ModelLayer],
    spelling: str,
    language: int,
    phrase: int,
    terms: Ints,
    region: int,
) -> Description:
    by_hour, by_week = [0] * HOURS, [0] * WEEKS
    for layer in layers:
        if (row := layer.rows(np.array([phrase]))[0]) != ABSENT:
            by_hour, by_week = raw_counts_in(layer.record(row))
    timeliness, seasonality = week_of(layers, terms), years_of(layers, terms, [region])[0]
    source = next(filter(None, look_up(layers, terms, None).sources), 0)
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
