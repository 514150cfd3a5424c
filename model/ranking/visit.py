"""When and where the user will be at the venue."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from timely_tips.model.clock.buckets import hour_of_week, week_of_year
from timely_tips.model.clock.local_time import local_time
from timely_tips.model.clock.place import place_of
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.places.regions import country_of
from timely_tips.model.ranking.request import Venue

_GIVE_A_ZONE = "give venue.timezone, or venue.lat and venue.lon, or set --timezone"
NO_LOCAL_TIME = f"the local hour is unknown, so only seasons were judged: {_GIVE_A_ZONE}"


class Visit(NamedTuple):
    day: float  # see `day_number`
    hour: int | None  # of the week; None if only the date is known
    week: int
    region: int
    country: str | None
    zone: tzinfo | None


def visit_at(at: str | float | None, now: float, venue: Venue, zone: tzinfo | None) -> Visit:
    """The visit at a request's `at`, or else at the Unix time `now`. `zone` is the default."""
    region, named_zone, zone_there = place_of(venue.country, venue.timezone, venue.lat, venue.lon)
    try:
        moment, hour_known = local_time(now if at is None else at, named_zone, zone_there, zone)
    except InvalidInputError as error:
        raise InvalidInputError(error.reason, f"`at`: {error}") from None
    if at is not None and not hour_known and moment.tzinfo:
        message = f"`at` is UTC and the venue has no zone: add an offset, {_GIVE_A_ZONE}"
        raise InvalidInputError("no_timezone", message)
    hour = hour_of_week(moment) if hour_known else None
    week = week_of_year(moment)
    return Visit(day_number(moment), hour, week, region, country_of(region), moment.tzinfo)


def day_number(moment: datetime) -> float:
    """The ordinal of the local date, with the time of day as its fraction."""
    return moment.toordinal() + (moment.hour + moment.minute / 60) / 24
