import hashlib
import math
from zoneinfo import available_timezones

import pytest

from timely_tips.model.counting.slots import REGIONS
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import (
    climate_of,
    country_of,
    place_in_region,
    places,
    region_of,
    zone_at,
)


@pytest.mark.parametrize(
    ("clues", "name"),
    [
        (("us", None, None, None), "US (north)"),
        ((" uk ", None, None, None), "GB (north mild)"),
        ((None, "US/Eastern", None, None), "America/New_York (north warm)"),
        ((None, "Asia/Calcutta", None, None), "Asia/Kolkata (tropical)"),
        ((None, "Iceland", None, None), "Atlantic/Reykjavik (north mild)"),
        ((None, None, 32.75, -97.08), "America/Chicago (north warm)"),
        ((None, None, 25.77, -80.2), "America/New_York (tropical)"),
        ((None, None, 4.71, -74.07), "America/Bogota (tropical)"),
        (("XX", "UTC", -33.87, 151.21), "Australia/Sydney (south warm)"),
        (("IE", "Europe/London", None, None), "IE (north mild)"),
        ((None, "America/New_York", 48.86, 2.35), "Europe/Paris (north mild)"),
        ((None, "Europe/Oslo", 30.0, -40.0), "Europe/Oslo (north cold)"),
        (("Europe/Oslo", "NO", None, None), "unknown"),
        (("", "Etc/GMT+3", 40.7, None), "unknown"),
        ((None, None, math.nan, 0.0), "unknown"),
        ((None, None, 91.0, 200.0), "unknown"),
    ],
)
def test_any_mix_of_clues_names_a_region(clues, name):
    region = region_of(*clues)
    climate = climate_of(region)
    suffix = f" ({climate.name.lower().replace('_', ' ')})" if climate else ""
    assert place_in_region(region).name + suffix == name


def test_the_unknown_region_is_zero_and_has_no_country():
    assert region_of(None, None, None, None) == 0
    assert country_of(0) is None


@pytest.mark.parametrize(("lat", "lon"), [(90, 180), (-90, -180), (-90, 180), (0, 180)])
def test_the_edges_of_the_map_are_on_it(lat, lon):
    assert climate_of(region_of("NZ", None, lat, lon)).belt != Climate.UNKNOWN


def test_zone_at_takes_latitude_first():
    assert zone_at(40.73, -73.99) == "America/New_York"
    assert zone_at(139.69, 35.69) is None


def test_every_zone_of_a_city_has_a_country():
    continents = ("Africa/", "America/", "Asia/", "Australia/", "Europe/", "Pacific/")
    zones = [zone for zone in available_timezones() if zone.startswith(continents)]
    assert [zone for zone in zones if not country_of(region_of(None, zone, None, None))] == []


def test_stored_numbers_never_change():
    names = " ".join(place.name for place in places()[:666])
    assert hashlib.sha256(names.encode()).hexdigest()[:16] == "4d9c8c131792619f"
    assert len(places()) * 16 - 1 < REGIONS
