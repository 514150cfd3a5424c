"""Debezium's change events: the row that each adds, and the row that it takes back."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from timely_tips.streams.decoders.formats.json import Row, embedded

# A row with none of these keys is no change event.
CHANGE_KEYS = frozenset(("op", "payload", "__op", "__deleted"))

_FIXED_DECIMAL = "org.apache.kafka.connect.data.Decimal"
_EPOCH = date(1970, 1, 1)
_LAST_DAY = 47_481  # 2099-12-31: no time in seconds or finer is so small


class Change(NamedTuple):
    operation: str  # c(reate), r(ead in a snapshot), u(pdate), d(elete), t(runcate), m(essage)
    before: Row
    after: Row


class ChangeReader:
    """Reads the event in a record, with or without Connect's schema wrapper, or flattened.

    >>> ChangeReader().read({"op": "d", "before": {"id": 1}, "after": None})
    Change(operation='d', before={'id': 1}, after={})
    """

    def __init__(self) -> None:
        self._schema: Any = None  # the last that was seen, which most records share
        self._scales: dict[str, dict[str, Any]] = {"before": {}, "after": {}}

    def read(self, row: Row) -> Change | None:
        schema, payload = None, row.get("payload")
        if isinstance(payload, str) and ("schema" in row or '"op"' in payload):
            payload = embedded(payload)
        if isinstance(payload, dict) and ("schema" in row or "op" in payload):
            schema, row = row.get("schema"), payload
        operation = row.get("op")
        if isinstance(operation, str) and ("after" in row or "before" in row):
            if schema is not self._schema:
                self._schema = schema
                self._scales = {side: _fixed_scales(schema, side) for side in self._scales}
            return Change(operation, self._side(row, "before"), self._side(row, "after"))
        # ExtractNewRecordState leaves the row alone, and may add these.
        if row.get("__op") == "d" or row.get("__deleted") in (True, "true"):
            return Change("d", row, {})
        return Change("u", {}, row) if row.get("__op") == "u" else None

    def _side(self, event: Row, side: str) -> Row:
        row = event.get(side)
        if isinstance(row, str):  # MongoDB's connector writes the document as text
            row = embedded(row)
        if not isinstance(row, dict):
            return {}
        for name, scale in self._scales[side].items():
            if isinstance(row.get(name), str):  # a NUMERIC with no fixed scale is written like this
                row = row | {name: {"scale": scale, "value": row[name]}}
        return row


def as_date(stamp: Any) -> Any:
    """Debezium writes a DATE column as days since 1970."""
    is_days = type(stamp) is int and 0 <= stamp <= _LAST_DAY
    return _EPOCH + timedelta(stamp) if is_days else stamp


def _fixed_scales(schema: Any, side: str) -> dict[str, Any]:
    """The scale of each NUMERIC column that has one."""
    try:
        columns = next(each["fields"] for each in schema["fields"] if each["field"] == side)
        return {
            each["field"]: each["parameters"]["scale"]
            for each in columns
            if each.get("name") == _FIXED_DECIMAL
        }
    except (TypeError, LookupError, AttributeError, StopIteration):
        return {}  # there is no schema, or it is not Connect's
