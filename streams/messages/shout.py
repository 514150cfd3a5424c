"""The messages of the shouts topic and the rejected topic."""

from typing import Annotated

import msgspec
from msgspec import Meta

from timely_tips.model.clock.zones import MAX_OFFSET_MINUTES

MAX_SHOUT_BYTES = 256 * 1024
MAX_SHOUT_CHARACTERS = 10_000
MAX_NAME_CHARACTERS = 64

ShoutText = Annotated[str, Meta(max_length=MAX_SHOUT_CHARACTERS)]
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Name = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]
OffsetMinutes = Annotated[int, Meta(ge=-MAX_OFFSET_MINUTES, le=MAX_OFFSET_MINUTES)]


class Shout(msgspec.Struct, gc=False, omit_defaults=True):
    """What someone wrote on checking in. Unknown fields, and `id`, are ignored."""

    text: ShoutText
    created_at: Annotated[
        str | float, Meta(description="ISO 8601, or Unix time in s, ms, µs or ns")
    ]
    lang: Name | None = None
    timezone: Name | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    country: Name | None = None
    user_id: str | int | None = None
    offset_minutes: OffsetMinutes | None = None
    private: Annotated[bool | None, Meta(description="If true, it is skipped")] = None
    plain: Annotated[
        bool | None, Meta(description="If true, it is read by these names, whatever --field says")
    ] = None


class Rejected(msgspec.Struct):
    """A record that could not be counted, and where it is."""

    reason: str
    message: str
    topic: str
    partition: int
    offset: int
    value: Annotated[str | None, Meta(description="The start of the record, as text")]
