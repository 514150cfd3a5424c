"""Time zones, from the `tzdata` package alone, so that every machine counts alike."""

import re
from collections import defaultdict
from datetime import timedelta, timezone, tzinfo
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from timely_tips.model.errors import InvalidInputError

MAX_OFFSET_MINUTES = 18 * 60  # as in Java and ISO 8601 libraries

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+−-])(\d\d?)(?::?([0-5]\d))?", re.IGNORECASE)
_OTHER_COUNTRY_NAMES = {
    **dict.fromkeys(("united kingdom", "england", "scotland", "wales", "northern ireland"), "GB"),
    **dict.fromkeys(("usa", "united states of america"), "US"),
    "south korea": "KR",
    "czechia": "CZ",
    "the netherlands": "NL",
}


class _PackagedZone(ZoneInfo):
    def __reduce__(self) -> tuple[Any, ...]:
        """A zone that was read from a file cannot otherwise be sent to another process."""
        return zone_named, (self.key,)


@lru_cache(maxsize=1024)
def zone_named(name: str) -> tzinfo:
    """An IANA zone in any letter case, or a fixed offset.

    >>> str(zone_named("asia/tokyo")), str(zone_named("-0500")), str(zone_named("UTC+5:30"))
    ('Asia/Tokyo', 'UTC-05:00', 'UTC+05:30')
    """
    minutes = offset_minutes(name)
    if minutes is not None:
        return fixed_zone(minutes)
    if key := _keys().get(name.strip().lower().replace(" ", "_")):
        with files("tzdata").joinpath("zoneinfo", *key.split("/")).open("rb") as file:
            return _PackagedZone.from_file(file, key)
    message = f"{name[:60]!r} is not an IANA time zone such as America/New_York"
    raise InvalidInputError("invalid_timezone", message)


def offset_minutes(text: str) -> int | None:
    """The minutes east of UTC that a text such as `+09:00`, `-0500` or `UTC+2` states."""
    offset = _OFFSET.fullmatch(text.strip())
    if offset is None:
        return None
    minutes = int(offset[2]) * 60 + int(offset[3] or 0)
    return None if minutes > MAX_OFFSET_MINUTES else minutes if offset[1] == "+" else -minutes


@cache
def fixed_zone(minutes: int) -> tzinfo:
    """Never `datetime.UTC` itself, which stands for "local time unknown"."""
    offset = timedelta(minutes=minutes)
    return timezone(offset) if minutes else timezone(offset, "UTC+00:00")


@cache
def zones_of_country(code: str | None) -> tuple[tzinfo, ...]:
    """Every zone of the country with this ISO 3166 code."""
    return tuple(map(zone_named, _keys_by_country().get(code, ()))) if code else ()


def country_named(name: str) -> str | None:
    """The ISO 3166 code of a country's English name."""
    return _codes_by_name().get(name.strip().lower())


@cache
def _keys() -> dict[str, str]:
    return {key.lower(): key for key in files("tzdata").joinpath("zones").read_text().split()}


@cache
def _keys_by_country() -> dict[str, list[str]]:
    keys = defaultdict(list)
    for country, _coordinates, key, *_comment in _table("zone.tab"):
        keys[country].append(key)
    return keys


@cache
def _codes_by_name() -> dict[str, str]:
    return {name.lower(): code for code, name in _table("iso3166.tab")} | _OTHER_COUNTRY_NAMES


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
