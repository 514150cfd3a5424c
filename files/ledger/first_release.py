"""Recognise the rows that release 0.1 learned or published.

It knew a row by the hash of the JSON that its readers made of it, so this makes that JSON again.
Nothing here may follow changes to the decoder. A row that is recognised gains a fingerprint of
today's kind, and is from then on known in any format.
"""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.files.decoding import DecodedBatch
from timely_tips.files.ledger.multiset import Hashes, Multiset
from timely_tips.files.readers.batch import FileRecord, column_key, encode
from timely_tips.files.readers.json_document import PARSER
from timely_tips.model.arrays import Bools
from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.decoders.checked import Checked
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import read_typed

Row = dict[str, Any]
Columns = tuple[tuple[str, tuple[str, ...]], ...]  # each field's names, in order of preference

_COLUMNS = {
    "id": ("id",),
    "text": ("text", "full_text", "shout", "tip", "message", "body"),
    "created_at": ("created_at", "createdat", "timestamp", "datetime", "date_time", "date", "time"),
    "lang": ("lang", "language"),
    "timezone": ("timezone", "time_zone", "tz"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "longitude", "long"),
    "country": ("country", "country_code", "cc"),
    "user_id": ("user_id", "userid", "author_id"),
}
_NO_VALUE = {"NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "\\N"}
_UNIX = re.compile(r"[0-9]{9,13}(\.[0-9]+)?")
_LAST_MILLISECOND = 4.2e12  # it refused later times, and so Unix times in smaller units


class _Plain(msgspec.Struct):
    text: str
    created_at: str | float
    timezone: str | None = None


_decode_plain = msgspec.json.Decoder(_Plain).decode


def fingerprints_in(block: bytes) -> Hashes:
    return np.frombuffer(block, "<u8")


class FirstReleaseRows:
    """One pass over one file, which is taken to be read with the options that it had then."""

    def __init__(self, fingerprints: Multiset) -> None:
        self._fingerprints, self._matched = fingerprints, Multiset()

    def among(self, decoded: DecodedBatch[Checked]) -> Bools:
        """Which of the sound rows it took."""
        is_known = np.zeros(len(decoded.result.positions), np.bool_)
        if not self._fingerprints:
            return is_known
        batch, rules = decoded.batch, decoded.rules
        named = {
            field: (column_key(path), column_key(path.rpartition(".")[2]))
            for field, path in rules.fields
            if field in ("text", "created_at")
        }
        columns = tuple((_COLUMNS | named).items())
        rows, hashes = [], []
        for row, position in enumerate(decoded.result.positions.tolist()):
            for value in _values(batch.records[position], batch.is_table, columns, rules):
                rows.append(row)
                hashes.append(xxh3_64_intdigest(value))
        candidates = np.array(hashes, np.uint64)
        taken = self._fingerprints.count(candidates)
        found = np.flatnonzero(taken)
        is_left = self._matched.add_numbered(candidates[found]) < taken[found]
        is_known[np.array(rows, np.int64)[found[is_left]]] = True
        return is_known


def _values(record: FileRecord, is_table: bool, columns: Columns, rules: ShoutRules) -> set[bytes]:
    """The JSON that it may have made of a record, unless it then rejected that."""
    values = set()
    if isinstance(record, bytes) and (stamp := _plain_stamp(record)):
        values.add(record)  # it passed on a batch of such lines unread
        if not (rules.utc or rules.fields or (isinstance(stamp, str) and _UNIX.fullmatch(stamp))):
            return values
    with suppress(ValueError, TypeError, ArithmeticError, RecursionError, InvalidInputError):
        values |= _converted(record, is_table, columns, rules)
        if isinstance(record, dict) and datetime in map(type, record.values()):
            values |= _converted(_without_utc(record), is_table, columns, rules)
    return values


def _plain_stamp(line: bytes) -> str | float | None:
    try:
        plain = _decode_plain(line)
    except (ValueError, RecursionError):
        return None
    return plain.created_at if _was_sound(plain.created_at, plain.timezone) else None


def _converted(
    record: FileRecord, is_table: bool, columns: Columns, rules: ShoutRules
) -> set[bytes]:
    outer = PARSER.decode(record.decode()) if isinstance(record, bytes) else record
    inner = _row_in(outer, columns)
    value = record if isinstance(record, bytes) and inner is outer else encode(inner)
    row = msgspec.json.decode(value)
    message = _message(row, is_table, columns)
    field = "created_at" if "created_at" in message else "createdAt"
    stamp = _stamp(message.get(field), rules)
    if message is not row or stamp != message.get(field):
        value = encode(message | {field: stamp})
    return {value} if _was_sound(stamp, message.get("timezone")) else set()


def _without_utc(row: Row) -> Row:
    """It read Parquet's INT96 times as wall-clock times."""
    return {
        name: cell.replace(tzinfo=None)
        if isinstance(cell, datetime) and not cell.utcoffset()
        else cell
        for name, cell in row.items()
    }


def _row_in(outer: Row, columns: Columns) -> Row:
    """The outermost object with a text or a time."""
    objects = [outer]
    for found in objects:
        if not {"text", "created_at"}.isdisjoint(_names(tuple(found), columns)):
            return found
        objects += [part for part in found.values() if isinstance(part, dict)]
    return outer


def _message(row: Row, is_table: bool, columns: Columns) -> Row:
    names = _names(tuple(row), columns)
    text, time = names.get("text"), names.get("created_at")
    if time == ["createdAt"] and text in (None, ["shout"]):
        return {name: cell for name, cell in row.items() if cell != ""} if is_table else row
    if not is_table and (text, time) == (["text"], ["created_at"]):
        return row
    message = {}
    for field, (name, *more) in names.items():
        cell = " ".join(str(row[n]) for n in (name, *more) if row[n]) if more else row[name]
        if field not in ("text", "country") and isinstance(cell, str) and cell.upper() in _NO_VALUE:
            continue
        if field in ("lat", "lon") and isinstance(cell, str):
            cell = cell.replace(",", ".").replace("−", "-")
        if field == "text" and is_table:
            message[field] = "" if cell is None else str(cell)
        elif field == "text" or cell not in (None, ""):
            message[field] = cell
    return message


@lru_cache(maxsize=256)
def _names(names: tuple[str, ...], columns: Columns) -> dict[str, list[str]]:
    """The column behind each field; two for a date and a time of day that stand apart."""
    by_key = {column_key(name): name for name in reversed(names)}
    by_key |= {name: name for name in names if name in by_key}
    found = {field: [key for key in keys if key in by_key] for field, keys in columns}
    return {
        field: [by_key[key] for key in (keys if keys == ["date", "time"] else keys[:1])]
        for field, keys in found.items()
        if keys
    }


def _stamp(stamp: Any, rules: ShoutRules) -> Any:
    if not isinstance(stamp, str):
        return stamp
    if _UNIX.fullmatch(text := stamp.strip()):
        return float(text)
    if _moment(text) is None:
        typed, has_time = read_typed(text, rules.date_order)
        text = (typed if has_time else typed.date()).isoformat().replace("+00:00", "Z")
    moment = _moment(text)
    is_utc = rules.utc and moment and moment.tzinfo is None and len(text) > len("2025-03-04")
    return f"{moment.isoformat()}Z" if moment and is_utc else text


def _was_sound(stamp: Any, zone: str | None) -> bool:
    try:
        if zone:
            ZoneInfo(zone)
        return bool(isinstance(stamp, str) and _moment(stamp)) or float(stamp) < _LAST_MILLISECOND
    except (ValueError, TypeError, KeyError, OSError):
        return False


def _moment(text: str) -> datetime | None:
    """A time in ISO 8601 or in Twitter's form, which it left as they were."""
    try:
        if text[:1].isalpha():
            return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")
        return datetime.fromisoformat(text)
    except ValueError:
        return None
