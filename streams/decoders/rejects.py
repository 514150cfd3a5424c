"""Records of the rejected topic."""

import msgspec

from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.privacy import looks_private
from timely_tips.streams.messages.shout import Rejected

_QUOTED_BYTES = 2000


def rejected_record(
    reject: Reject, topic: str, partition: int, offset: int, value: bytes | None
) -> tuple[bytes, bytes]:
    """Keyed by where the record is, so that one delivered twice can be recognised.

    A binary record is never quoted, because a privacy flag in it cannot be seen.
    """
    quoted = None
    if value is not None and b"\0" not in value and not looks_private(value):
        quoted = value[:_QUOTED_BYTES].decode(errors="replace")
    rejected = Rejected(reject.reason, reject.message, topic, partition, offset, quoted)
    return f"{topic}/{partition}/{offset}".encode(), msgspec.json.encode(rejected)
