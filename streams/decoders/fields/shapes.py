"""The one table of where each field may be. To teach the decoder a new shape, add its paths.

Paths are tried in order, for each record by itself, and the first that holds a value wins. Case,
spacing and nesting do not matter: `user.id` also finds `userId` and a column named `User ID`.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from timely_tips.streams.decoders.fields import values
from timely_tips.streams.messages.shout import Latitude, Longitude, OffsetMinutes, ShoutText

Kind = Literal["shout", "tip", "venue"]
Read = Callable[[Any], Any]


class Field(NamedTuple):
    paths: str  # separated by spaces
    read: Read | None = None  # None takes values as they are
    read_at: Mapping[str, Read] = {}  # for the paths whose values are read in another way
    clean: Any = None  # a type whose values `read` would not change, so that it need not be called


# Keys under which an export, a log shipper or a dump of a topic keeps the record itself, as an
# object or as JSON in a string. They are opened only if there is no text outside.
ENVELOPES = (
    *("payload", "data", "value", "message", "body", "record", "event", "doc", "source"),
    *("fulldocument", "node", "item", "checkin", "tip", "tweet", "status", "post", "shout"),
    "object",  # ActivityPub
    "properties",  # GeoJSON, as in Google Takeout
)

_TEXT = Field(
    "extended_tweet.full_text note_tweet.text full_text "  # Twitter cuts `text` short
    "text shout message body "
    "comment checkin_comment "  # Untappd
    "content "  # Mastodon
    "review_text_published review_text review_comment "  # Google Takeout
    "tweet tip",
    values.text,
    dict.fromkeys(("message", "body", "content", "tweet", "tip"), values.prose),
    ShoutText,
)
_TIME = Field(
    "created_at timestamp datetime published published_at time date",
    values.stamp,
    {"time": values.whole_stamp},
    Annotated[str, Meta(min_length=5)] | int | Annotated[float, Meta(ge=0)],
)
_LANGUAGE = Field("lang language", values.name, {"language": values.name_or_nothing})
_AUTHOR = Field(
    "user.id author.id created_by.id account.id user.uid user.id_str attributed_to",
    values.identifier,
    clean=str | int,
)


def _coordinate(names: str, index: int) -> str:
    """A venue's place beats the phone's, as it does in Swarm. GeoJSON puts longitude first."""
    holders = (
        *("venue.location.", "venue.", "", "location.", "geo.", "place.", "coordinates."),
        *("position.", "geocodes.main.", "geometry.location.", "location.geo_coordinates."),
    )
    points = ("coordinates", "geometry", "location", "geo.coordinates")
    return " ".join(
        [holder + name for holder in holders for name in names.split()]
        + [f"{point}.coordinates.{index}" for point in points]
        + [f"geo.coordinates.{1 - index}"]  # Twitter's older field has latitude first
    )


_PLACE = {
    "lat": Field(_coordinate("lat latitude", 1), values.latitude, clean=Latitude),
    "lon": Field(_coordinate("lon lng longitude long", 0), values.longitude, clean=Longitude),
    "country": Field(
        "venue.location.cc venue.location.country_code venue.country_code venue.cc "
        "country_code cc "
        "location.cc location.country_code place.country_code "
        "country venue.location.country venue.country location.country place.country",
        values.country,
    ),
    "timezone": Field("timezone tz venue.timezone location.timezone place.timezone", values.zone),
}
_PRIVATE = Field(
    "private is_private protected user.protected visibility privacy to",
    values.flag,
    {"visibility": values.visibility, "privacy": values.visibility, "to": values.audience},
)
# What a note and a shout have in common. Names that start with _ cannot be given to --field.
_WRITING = {
    "text": _TEXT,
    "created_at": _TIME,
    "lang": _LANGUAGE,
    "private": _PRIVATE,
    "_time_of_day": Field("time time_of_day", values.time_of_day),
    # Fields that mark a record as Foursquare's or Swarm's, whose zoneless `createdAt` is UTC.
    "_swarm": Field(
        "shout time_zone_offset agree_count disagree_count canonical_url venue.name venue.id"
    ),
}

FIELDS: dict[Kind, dict[str, Field]] = {
    "shout": {
        **_WRITING,
        **_PLACE,
        "id": Field("id"),
        "user_id": _AUTHOR,
        "offset_minutes": Field(
            "offset_minutes time_zone_offset utc_offset_minutes utc_offset tz_offset",
            values.minutes,
            dict.fromkeys(("utc_offset", "tz_offset"), values.any_offset),
            OffsetMinutes,
        ),
        # A review with stars and no words is no fault.
        "_rating": Field("five_star_rating_published star_rating rating_score"),
        "_companions": Field("with"),
        "_mentions": Field("entities"),
    },
    "tip": {
        **_WRITING,
        "id": Field("id tip_id review_id", values.identifier),
        "author_id": _AUTHOR,
        "venue_id": Field("venue.id business_id place.id fsq_id", values.identifier),
        "likes": Field(
            "likes likes.count like_count agree_count compliment_count favorite_count "
            "favourites_count upvotes",
            values.how_many,
        ),
    },
    "venue": {
        **_PLACE,
        "id": Field("venue.id business_id fsq_id fsq_place_id place.id id", values.identifier),
        "category": Field(
            "category categories venue.category venue.categories primary_type types amenity",
            values.names,
        ),
        "hours": Field("hours opening_hours", values.scalar),
    },
}
# The fields without which a row is none of its kind.
REQUIRED: dict[Kind, tuple[str, ...]] = {
    "shout": ("text", "created_at"),
    "tip": ("text",),
    "venue": ("id",),
}
