"""When the sun rises and sets, by the local clock."""

import re
from datetime import date, datetime, time
from functools import cache, lru_cache
from importlib.resources import files
from math import acos, cos, pi, radians, sin
from statistics import median
from typing import NamedTuple
from zoneinfo import ZoneInfo

from timely_tips.model.places.regions import place_in_region

_TILT = radians(23.44)
_HORIZON = radians(-0.83)  # refraction and the sun's radius
_COORDINATE = re.compile(r"([+-])(\d{2,3}?)(\d\d)(?:\d\d)?(?=[+-]|$)")


class Daylight(NamedTuple):
    """Hours after midnight. They are equal in the polar night, and 24 apart in the polar day."""

    sunrise: float = 6.5  # chosen: near the mean of inhabited places, for an unknown one
    sunset: float = 19.0


@lru_cache(maxsize=4096)
def daylight_on(day: date, region: int, lat: float | None, lon: float | None) -> Daylight:
    """At the coordinates, or else at the main city of the region's zone, or of its country's.

    Within some minutes of an almanac, outside the polar circles.

    >>> from timely_tips.model.places.regions import region_of
    >>> london = region_of(None, "Europe/London", None, None)
    >>> [round(hour, 1) for hour in daylight_on(date(2026, 6, 21), london, None, None)]
    [4.7, 21.4]
    """
    place = place_in_region(region)
    if lat is not None and lon is not None and "/" in place.name:
        return _daylight(day, _City(place.country, place.name, lat, lon))
    cities = [city for city in _cities() if city.zone == place.name]
    cities = cities or [city for city in _cities() if city.country == place.country]
    return Daylight(*map(median, zip(*(_daylight(day, city) for city in cities), strict=True)))


class _City(NamedTuple):
    country: str
    zone: str
    lat: float
    lon: float


def _daylight(day: date, city: _City) -> Daylight:
    """By the sunrise equation."""
    angle = 2 * pi * (day.timetuple().tm_yday - 81) / 365  # from the March equinox
    sundial_lead = (9.87 * sin(2 * angle) - 7.53 * cos(angle) - 1.5 * sin(angle)) / 60
    offset = ZoneInfo(city.zone).utcoffset(datetime.combine(day, time(12)))
    noon = (12 + (offset.total_seconds() if offset else 0) / 3600 - city.lon / 15) % 24
    noon -= sundial_lead
    declination, lat = _TILT * sin(angle), radians(city.lat)
    cosine = (sin(_HORIZON) - sin(lat) * sin(declination)) / (cos(lat) * cos(declination))
    half_day = acos(min(max(cosine, -1), 1)) * 12 / pi
    return Daylight(noon - half_day, noon + half_day)


@cache
def _cities() -> list[_City]:
    """The time zone database gives each zone's main city as ±DDMM[SS]±DDDMM[SS]."""
    cities = []
    for line in files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            country, position, zone, *_ = line.split("\t")
            lat, lon = (
                float(sign + "1") * (int(degrees) + int(minutes) / 60)
                for sign, degrees, minutes in _COORDINATE.findall(position)
            )
            cities.append(_City(country, zone, lat, lon))
    return cities
