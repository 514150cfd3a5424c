"""Avro. Each record is read by the schema that wrote it, so schemas may evolve freely."""

import json
from io import BytesIO
from typing import Any, cast

from fastavro import parse_schema, schemaless_reader

from timely_tips.streams.decoders.formats.json import Reader, Row
from timely_tips.streams.decoders.formats.registry import Registry, Schema


def reader(registry: Registry, schema_id: int, schema: Schema) -> Reader:
    named: dict[str, Any] = {}
    for imported in registry.imports(schema).values():
        parse_schema(json.loads(imported.text), named)
    parsed = parse_schema(json.loads(schema.text), named)

    def read(body: bytes) -> Row:
        return cast(Row, schemaless_reader(BytesIO(body), parsed, None))

    return read
