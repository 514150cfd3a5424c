"""Turn bytes into a request. One bad tip costs no other, and a bad request keeps its id."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import (
    MAX_TIPS,
    MAX_VENUES,
    BadTip,
    Count,
    Id,
    ListedVenue,
    Request,
    Timeout,
    Tip,
    Topic,
    Unreadable,
)

MAX_REQUEST_BYTES = 4 << 20
MAX_NESTING = 32

Message = TypeVar("Message")
HasTips = TypeVar("HasTips", Request, ListedVenue)

_UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)  # bad UTF-8 is a ValueError
_ENVELOPE_TYPES = {"id": Id, "reply_to": Topic, "reply_partition": Count, "timeout_ms": Timeout}
_ENVELOPE_FIELD = re.compile(
    rb'"(id|reply_to|reply_partition|timeout_ms)"\s*+:\s*+("(?:[^"\\]|\\.){0,600}+"|[-+.\deE]++)'
)

_decode_request = msgspec.json.Decoder(Request).decode
_decode_fields = msgspec.json.Decoder(
    msgspec.defstruct("Fields", [(name, msgspec.Raw, None) for name in _ENVELOPE_TYPES])
).decode


class Envelope(NamedTuple):
    """What it takes to send any answer at all."""

    id: str | int | None = None
    reply_to: str | None = None
    reply_partition: int | None = None
    timeout_ms: float | None = None


def decode_request(payload: bytes | None) -> tuple[Request, Unreadable]:
    """The request with its sound tips and venues, and what is wrong with the others."""
    if not payload:
        raise InvalidInputError("invalid_request", "the request is empty")
    if len(payload) > MAX_REQUEST_BYTES:
        message = f"the request has {len(payload):,} bytes; the limit is {MAX_REQUEST_BYTES:,}"
        raise InvalidInputError("too_large", message)
    try:
        request = _decode_request(payload)
    except _UNREADABLE:
        _check_nesting(payload, side_by_side=0)
        return _decode_piece_by_piece(payload)
    venues = request.venues or []
    lists = list(filter(None, [request.tips, *(venue.tips for venue in venues)]))
    # However many venues, lists of tips and tips there are, at most one of each is open at a time.
    counts = len(venues), len(lists), sum(map(len, lists))
    _check_nesting(payload, side_by_side=sum(counts) - len(counts))
    return request, Unreadable({}, {})


def envelope_of(payload: bytes | None) -> Envelope:
    """Whichever of these fields are sound, even in JSON that is cut short or nested too deeply."""
    payload = payload or b""
    try:
        fields = msgspec.structs.asdict(_decode_fields(payload))
    except _UNREADABLE:
        head = payload[:MAX_REQUEST_BYTES]
        depths = _depths(head)
        matches = _ENVELOPE_FIELD.finditer(head)
        fields = {found[1].decode(): found[2] for found in matches if depths[found.start()] == 1}
    sound = {}
    for name, value in fields.items():
        if value is not None:
            with suppress(*_UNREADABLE):
                sound[name] = msgspec.json.decode(value, type=_ENVELOPE_TYPES[name])
    return Envelope(**sound)


def _decode_piece_by_piece(payload: bytes) -> tuple[Request, Unreadable]:
    """The standard parser reads on past NaN and broken text, which may spoil only one tip."""
    try:
        fields = json.loads(payload.decode("utf-8-sig", "surrogateescape"), strict=False)
    except ValueError as error:
        raise InvalidInputError("invalid_request", f"the request is not JSON: {error}") from None
    entries = _take_list(fields, "venues", MAX_VENUES)
    request, bad_tips = _with_sound_tips(fields, Request)
    unreadable = Unreadable({0: bad_tips} if bad_tips else {}, {})
    if request.venues is not None:
        for position, entry in enumerate(entries):
            try:
                venue, unreadable.tips[position] = _with_sound_tips(entry, ListedVenue)
            except InvalidInputError as error:
                venue, unreadable.venues[position] = ListedVenue(id=_id_of(entry)), error
            request.venues.append(venue)
    return request, unreadable


def _with_sound_tips(fields: object, kind: type[HasTips]) -> tuple[HasTips, list[BadTip]]:
    entries = _take_list(fields, "tips", MAX_TIPS)
    message, bad_tips = converted(fields, kind), []
    if message.tips is not None:
        for position, entry in enumerate(entries):
            try:
                message.tips.append(converted(entry, Tip))
            except InvalidInputError as error:
                bad_tips.append(BadTip(_id_of(entry), f"tip {position}: {error}"))
    return message, bad_tips


def _take_list(fields: object, name: str, limit: int) -> list[object]:
    """Empty one of an object's lists, and return its entries."""
    if not (isinstance(fields, dict) and isinstance(fields.get(name), list)):
        return []
    entries: list[object] = fields[name]
    if len(entries) > limit:
        message = f"the request has {len(entries):,} {name}; the limit is {limit:,}"
        raise InvalidInputError("too_large", message)
    fields[name] = []
    return entries


def converted(value: object, kind: type[Message]) -> Message:
    """Plain values as a message, or `InvalidInputError`."""
    try:
        message = msgspec.convert(value, kind)
        msgspec.json.encode(message)
    except UnicodeError:
        raise InvalidInputError("invalid_request", "a text is not valid Unicode") from None
    except msgspec.ValidationError as error:
        code = "too_large" if "`array` of length <=" in str(error) else "invalid_request"
        raise InvalidInputError(code, str(error)[:300]) from None
    return message


def _id_of(entry: Any) -> str | int | None:
    try:
        return converted({"id": entry["id"], "text": "-"}, Tip).id
    except (InvalidInputError, KeyError, TypeError):
        return None


def _check_nesting(payload: bytes, side_by_side: int) -> None:
    """Most requests have too few brackets, less those side by side, to need a closer look."""
    # For a rare byte, `replace` is several times as fast as `count`.
    brackets = len(payload) - len(payload.replace(b"[", b"").replace(b"{", b"")) - side_by_side
    if brackets > MAX_NESTING and _depths(payload).max() > MAX_NESTING:
        raise InvalidInputError("too_large", f"the JSON is nested over {MAX_NESTING} levels deep")


def _depths(payload: bytes) -> Ints:
    """How many brackets are open at each byte."""
    text = np.frombuffer(payload.replace(b"\\\\", b"__").replace(b'\\"', b"__"), np.uint8)
    in_string = np.logical_xor.accumulate(text == ord('"'))
    folded = text | 0x20  # [ and ] become { and }
    steps = (folded == ord("{")).view(np.int8) - (folded == ord("}")).view(np.int8)
    depths: Ints = np.cumsum(steps * ~in_string)
    return depths
