"""What a shout's or a venue's place says about its clock and its seasons."""

from datetime import tzinfo
from functools import lru_cache

from timely_tips.model.clock.local_time import zone_named
from timely_tips.model.places.regions import region_of, zone_at


@lru_cache(maxsize=1 << 16)
def place_of(
    country: str | None, zone: str | None, lat: float | None, lon: float | None
) -> tuple[int, tzinfo | None, tzinfo | None]:
    """The region, the named zone, and the zone at the coordinates."""
    zone_there = None
    if lat is None or lon is None or lat == lon == 0:  # 0,0 is how exports say "nowhere"
        lat = lon = None
    else:
        zone_there = zone_at(lat, lon)
    return (
        region_of(country, zone, lat, lon),
        zone_named(zone) if zone else None,
        zone_named(zone_there) if zone_there else None,
    )
