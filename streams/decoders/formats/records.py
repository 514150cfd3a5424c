"""Parse records into rows. A record's first byte tells JSON from Confluent's wire format.

A format is a module with one function, `reader(registry, schema_id, schema)`, which returns a
function from a record's body to a mapping.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, cast

from timely_tips.model.errors import HaltError, InvalidInputError
from timely_tips.model.faults import Faults, gathered
from timely_tips.streams.decoders.formats.json import (
    JSON_ERRORS,
    WRAPPER_START,
    Reader,
    Row,
    json_fault,
    read_json,
    read_wrapped,
)
from timely_tips.streams.decoders.formats.registry import Registry, RegistryUnavailableError
from timely_tips.streams.decoders.formats.table import Layout, Table
from timely_tips.streams.decoders.outcomes import SkipError
from timely_tips.streams.messages.shout import MAX_SHOUT_BYTES

AnyRecord = bytes | Row | None  # None is a tombstone

_MAGIC = b"\0"
_HEADER_BYTES = 5  # the magic byte, and the schema's id
_MOST_LAYOUT_KEYS = 64  # chosen: msgspec finds a key by trying each
# By the registry's name for the format. The module is also the name of the extra that it needs.
_MODULES = {"AVRO": "avro", "PROTOBUF": "protobuf", "JSON": "json"}


class RecordParser:
    """Rows that have one of the `opened_keys` are read whole later, so they get no `Layout`."""

    def __init__(self, registry: Registry | None, opened_keys: frozenset[str]) -> None:
        self._registry, self._opened_keys = registry, opened_keys
        self._readers: dict[bytes, Reader] = {}  # by header
        self._unknown: dict[bytes, InvalidInputError] = {}
        self._layout: Layout | None = None

    def parse(self, records: Sequence[AnyRecord], longest: int) -> tuple[Table, Faults]:
        """A row for each record: an empty one where there is a fault."""
        kinds = set(map(type, records))
        if kinds == {dict}:
            return Table(cast(Sequence[Row], records)), {}
        if kinds != {bytes} or longest > MAX_SHOUT_BYTES or self._readers:
            rows, faults = self._one_by_one(records)
            return Table(rows), faults
        values = cast(Sequence[bytes], records)
        if self._layout:
            table, refused = self._layout.parse(values)
            _, faults = self._one_by_one([values[at] for at in refused])
            if len(faults) == len(refused):  # none was refused merely for a new key
                return table, dict(zip(refused, faults.values(), strict=True))
        read = read_wrapped if values[0].startswith(WRAPPER_START) else read_json
        rows, refused = gathered(map(read, values), JSON_ERRORS, cast(Row, {}))
        _, faults = self._one_by_one([values[at] for at in refused])
        table = Table(rows)
        self._widen_layout([*rows[0], *table.keys])
        return table, dict(zip(refused, faults.values(), strict=True))

    def _one_by_one(self, records: Sequence[AnyRecord]) -> tuple[list[Row], Faults]:
        return gathered(map(self._row, records), (InvalidInputError, SkipError), {})

    def _widen_layout(self, keys: Collection[str]) -> None:
        """msgspec is quickest when the keys are in the records' own order."""
        keys = dict.fromkeys([*keys, *(self._layout.numbers if self._layout else ())])
        self._layout = None
        if 0 < len(keys) <= _MOST_LAYOUT_KEYS and self._opened_keys.isdisjoint(keys):
            with suppress(ValueError):  # msgspec allows no quote or control character in a name
                self._layout = Layout(keys)

    def fetch_schemas(self, records: Iterable[AnyRecord]) -> None:
        """Ask the registry for the schemas that are not known yet, each once."""
        if self._registry is None:
            return
        headers = {record[:_HEADER_BYTES] for record in records if isinstance(record, bytes)}
        self._unknown = {}  # a schema may have been registered since
        for header in headers - self._readers.keys():
            if header.startswith(_MAGIC) and len(header) == _HEADER_BYTES:
                try:
                    self._readers[header] = _reader(self._registry, int.from_bytes(header))
                except InvalidInputError as error:
                    self._unknown[header] = error

    def _row(self, record: AnyRecord) -> Row:
        if not isinstance(record, bytes):
            if record is None:
                raise SkipError("tombstone")
            return _mapping(record)
        if len(record) > MAX_SHOUT_BYTES:
            message = f"{len(record):,} bytes; the limit is {MAX_SHOUT_BYTES:,}"
            raise InvalidInputError("too_large", message)
        if read := self._readers.get(record[:_HEADER_BYTES]):
            try:
                row = read(record[_HEADER_BYTES:])
            except Exception as error:  # damaged bytes make these libraries raise all kinds
                message = f"the record does not fit its schema: {type(error).__name__}"
                raise InvalidInputError("invalid_encoding", message) from None
            return row if type(row) is dict else _mapping(row)
        if not record:
            raise InvalidInputError("empty", "the record has no value")
        if unknown := self._unknown.get(record[:_HEADER_BYTES]):
            raise InvalidInputError(unknown.reason, str(unknown))
        if record.startswith(_MAGIC) and not self._registry:
            message = "this is not JSON. For Avro, Protobuf or JSON Schema, pass --schema-registry"
            raise InvalidInputError("invalid_json", message)
        try:
            return read_json(record)
        except JSON_ERRORS as error:
            raise json_fault(error) from None


def _mapping(value: Any) -> Row:
    if not isinstance(value, dict):
        raise InvalidInputError("invalid_shout", f"expected an object, not {type(value).__name__}")
    return dict(value)


def _reader(registry: Registry, schema_id: int) -> Reader:
    schema = registry.schema(schema_id)
    name = _MODULES.get(schema.type or "AVRO")
    if name is None:
        raise HaltError(f"Schema {schema_id} is {schema.type}, not Avro, Protobuf or JSON Schema")
    try:
        module = import_module(f"{__package__}.{name}")
    except ImportError:
        raise HaltError(
            f"Schema {schema_id} needs a library that is not installed. "
            f"Run: pip install 'timely-tips[{name}]'"
        ) from None
    try:
        reader: Reader = module.reader(registry, schema_id, schema)
    except RegistryUnavailableError:
        raise
    except Exception as error:  # the records may well be sound, so none is rejected for this
        raise HaltError(f"Schema {schema_id} of the registry cannot be used: {error}") from None
    return reader
