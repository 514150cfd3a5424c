"""What a shout's or a venue's place says about its clock and its seasons."""

from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple

from timely_tips.model.clock.zones import country_named, zone_named, zones_of_country
from timely_tips.model.places.regions import country_code, region_of, zone_at


class Whereabouts(NamedTuple):
    region: int
    zone: tzinfo | None  # the stated one
    zones_at_place: tuple[tzinfo, ...]  # the one at the coordinates, or else all of the country's


@lru_cache(maxsize=1 << 16)
def place_of(
    country: str | None, zone: str | None, lat: float | None, lon: float | None
) -> Whereabouts:
    country = country and (country_code(country) or country_named(country))
    zone_there = None
    if lat is None or lon is None or lat == lon == 0:  # 0,0 is how exports say "nowhere"
        lat = lon = None
    else:
        zone_there = zone_at(lat, lon)
    return Whereabouts(
        region_of(country, zone, lat, lon),
        zone_named(zone) if zone else None,
        (zone_named(zone_there),) if zone_there else zones_of_country(country),
    )
