"""The areas that may have seasons of their own: belts, climates, countries and time zones."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.estimation.published.scopes import (
    BELTS,
    CLIMATE,
    COUNTRY,
    PLACE,
    address_of,
    belt_bits,
    climate_bits,
    country_in,
    place_in,
)
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import climate_of, places

NO_AREA = -1
_NOWHERE = belt_bits([Climate.UNKNOWN])


class Level(IntEnum):
    """From general to local. A venue takes the most local season that there is."""

    BELT = 0
    CLIMATE = 1
    COUNTRY = 2
    CLIMATE_IN_COUNTRY = 3
    ZONE = 4
    CLIMATE_IN_ZONE = 5


_FIELDS = (BELTS, CLIMATE, COUNTRY, COUNTRY | CLIMATE, COUNTRY | PLACE, COUNTRY | PLACE | CLIMATE)
_PARENTS = {
    Level.CLIMATE: Level.BELT,
    Level.CLIMATE_IN_COUNTRY: Level.COUNTRY,
    Level.ZONE: Level.COUNTRY,
    Level.CLIMATE_IN_ZONE: Level.ZONE,
}


class Areas(NamedTuple):
    """The areas in which one language has shouts. All but the first two fields go by area."""

    main_belt: Climate  # stands in for the place of shouts and venues that give none
    of_region: Ints  # [region's number, level]: the area, or NO_AREA
    levels: Ints
    masks: Ints  # with `values`, the scope, leaving belts aside
    values: Ints
    belts: Ints  # the bits of the belts whose weather the area's shouts describe
    addresses: Ints  # of a venue of which only the area is known


def areas_of(regions: Ints, volumes: Floats) -> Areas:
    addresses = np.array([address_of(region) for region in regions.tolist()], np.int64)
    belts = np.array([climate_of(region).belt or Climate.NORTH for region in regions.tolist()])
    main_belt = Climate(int(np.bincount(belts, volumes).argmax()))
    addresses[addresses & _NOWHERE != 0] ^= belt_bits([Climate.UNKNOWN, main_belt])

    of_region = np.full((len(regions), len(Level)), NO_AREA)
    companions = []  # by level: how many regions share each region's area
    table: list[tuple[int, int, int, int, int]] = []
    for level, fields in zip(Level, _FIELDS, strict=True):
        keys, which, sizes = np.unique(addresses & fields, return_inverse=True, return_counts=True)
        companions.append(sizes[which])
        # An area with the same shouts as its parent has nothing to add.
        adds = _is_known(addresses, level)
        if level in _PARENTS:
            adds &= companions[level] < companions[_PARENTS[level]]
        chosen, numbers = np.unique(which[adds], return_inverse=True)
        of_region[adds, level] = len(table) + numbers
        by_belt = np.zeros((len(keys), BELTS + 1))
        np.add.at(by_belt, (which, addresses & BELTS), volumes)
        for key, belt in zip(
            keys[chosen].tolist(), by_belt[chosen].argmax(1).tolist(), strict=True
        ):
            home = _home_belts(key, level, belt, main_belt)
            table.append((level, fields & ~BELTS, key & ~BELTS, home, key | belt))
    return Areas(main_belt, of_region, *np.array(table, np.int64).T.copy())


def _is_known(addresses: Ints, level: Level) -> Bools:
    """Which addresses give every field that a level goes by."""
    fields, known = _FIELDS[level], np.ones(len(addresses), np.bool_)
    if fields & CLIMATE:
        for vague in (Climate.UNKNOWN, Climate.NORTH, Climate.SOUTH):
            known &= addresses & CLIMATE != climate_bits(vague)
    if fields & COUNTRY:
        known &= addresses & COUNTRY != 0
    if fields & PLACE:
        known &= place_in(addresses) != country_in(addresses)
    return known


def _home_belts(key: int, level: Level, busiest_belt: int, main_belt: Climate) -> int:
    if level == Level.BELT and busiest_belt == belt_bits([main_belt]):
        return busiest_belt | _NOWHERE
    if level in (Level.COUNTRY, Level.ZONE):
        # A venue that gives only "BR" is tropical, yet must meet shouts from São Paulo.
        place = place_in(key) or country_in(key)
        return busiest_belt | belt_bits([places()[place].climate.belt])
    return busiest_belt
