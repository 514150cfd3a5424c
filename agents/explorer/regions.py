"""How a phrase's year differs from place to place."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from timely_tips.model.estimation.model import Model
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import Place, places, region_of

MOST_GROUPS = 12
_FEWEST_FOR_A_NAME = 8  # a handful of places is clearer as a list than as a climate
_BELTS = {
    Climate.NORTH: "Northern hemisphere",
    Climate.SOUTH: "Southern hemisphere",
    Climate.TROPICAL: "Tropics",
}


class Group(Struct):
    """Places with one year: most of each of `areas`, and `places` besides."""

    areas: list[str]
    places: list[str]
    seasonality: list[float]


def regional_seasons(model: Model, text: str, language: int) -> list[Group]:
    """The groups of places where the phrase has a season, the widest first."""
    regions = _regions()
    curves = model.seasons(text, language, list(regions)).astype(float).round(3)
    members: dict[tuple[float, ...], list[Place]] = defaultdict(list)
    for place, curve in zip(regions.values(), curves, strict=True):
        if curve.any():
            members[tuple(curve.tolist())].append(place)
    widest = sorted(members.items(), key=lambda item: -len(item[1]))[:MOST_GROUPS]
    return [Group(*_names(group), list(curve)) for curve, group in widest]


@cache
def _regions() -> dict[int, Place]:
    return {region_of(each.name, each.name, None, None): each for each in places() if each.country}


def _names(group: list[Place]) -> tuple[list[str], list[str]]:
    areas: list[str] = []
    for area_of in (_belt, _climate):
        covered = _covered(group, area_of)
        areas += covered
        group = [place for place in group if area_of(place) not in covered]
    names = {place.name for place in group}
    alone = [each for each in group if each.name == each.country or each.country not in names]
    return areas, [place.name for place in alone]


def _covered(group: list[Place], area_of: Callable[[Place], str]) -> list[str]:
    """The areas of which the group holds most places."""
    sizes = Counter(map(area_of, _regions().values()))
    return [
        area
        for area, held in Counter(map(area_of, group)).items()
        if area and held >= max(_FEWEST_FOR_A_NAME, 0.7 * sizes[area])
    ]


def _belt(place: Place) -> str:
    return _BELTS.get(place.climate.belt, "")


def _climate(place: Place) -> str:
    side, _, kind = place.climate.name.lower().partition("_")
    return kind and f"{kind.title()} climates of the {side}"
