"""Sort the category names of Foursquare, Yelp, Google and OpenStreetMap into a few kinds."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

# All that scores depend on; empty if the kind is unknown. Where people dine, "wings" is a dish.
Surroundings = Literal["", "dining", "outdoors", "indoors"]

_LONGEST_NAME = 4  # words, in categories.txt
_SEPARATORS = re.compile(r"[,;>/|]")


class VenueKind(StrEnum):
    """Of a venue's several kinds, the earliest here wins: a museum café is a café."""

    RESTAURANT = "restaurant"
    CAFE = "cafe"
    BAR = "bar"
    NIGHTLIFE = "nightlife"
    MARKET = "market"
    GROCERY = "grocery"
    MUSEUM = "museum"
    ZOO = "zoo"
    BEACH = "beach"
    PARK = "park"
    WORSHIP = "worship"
    ENTERTAINMENT = "entertainment"
    SPORT = "sport"
    SPA = "spa"
    HOTEL = "hotel"
    LANDMARK = "landmark"
    TRANSIT = "transit"
    SHOP = "shop"
    SERVICE = "service"

    @property
    def surroundings(self) -> Surroundings:
        if self in ("restaurant", "cafe", "bar", "nightlife", "market"):
            return "dining"
        return "outdoors" if self in ("park", "beach", "landmark", "zoo", "sport") else "indoors"


_ORDER = {kind: rank for rank, kind in enumerate(VenueKind)}


def venue_kind(category: str | Sequence[str] | None) -> VenueKind | None:
    """The kind that a category name or a list of them points to; None if no name is known.

    >>> venue_kind("Art Museum").value, venue_kind(["tourism=zoo", "point_of_interest"]).value
    ('museum', 'zoo')
    >>> venue_kind("Dining and Drinking > Bar > Beer Garden").value
    'bar'
    """
    names = [category] if isinstance(category, str) else category or ()
    return min(filter(None, map(_kind_of, names)), key=_ORDER.__getitem__, default=None)


@lru_cache(maxsize=4096)
def _kind_of(category: str) -> VenueKind | None:
    if ">" in category:  # a path, whose last known step is the most exact
        return next(filter(None, map(_kind_of, reversed(category.split(">")))), None)
    key, _, value = category.rpartition("=")
    kinds = filter(None, map(_kind_of_name, _SEPARATORS.split(value)))
    return min(kinds, key=_ORDER.__getitem__, default=None) or _kind_of_name(key)


def _kind_of_name(name: str) -> VenueKind | None:
    """The last known words decide, as English names end in their head: a "Zoo Shop" is a shop."""
    words = _words(name)
    for end in range(len(words), 0, -1):
        for start in range(max(end - _LONGEST_NAME, 0), end):
            if kind := _kinds().get(words[start:end]):
                return kind
    return None


def _words(name: str) -> tuple[str, ...]:
    """In lower case and without plural endings, so that "Bakeries" meets "bakery"."""
    words = re.findall(r"[^\W_]+", name.lower().replace("&", " and ").replace("'", ""))
    return tuple(re.sub(r"(?<=..)(?:ies|ie|y|es|e|s)$", "", word).rstrip("s") for word in words)


@cache
def _kinds() -> dict[tuple[str, ...], VenueKind]:
    text = files(__package__).joinpath("categories.txt").read_text("utf-8")
    return {
        _words(name): VenueKind(kind)
        for kind, names in re.findall(r"^\[(\w+)\]\n([^[]+)", text, re.MULTILINE)
        for name in names.split(",")
    }
