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


def change_in(row: Row) -> Change | None:
    """The event in a record, with or without Connect's schema wrapper, or flattened.

    >>> change_in({"op": "d", "before": {"id": 1}, "after": None})
    Change(operation='d', before={'id': 1}, after={})
    """
    schema, payload = None, embedded(row.get("payload"))
    if isinstance(payload, dict) and ("schema" in row or "op" in payload):
        schema, row = row.get("schema"), payload
    operation = row.get("op")
    if isinstance(operation, str) and ("after" in row or "before" in row):
        before, after = (_side(row, schema, side) for side in ("before", "after"))
        return Change(operation, before, after)
    # ExtractNewRecordState leaves the row alone, and may add these.
    if row.get("__op") == "d" or row.get("__deleted") in (True, "true"):
        return Change("d", row, {})
    return Change("u", {}, row) if row.get("__op") == "u" else None


def as_date(stamp: Any) -> Any:
    """Debezium writes a DATE column as days since 1970."""
    is_days = type(stamp) is int and 0 <= stamp <= _LAST_DAY
    return _EPOCH + timedelta(stamp) if is_days else stamp


def _side(event: Row, schema: Any, side: str) -> Row:
    row = embedded(event.get(side))  # MongoDB's connector writes the document as text
    if not isinstance(row, dict):
        return {}
    try:
        columns = next(each["fields"] for each in schema["fields"] if each["field"] == side)
        scales = {
            each["field"]: each["parameters"]["scale"]
            for each in columns
            if each.get("name") == _FIXED_DECIMAL
        }
    except (TypeError, LookupError, AttributeError, StopIteration):
        return row  # there is no schema, or it is not Connect's
    # A NUMERIC with no fixed scale is already written like this.
    return row | {
        name: {"scale": scale, "value": row[name]}
        for name, scale in scales.items()
        if isinstance(name, str) and isinstance(row.get(name), str)
    }
