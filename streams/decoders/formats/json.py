"""JSON, plain or with a JSON Schema."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.decoders.formats.registry import Registry, Schema

Row = dict[str, Any]
Reader = Callable[[bytes], Row]

JSON_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)

WRAPPER_START = b'{"schema":'
_WRAPPER_MIDDLE = b',"payload":'

read_json: Reader = msgspec.json.Decoder(Row).decode


def read_wrapped(record: bytes) -> Row:
    """`read_json`, for Kafka Connect's records: each repeats a schema many times its row's size.

    >>> read_wrapped(b'{"schema":{"type":"struct"},"payload":{"text":"pie"}}')
    {'schema': {'type': 'struct'}, 'payload': {'text': 'pie'}}
    """
    if (middle := record.rfind(_WRAPPER_MIDDLE)) > len(WRAPPER_START):
        with suppress(*JSON_ERRORS):  # if both halves are whole, the cut was between two fields
            return _first_half(record[:middle]) | read_json(b"{" + record[middle + 1 :])
    return read_json(record)


@lru_cache(maxsize=16)
def _first_half(start: bytes) -> Row:
    if not (row := read_json(start + b"}")):
        raise msgspec.DecodeError("a comma comes before the first field")
    return row


def reader(registry: Registry, schema_id: int, schema: Schema) -> Reader:
    """JSON names its own fields, and the producer has checked it against the schema."""
    return read_json


def json_fault(error: Exception) -> InvalidInputError:
    if isinstance(error, RecursionError):
        return InvalidInputError("too_large", "the JSON is nested too deeply")
    is_json = isinstance(error, msgspec.ValidationError)
    return InvalidInputError("invalid_shout" if is_json else "invalid_json", str(error))


def embedded(value: object) -> object:
    """The object or list that a text holds as JSON. Any other value is given back as it is."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return msgspec.json.decode(value)
        except JSON_ERRORS:
            pass
    return value
