"""The records of the tips and venues topics: the id as the key, and JSON or a tombstone."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import MAX_ID_CHARACTERS, StoredTip, Venue
from timely_tips.state.formats import Record

StoredKind = Literal["tips", "venues"]
TIPS: StoredKind = "tips"
VENUES: StoredKind = "venues"
KINDS = (TIPS, VENUES)

_TYPES: dict[StoredKind, type[StoredTip | Venue]] = {TIPS: StoredTip, VENUES: Venue}
_DECODERS = {kind: msgspec.json.Decoder(form).decode for kind, form in _TYPES.items()}
_UNREADABLE = (msgspec.DecodeError, ValueError, RecursionError)  # bad UTF-8 is a ValueError
_MAX_KEY_BYTES = 4 * MAX_ID_CHARACTERS


def stored_record(kind: StoredKind, fields: Mapping[str, Any]) -> Record:
    """The record that stores a tip or a venue. Raises `InvalidInputError` if it is unsound.

    >>> stored_record(TIPS, {"id": 7, "venue_id": "v1", "text": "Try the pie", "colour": "red"})
    (b'7', b'{"id":7,"text":"Try the pie","venue_id":"v1"}')
    """
    try:
        item = msgspec.convert(fields, _TYPES[kind])
        if item.id in (None, ""):
            raise ValueError("it has no `id`")
        return str(item.id).encode(), msgspec.json.encode(item)
    except _UNREADABLE as error:
        raise _invalid(kind, error) from None


def decode_stored(kind: StoredKind, key: bytes, value: bytes) -> StoredTip | Venue:
    """The `id` may be left out of the value, since the key has it."""
    try:
        if not 0 < len(key) <= _MAX_KEY_BYTES:
            raise ValueError("the record's key must be its id")
        try:
            item = _DECODERS[kind](value)
        except msgspec.ValidationError:
            item = None
        if item is None or item.id is None:
            fields = msgspec.json.decode(value, type=dict[str, Any])
            if fields.get("id") is None:
                fields["id"] = key.decode()
            item = msgspec.convert(fields, _TYPES[kind])
        if str(item.id).encode() != key:
            raise ValueError("the record's key must be its id, as plain text")
    except _UNREADABLE as error:
        raise _invalid(kind, error) from None
    return item


def _invalid(kind: StoredKind, error: Exception) -> InvalidInputError:
    return InvalidInputError("invalid_tip" if kind == TIPS else "invalid_venue", str(error)[:300])
