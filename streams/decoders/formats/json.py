"""JSON, plain or with a JSON Schema."""

from collections.abc import Callable
from typing import Any

import msgspec

from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.decoders.formats.registry import Registry, Schema

Row = dict[str, Any]
Reader = Callable[[bytes], Row]

JSON_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)

read_json: Reader = msgspec.json.Decoder(Row).decode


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
