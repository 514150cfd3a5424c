"""Protobuf. The registry gives compiled descriptors, so no `protoc` is needed."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from timely_tips.streams.decoders.formats.json import Reader, Row
from timely_tips.streams.decoders.formats.registry import Registry, Schema

Convert = Callable[[Any], Any]

_FIRST_MESSAGE = b"\0"
_PLAIN_SECONDS = (10**9, 10**10)  # 2001 to 2286
_COMPILED = "?format=serialized"
# A registry leaves these out of a schema's references. The value is the module that has them.
_BUILT_IN = {
    f"google/protobuf/{name}.proto": f"google.protobuf.{name}_pb2"
    for name in ("any", "descriptor", "duration", "empty", "field_mask", "struct", "timestamp")
} | {"google/protobuf/wrappers.proto": "google.protobuf.wrappers_pb2"}
# Connect's converter imports this, and does not register it. No field depends on it.
_OPTIONS_ONLY = "confluent/meta.proto"


def reader(registry: Registry, schema_id: int, schema: Schema) -> Reader:
    compiled = registry.schema(schema_id, _COMPILED)
    pool = DescriptorPool()
    for module in _BUILT_IN.values():
        pool.AddSerializedFile(import_module(module).DESCRIPTOR.serialized_pb)
    for name, imported in registry.imports(compiled, _COMPILED).items():
        if name not in _BUILT_IN:
            pool.Add(_file(name, imported))
    main = _file(f"schema-{schema_id}.proto", compiled)
    pool.Add(main)

    @lru_cache(maxsize=64)
    def message_class(indexes: tuple[int, ...]) -> Any:
        names, messages = [main.package], main.message_type
        for index in indexes:
            names.append(messages[index].name)
            messages = messages[index].nested_type
        return GetMessageClass(pool.FindMessageTypeByName(".".join(filter(None, names))))

    def read(body: bytes) -> Row:
        # A list of indexes says which message of the file this is. An empty one means the first.
        if body.startswith(_FIRST_MESSAGE):
            return _row(message_class((0,)).FromString(body[1:]))
        rest = iter(body)
        numbers = _varints(rest)
        indexes = tuple(islice(numbers, next(numbers)))
        return _row(message_class(indexes).FromString(bytes(rest)))

    return read


def _row(message: Any) -> Row:
    """The message's JSON form. `MessageToDict` takes three times as long, and has no defaults."""
    row = _defaults(message.DESCRIPTOR).copy()
    for field, value in message.ListFields():
        name, convert = _reading_of(field)
        row[name] = convert(value)
    return row


@cache
def _defaults(descriptor: Any) -> Row:
    """Protobuf does not send an empty text, a false flag or an enum's first value.

    Nor does it send 0, but that stays out: it would pass for an author, or an offset from UTC.
    """
    return {
        field.name: _conversion(field)(field.default_value)
        for field in descriptor.fields
        if field.type in (field.TYPE_STRING, field.TYPE_BOOL, field.TYPE_ENUM)
        and not (field.has_presence or _is_repeated(field))
    }


@cache
def _reading_of(field: Any) -> tuple[str, Convert]:
    if field.message_type and field.message_type.GetOptions().map_entry:
        convert = _conversion(field.message_type.fields_by_name["value"])
        return field.name, lambda entries: {str(key): convert(entries[key]) for key in entries}
    convert = _conversion(field)
    return field.name, (lambda items: list(map(convert, items))) if _is_repeated(field) else convert


def _conversion(field: Any) -> Convert:
    """For one value of the field."""
    if field.message_type:
        name = field.message_type.full_name
        if name == "google.protobuf.Timestamp":
            return _timestamp
        return MessageToDict if name.startswith("google.protobuf.") else _row
    if field.enum_type:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return lambda number: names.get(number, number)
    if field.type == field.TYPE_BYTES:
        return lambda octets: b64encode(octets).decode()
    if field.type == field.TYPE_FLOAT:  # so that 35.68 does not become 35.68000030517578
        return lambda number: float(str(np.float32(number)))
    is_long = field.cpp_type in (field.CPPTYPE_INT64, field.CPPTYPE_UINT64)
    return str if is_long or field.type == field.TYPE_STRING else lambda value: value


def _timestamp(time: Any) -> int | str:
    """A number is quicker to write and to read, but only in these years is its unit plain."""
    if _PLAIN_SECONDS[0] <= (seconds := time.seconds) < _PLAIN_SECONDS[1]:
        return int(seconds * 1_000_000 + time.nanos // 1000)
    return str(time.ToJsonString())


def _is_repeated(field: Any) -> bool:
    return bool(field.default_value == [])  # the one test that all supported versions have


def _file(name: str, schema: Schema) -> Any:
    file = FileDescriptorProto.FromString(b64decode(schema.text))
    file.name = name
    if _OPTIONS_ONLY in file.dependency and not file.public_dependency:
        file.dependency.remove(_OPTIONS_ONLY)
    return file


def _varints(octets: Iterator[int]) -> Iterator[int]:
    """Zigzag numbers, as Kafka writes them. None of these is negative."""
    number = shift = 0
    for octet in octets:
        number |= (octet & 0x7F) << shift
        shift += 7
        if octet < 0x80 or shift > 28:
            yield number >> 1
            number = shift = 0
