"""Records of the rejected topic."""

import re

import msgspec

from timely_tips.streams.decoders.formats.json import JSON_ERRORS
from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.privacy import looks_private
from timely_tips.streams.messages.shout import Rejected

_QUOTED_BYTES = 2000
_JSON_IN_TEXT = re.compile(rb'\{(?:\s|\\[nrt])*+\\+"')  # a brace, then an escaped quote


def rejected_record(
    reject: Reject, topic: str, partition: int, offset: int, value: bytes | None
) -> tuple[bytes, bytes]:
    """Keyed by where the record is, so that one delivered twice can be recognised."""
    quoted = None
    if value is not None and _is_whole_json(value) and not looks_private(value):
        quoted = value[:_QUOTED_BYTES].decode(errors="replace")
    rejected = Rejected(reject.reason, reject.message, topic, partition, offset, quoted)
    return f"{topic}/{partition}/{offset}".encode(), msgspec.json.encode(rejected)


def _is_whole_json(value: bytes) -> bool:
    """In any other record a privacy flag may be out of sight: binary, or in a part that was cut.

    That goes too for JSON inside a string, which may have been cut before it was wrapped.
    """
    try:
        msgspec.json.decode(value, type=msgspec.Raw)
    except JSON_ERRORS:
        return False
    return _JSON_IN_TEXT.search(value) is None
