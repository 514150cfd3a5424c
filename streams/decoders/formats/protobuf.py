"""Protobuf. The registry gives compiled descriptors, so no `protoc` is needed."""

from base64 import b64decode
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from itertools import islice
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from timely_tips.streams.decoders.formats.json import Reader, Row
from timely_tips.streams.decoders.formats.registry import Registry, Schema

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
        rest = iter(body)
        numbers = _varints(rest)
        indexes = tuple(islice(numbers, next(numbers))) or (0,)
        message = message_class(indexes).FromString(bytes(rest))
        row: Row = MessageToDict(message, preserving_proto_field_name=True)
        _add_defaults(row, message.DESCRIPTOR)
        return row

    return read


def _add_defaults(row: Row, descriptor: Any) -> None:
    """Protobuf does not send an empty text, a false flag or an enum's first value.

    Nor does it send 0, but that stays out: it would pass for an author, or an offset from UTC.
    """
    for field in descriptor.fields:
        value = row.get(field.name)
        if isinstance(value, dict) and field.message_type:
            _add_defaults(value, field.message_type)
        elif value is None and not field.has_presence and field.default_value != []:
            if field.type == field.TYPE_ENUM:
                row[field.name] = field.enum_type.values[0].name
            elif field.type in (field.TYPE_STRING, field.TYPE_BOOL):
                row[field.name] = field.default_value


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
