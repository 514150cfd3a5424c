"""Put a default zone into the records that need it, since a worker cannot know of it."""

from datetime import tzinfo

import msgspec

from timely_tips.model.clock.local_time import instant, local_time


def with_local_time(value: bytes, zone: tzinfo) -> bytes:
    """A sound shout or check-in that has no local hour, with its UTC time moved to `zone`."""
    fields = msgspec.json.decode(value, type=dict[str, msgspec.Raw])
    name = "created_at" if "text" in fields else "createdAt"
    moment, has_hour = local_time(msgspec.json.decode(fields[name]))
    if moment.tzinfo is None and not has_hour:
        return value  # a bare date
    return msgspec.json.encode({**fields, name: instant(moment).astimezone(zone).isoformat()})
