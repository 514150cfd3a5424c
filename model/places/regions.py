"""A region is a place (a time zone, or else a country) and a climate, packed into 14 bits.

Regions are stored with counts, so a place's line number in `places.tsv` never changes.
"""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import tzfpy

from timely_tips.model.places.climate import Climate, climate_at

UNKNOWN_REGION = 0
CLIMATE_BITS = 4
CLIMATE_MASK = (1 << CLIMATE_BITS) - 1


class Place(NamedTuple):
    name: str  # an IANA zone, or the ISO 3166 code of a country
    country: str
    climate: Climate  # of its main city
    aliases: list[str]


def region_of(country: str | None, zone: str | None, lat: float | None, lon: float | None) -> int:
    """The region that any mix of clues points to. Clues that name no place are ignored.

    Where they disagree, the country beats the coordinates, which beat the zone.

    >>> region = region_of("us", "US/Eastern", None, None)
    >>> place_in_region(region).name, climate_of(region).name
    ('America/New_York', 'NORTH_WARM')
    """
    if lat is None or lon is None or not (zone_there := zone_at(lat, lon)):
        return _region(country, zone, None, 0)
    return _region(country, zone, zone_there, climate_at(lat, lon))


@lru_cache(maxsize=1024)
def zone_at(lat: float, lon: float) -> str | None:
    """The IANA zone at a point (at sea, one like `Etc/GMT+3`); None if it is no point on Earth."""
    on_earth = -90 <= lat <= 90 and -180 <= lon <= 180
    return (tzfpy.get_tz(lon, lat) or None) if on_earth else None


def country_of(region: int) -> str | None:
    return place_in_region(region).country or None


def climate_of(region: int) -> Climate:
    return Climate(region & CLIMATE_MASK)


def place_in_region(region: int) -> Place:
    """A place that only a later release knows counts as unknown."""
    number = region >> CLIMATE_BITS
    return places()[number if number < len(places()) else 0]


def country_code(text: str) -> str | None:
    """The ISO 3166 code that `text` spells in any case ("uk" is GB), or None."""
    return places()[_number(text, is_zone=False)].country or None


@cache
def places() -> list[Place]:
    lines = files(__package__).joinpath("places.tsv").read_text("utf-8").splitlines()
    return [
        Place(name, country, Climate[climate], aliases)
        for name, country, climate, *aliases in (line.split("\t") for line in lines)
    ]


@cache
def _numbers() -> dict[tuple[str, bool], int]:
    return {
        (name.lower(), "/" in place.name): number
        for number, place in enumerate(places())
        for name in (place.name, *place.aliases)
    }


def _number(name: str | None, *, is_zone: bool) -> int:
    return _numbers().get((name.strip().lower(), is_zone), 0) if name else 0


@lru_cache(maxsize=4096)
def _region(country: str | None, zone: str | None, zone_there: str | None, climate: int) -> int:
    place = _number(country, is_zone=False)
    for candidate in (_number(zone_there, is_zone=True), _number(zone, is_zone=True)):
        if candidate and (not place or places()[candidate].country == places()[place].country):
            place = candidate
            break
    return place << CLIMATE_BITS | (climate or places()[place].climate)
