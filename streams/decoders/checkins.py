"""Foursquare and Swarm check-ins, which are accepted as they are."""

import re
from datetime import timedelta, timezone, tzinfo
from typing import Annotated

import msgspec

from timely_tips.model.clock.local_time import local_time
from timely_tips.streams.messages.shout import Latitude, Longitude, Name, Shout

# Swarm ends a shout with the names of companions: "Brunch! with Ana, Li and 2 others".
_COMPANIONS = re.compile(r"(?:^|\s)with (?![a-z])[^\n]*$")


class Location(msgspec.Struct):
    lat: Latitude | None = None
    lng: Longitude | None = None
    cc: Name | None = None


class CheckInVenue(msgspec.Struct):
    location: Location | None = None


class Person(msgspec.Struct, rename="camel"):
    id: str | int | None = None
    first_name: str | None = None
    last_name: str | None = None


class Entity(msgspec.Struct):
    type: str = ""
    indices: tuple[int, int] = (0, 0)  # in UTF-16 units


class CheckIn(Location, rename="camel"):
    created_at: str | float | None = None
    time_zone_offset: Annotated[int, msgspec.Meta(ge=-18 * 60, le=18 * 60)] | None = None
    shout: Annotated[str, msgspec.Meta(max_length=2000)] | None = None
    private: bool | None = None
    visibility: str | None = None
    venue: CheckInVenue | None = None
    user: Person | None = None
    created_by: Person | None = None
    companions: list[Person] | None = msgspec.field(default=None, name="with")
    entities: list[Entity] | None = None
    lang: Name | None = None
    text: object = (
        msgspec.UNSET
    )  # a record with this field is a faulty shout, not a silent check-in


def reason_to_skip(check_in: CheckIn) -> str | None:
    if check_in.private or check_in.visibility == "private":
        return "private"
    return None if check_in.shout and check_in.shout.strip() else "no_shout"


def as_shout(check_in: CheckIn, created_at: str | float) -> tuple[Shout, tzinfo | None]:
    """The check-in as a shout, and the zone of its stated offset."""
    location = check_in.venue and check_in.venue.location
    place = location if location and location.lat is not None else check_in
    author = check_in.user or check_in.created_by
    offset = check_in.time_zone_offset
    shout = Shout(
        text=_without_names(check_in),
        created_at=_stamp(created_at),
        lang=check_in.lang,
        lat=place.lat,
        lon=place.lng,
        country=(location or check_in).cc,
        user_id=author.id if author else None,
    )
    return shout, None if offset is None else timezone(timedelta(minutes=offset))


def _stamp(created_at: str | float) -> str | float:
    """Swarm's zoneless times are UTC."""
    if isinstance(created_at, str):
        moment, has_hour = local_time(created_at)
        if has_hour and moment.tzinfo is None:
            return moment.isoformat() + "Z"
    return created_at


def _without_names(check_in: CheckIn) -> str:
    units = bytearray((check_in.shout or "").encode("utf-16-le"))
    for entity in check_in.entities or ():
        if entity.type == "user":
            span = slice(2 * entity.indices[0], 2 * entity.indices[1])
            units[span] = b",\0" * (len(units[span]) // 2)
    text = _COMPANIONS.sub("", units.decode("utf-16-le", errors="replace"))
    for person in (check_in.companions or ())[:100]:
        for name in filter(None, (person.first_name, person.last_name)):
            text = re.sub(rf"\b{re.escape(name[:100])}\b", ",", text)
    return text
