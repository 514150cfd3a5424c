"""Work out when and where the user will be, from a request's `at` and its venue."""

from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from timely_tips.model.clock.local_time import local_time, zone_for
from timely_tips.model.clock.place import place_of
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.venue_kinds import venue_kind
from timely_tips.model.ranking.opening import Opening, opening_at
from timely_tips.model.ranking.request import Venue

_GIVE_A_ZONE = "give venue.timezone, or venue.lat and venue.lon, or set --timezone"
_NO_LOCAL_TIME = f"the local hour is unknown, so only seasons were judged: {_GIVE_A_ZONE}"
_HALF_A_PLACE = "the venue has only one of `lat` and `lon`, so its coordinates were not used"


class Occasion(NamedTuple):
    """A visit, with what the reply says about it."""

    visit: Visit
    is_open: bool | None
    valid_until: datetime  # in UTC; on the venue's own clock if nothing gives its zone
    warnings: list[str]


def occasion_at(
    at: str | float | None, now: float, venue: Venue, zone: tzinfo | None, menu_only: bool
) -> Occasion:
    """Raises `InvalidInputError` if the time, the place or the opening hours are unusable."""
    visit = visit_at(at, now, venue, zone, menu_only)
    own_zone = visit.moment.tzinfo or _zone_of(venue, visit.moment, zone)
    opening = Opening()
    if venue.hours:
        opening = opening_at(venue.hours, visit, _zone_of(venue, visit.moment, zone))

    if visit.hour_known or at is not None:
        until = visit.scores_hold_until
    else:  # the hour in UTC stands in for the local one, and tips age by it
        until = visit._replace(hour_known=True).scores_hold_until
    until = _in_utc(until, own_zone)
    if opening.lasts:
        until = min(until, _in_utc(visit.moment, own_zone) + opening.lasts)

    warnings = []
    if at is None and not visit.hour_known:
        warnings.append(_NO_LOCAL_TIME)
    if (venue.lat is None) != (venue.lon is None):
        warnings.append(_HALF_A_PLACE)
    return Occasion(visit, opening.is_open, until, warnings)


def visit_at(
    at: str | float | None, now: float, venue: Venue, zone: tzinfo | None, menu_only: bool = False
) -> Visit:
    """The visit at a request's `at`, or else at the Unix time `now`. `zone` is the default."""
    region, named_zone, zone_there = place_of(venue.country, venue.timezone, venue.lat, venue.lon)
    try:
        moment, hour_known = local_time(now if at is None else at, named_zone, zone_there, zone)
    except InvalidInputError as error:
        raise InvalidInputError(error.reason, f"`at`: {error}") from None
    if at is not None and not hour_known and moment.tzinfo:
        message = f"`at` is UTC and the venue has no zone: {_GIVE_A_ZONE}"
        raise InvalidInputError("no_timezone", message)
    lat, lon = venue.lat, venue.lon
    if lat is None or lon is None or lat == lon == 0:  # 0,0 is how exports say "nowhere"
        lat = lon = None
    return Visit(moment, hour_known, region, lat, lon, venue_kind(venue.category), menu_only)


def day_number(moment: datetime) -> float:
    """The ordinal of the local date, with its whole hours as the fraction.

    Minutes are left out so that tips age by the hour, and a reply holds until its `valid_until`.
    """
    return moment.toordinal() + moment.hour / 24


def _zone_of(venue: Venue, moment: datetime, default: tzinfo | None) -> tzinfo | None:
    """The zone of the venue itself, whatever offset the moment came with."""
    _, named_zone, zone_there = place_of(venue.country, venue.timezone, venue.lat, venue.lon)
    return zone_for(moment.replace(tzinfo=None), named_zone, zone_there, default)


def _in_utc(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.replace(tzinfo=zone).astimezone(UTC) if zone else moment
