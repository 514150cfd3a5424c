"""The messages of the shouts topic and the rejected topic."""

from typing import Annotated

import msgspec
from msgspec import Meta

MAX_SHOUT_BYTES = 256 * 1024
MAX_SHOUT_CHARACTERS = 10_000

Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Name = Annotated[str, Meta(max_length=64)]


class Shout(msgspec.Struct, gc=False):
    """What someone wrote on checking in. Unknown fields, and `id`, are ignored."""

    text: Annotated[str, Meta(max_length=MAX_SHOUT_CHARACTERS)]
    created_at: Annotated[str | float, Meta(description="ISO 8601, or Unix seconds or ms")]
    lang: Name | None = None
    timezone: Name | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    country: Name | None = None
    user_id: str | int | None = None


class Rejected(msgspec.Struct):
    """A record that could not be counted, and where it is."""

    reason: str
    message: str
    topic: str
    partition: int
    offset: int
    value: Annotated[str | None, Meta(description="The start of the record, as text")]
