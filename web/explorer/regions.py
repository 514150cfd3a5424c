"""How a phrase's year differs from place to place."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import Struct

from timely_tips.model.lookup.model import Model
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import Place, places, region_of

MOST_GROUPS = 12
_FEWEST_FOR_A_NAME = 8  # a handful of places is clearer as a list than as a climate
_MOST = 0.7
_BELTS = {
    Climate.NORTH: "Northern hemisphere",
    Climate.SOUTH: "Southern hemisphere",
    Climate.TROPICAL: "Tropics",
}


class PlaceGroup(Struct):
    """Places with one year: most of each of `areas`, and `places` besides."""

    areas: list[str]
    places: list[str]
    seasonality: list[float]


def regional_seasons(model: Model, text: str, language: int) -> list[PlaceGroup]:
    """The groups of places where the phrase has a season, the widest first."""
    regions = _regions()
    curves = model.seasons(text, language, list(regions)).astype(float).round(3) + 0.0  # no -0.0
    members: dict[bytes, list[Place]] = defaultdict(list)
    for place, curve in zip(regions.values(), curves, strict=True):
        members[curve.tobytes()].append(place)
    members.pop(bytes(curves[0].nbytes), None)  # no season
    widest = sorted(members.items(), key=lambda item: -len(item[1]))[:MOST_GROUPS]
    return [PlaceGroup(*_names(group), np.frombuffer(curve).tolist()) for curve, group in widest]


@cache
def _regions() -> dict[int, Place]:
    return {region_of(each.name, each.name, None, None): each for each in places() if each.country}


def _names(group: list[Place]) -> tuple[list[str], list[str]]:
    areas: list[str] = []
    for area_of in (_belt, _climate):
        covered = _covered(group, area_of)
        areas += covered
        group = [place for place in group if area_of(place.climate) not in covered]
    names = {place.name for place in group}
    alone = [each for each in group if each.name == each.country or each.country not in names]
    return areas, [place.name for place in alone]


def _covered(group: list[Place], area_of: Callable[[Climate], str]) -> list[str]:
    """The areas of which the group holds most places."""
    return [
        area
        for area, held in Counter(area_of(place.climate) for place in group).items()
        if area and held >= max(_FEWEST_FOR_A_NAME, _MOST * _sizes(area_of)[area])
    ]


@cache
def _sizes(area_of: Callable[[Climate], str]) -> Counter[str]:
    return Counter(area_of(place.climate) for place in _regions().values())


@cache
def _belt(climate: Climate) -> str:
    return _BELTS.get(climate.belt, "")


@cache
def _climate(climate: Climate) -> str:
    side, _, kind = climate.name.lower().partition("_")
    return kind and f"{kind.title()} climates of the {side}"
