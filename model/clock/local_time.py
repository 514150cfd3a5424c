"""Find the wall-clock time at which something happened."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, tzinfo

from timely_tips.model.clock.stamps import FIRST_YEAR, LAST_YEAR, Stamp, read_stamp
from timely_tips.model.clock.zones import zone_named

__all__ = ["FIRST_YEAR", "LAST_YEAR", "instant", "local_time", "zone_for", "zone_named"]


def local_time(
    stamp: Stamp,
    zone: tzinfo | None = None,
    zones_at_place: Sequence[tzinfo] = (),
    default_zone: tzinfo | None = None,
) -> tuple[datetime, bool]:
    """Read a stamp as local time, and say whether its hour can be trusted.

    The hour is unknown for a bare date (whose result has no `tzinfo`), and for UTC that no zone
    applies to. `zone_for` says which zone applies.

    >>> local_time("2026-03-06T13:12:00+00:00", zone_named("America/New_York"))[0].hour
    8
    """
    moment, has_time = read_stamp(stamp)
    if moment.tzinfo is None:
        return moment, has_time
    local_zone = zone_for(moment, zone, zones_at_place, default_zone)
    return (moment.astimezone(local_zone), True) if local_zone else (moment, False)


def zone_for(
    moment: datetime,
    zone: tzinfo | None,
    zones_at_place: Sequence[tzinfo],
    default_zone: tzinfo | None,
) -> tzinfo | None:
    """A stated `zone` beats the moment's own, which beats the place, which beats the default.

    UTC tells nothing of where a person is, so it is no zone of the moment's own. A place with
    several zones, such as a country, settles the matter only while they all show the same time.
    """
    if zone:
        return zone
    if moment.tzinfo and moment.tzinfo is not UTC:
        return moment.tzinfo
    if len(zones_at_place) > 1:
        offsets = (instant(moment).astimezone(each).utcoffset() for each in zones_at_place)
        first = next(offsets)
        if any(offset != first for offset in offsets):
            return default_zone
    return zones_at_place[0] if zones_at_place else default_zone


def instant(moment: date) -> datetime:
    """A moment that can be compared with any other. One with no zone is read as UTC."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
