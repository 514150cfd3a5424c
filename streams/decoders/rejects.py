"""Records of the rejected topic."""

import msgspec

from timely_tips.streams.decoders.checks import Reject
from timely_tips.streams.messages.shout import Rejected

_QUOTED_BYTES = 2000


def rejected_record(
    reject: Reject, topic: str, partition: int, offset: int, value: bytes | None
) -> tuple[bytes, bytes]:
    """Keyed by where the record is, so that one delivered twice can be recognised."""
    quoted = None if value is None else value[:_QUOTED_BYTES].decode(errors="replace")
    rejected = Rejected(reject.reason, reject.message, topic, partition, offset, quoted)
    return f"{topic}/{partition}/{offset}".encode(), msgspec.json.encode(rejected)
