"""Where a shout is counted: one slot for its hour of the week, and one for its week of the year.

Only this module knows the layout. A cell is `slot << 29 | count`. From a slot's high bits down:

    hour slot        001  country (10)  year (7)  hour (8)  fold (6)
    week slot        1    region (14)   year (7)  week (6)  fold (6)

Rows counted in format 1 keep their cells, which sort before these and had 16 folds:

    hour slot                                     hour (8)  fold (4)
    week slot             year (7)  region (14)   week (6)  fold (4)

A fold is a hash of who wrote a shout, so counts are split by voice without storing any.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.clock.local_time import FIRST_YEAR
from timely_tips.model.compiling import inlined
from timely_tips.model.places.regions import CLIMATE_BITS, places, region_of

FOLDS = 64  # chosen: ten accounts then hold under a sixth of them
FORMAT_1_AUTHOR_FOLDS = 8  # as many again held anonymous texts
# Flipping these bits in turn takes a slot of format 1 through all its folds, the likeliest first:
# an author's, then the anonymous one with the same hash.
FORMAT_1_FOLD_FLIPS = (0, 8, 1, 8, 2, 8, 1, 8, 4, 8, 1, 8, 2, 8, 1, 8)
REGIONS = 1 << 14
YEARS = 1 << 7
# A time zone can carry the first plausible instant back over New Year, and 0 means no year.
YEAR_ZERO = FIRST_YEAR - 2

SLOT_SHIFT = 29
COUNT_MASK = (1 << SLOT_SHIFT) - 1
NO_SLOT = -1

_FORMAT_1_WEEK, _HOUR, _WEEK = 1 << 24, 1 << 31, 1 << 33  # the first slot of each kind


class SlotParts(NamedTuple):
    """What slots of one kind say, as columns."""

    region: Ints  # of an hour slot only the country is kept, and in format 1 nothing
    year: Ints  # since `YEAR_ZERO`; 0 for an hour slot of format 1
    bucket: Ints  # the hour of the week, or the week of the year
    fold: Ints
    is_format_1: Bools


def hour_slots(years: Ints, regions: Ints, hours: Ints, folds: Ints) -> Ints:
    countries: Ints = country_regions()[regions >> CLIMATE_BITS] >> CLIMATE_BITS
    return _HOUR | countries << 21 | (years - YEAR_ZERO) << 14 | hours << 6 | folds


def week_slots(years: Ints, regions: Ints, weeks: Ints, folds: Ints) -> Ints:
    return _WEEK | regions << 19 | (years - YEAR_ZERO) << 12 | weeks << 6 | folds


def hour_parts(slots: Ints) -> SlotParts:
    """
    >>> one = np.array([1])
    >>> parts = hour_parts(hour_slots(2026 * one, 0 * one, 60 * one, 5 * one))
    >>> (parts.year + YEAR_ZERO).item(), parts.bucket.item(), parts.fold.item()
    (2026, 60, 5)
    """
    regions = country_regions()[slots >> 21 & 0x3FF]
    parts = SlotParts(regions, slots >> 14 & 0x7F, slots >> 6 & 0xFF, slots & 0x3F, slots < _HOUR)
    old = np.flatnonzero(parts.is_format_1)
    parts.bucket[old], parts.fold[old] = slots[old] >> 4, slots[old] & 0xF
    return parts


def week_parts(slots: Ints) -> SlotParts:
    regions = slots >> 19 & 0x3FFF
    parts = SlotParts(regions, slots >> 12 & 0x7F, slots >> 6 & 0x3F, slots & 0x3F, slots < _HOUR)
    old = np.flatnonzero(parts.is_format_1)
    parts.year[old], parts.region[old] = slots[old] >> 24, slots[old] >> 10 & 0x3FFF
    parts.bucket[old], parts.fold[old] = slots[old] >> 4 & 0x3F, slots[old] & 0xF
    return parts


def is_format_1(slots: Ints) -> Bools:
    return slots < _HOUR


def format_1_slots(slots: Ints) -> Ints:
    """Where format 1 counted the shouts of these slots, if they had an author."""
    hours, weeks = hour_parts(slots), week_parts(slots)
    old_weeks = weeks.year << 24 | weeks.region << 10 | weeks.bucket << 4
    old = np.where(slots >= _WEEK, old_weeks, hours.bucket << 4)
    return np.where(is_format_1(slots), slots, old | hours.fold % FORMAT_1_AUTHOR_FOLDS)


@inlined
def is_week_slot(slot: int) -> bool:
    """Every shout has one such slot, so their counts add up to a phrase's mentions."""
    return (slot >= _WEEK) | (slot >= _FORMAT_1_WEEK) & (slot < _HOUR)


@inlined
def is_format_1_slot(slot: int) -> bool:
    return slot < _HOUR


@inlined
def bucket_in(slot: int) -> int:
    """A slot's hour or week, for compiled loops."""
    bucket = slot >> 4 if slot < _HOUR else slot >> 6
    return bucket & (0x3F if is_week_slot(slot) else 0xFF)


@inlined
def fold_in(slot: int) -> int:
    return slot & (0xF if slot < _HOUR else 0x3F)


@inlined
def year_in(slot: int) -> int:
    if slot < _HOUR:
        return slot >> 24
    return slot >> (12 if slot >= _WEEK else 14) & 0x7F


@inlined
def region_in(slot: int, countries: Ints) -> int:
    """`countries` are the `country_regions`."""
    if slot < _HOUR:
        return slot >> 10 & 0x3FFF if slot >= _FORMAT_1_WEEK else 0
    return slot >> 19 & 0x3FFF if slot >= _WEEK else int(countries[slot >> 21 & 0x3FF])


@cache
def country_regions() -> Ints:
    """By the number of a place: the region of its country alone."""
    regions = np.zeros(REGIONS >> CLIMATE_BITS, np.int64)
    regions[: len(places())] = [region_of(place.country, None, None, None) for place in places()]
    return regions
