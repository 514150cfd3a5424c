"""Sets of regions, written so that one AND and one comparison test whether a region belongs.

A region's address spells out everything that is known of it. From the high bits down:

    country (10)   place (10)   climate (4)   belt (4, one of them set)

A scope is a mask and a value, and holds the regions with `address & mask == value`.
"""

from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from timely_tips.model.arrays import Ints
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import CLIMATE_BITS, climate_of, country_of, region_of

Address = TypeVar("Address", int, Ints)

_CLIMATE_SHIFT, _PLACE_SHIFT, _COUNTRY_SHIFT = 4, 8, 18
BELTS = 0xF
CLIMATE = 0xF << _CLIMATE_SHIFT
PLACE = 0x3FF << _PLACE_SHIFT
COUNTRY = 0x3FF << _COUNTRY_SHIFT


@cache
def address_of(region: int) -> int:
    country = region_of(country_of(region), None, None, None) >> CLIMATE_BITS
    belt = belt_bits([climate_of(region).belt])
    return country << _COUNTRY_SHIFT | region << _CLIMATE_SHIFT | belt


def place_in(address: Address) -> Address:
    return (address & PLACE) >> _PLACE_SHIFT


def country_in(address: Address) -> Address:
    """The number of the country's own place."""
    return address >> _COUNTRY_SHIFT


def climate_bits(climate: Climate) -> int:
    return climate << _CLIMATE_SHIFT


def belt_bits(belts: Iterable[Climate]) -> int:
    """To confine a scope to some belts, mask the bits of the others: they must then be zero."""
    return sum(1 << belt for belt in set(belts))
