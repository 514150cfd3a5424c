"""From records to the fields of rows: the steps that shouts, tips and venues share."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults
from timely_tips.streams.decoders.debezium import CHANGE_KEYS, ChangeReader, as_date
from timely_tips.streams.decoders.fields.field_map import FieldMap, condition_field
from timely_tips.streams.decoders.fields.found import Found
from timely_tips.streams.decoders.fields.paths import spelling
from timely_tips.streams.decoders.fields.shapes import FIELDS, REQUIRED, Kind
from timely_tips.streams.decoders.fields.values import comparable
from timely_tips.streams.decoders.formats.json import Row
from timely_tips.streams.decoders.formats.table import Table
from timely_tips.streams.decoders.outcomes import SkipError
from timely_tips.streams.decoders.rules import ShoutRules

_STATUS_KEYS = ("message", "body")  # which a page of an API has too
_PAGE_DEPTH = 3
_TEXT_KEYS = frozenset(map(spelling, FIELDS["shout"]["text"].paths.split()))


class RowChanges(NamedTuple):
    table: Table  # for each record: the row that it adds
    operations: dict[int, str]  # of the records that are change events
    old_rows: dict[int, Row]  # that updates and deletes take back


def changes_in(table: Table) -> RowChanges:
    if CHANGE_KEYS.isdisjoint(table.keys):
        return RowChanges(table, {}, {})
    rows, operations, old_rows = table.rows(), {}, {}
    for position, change in enumerate(map(ChangeReader().read, rows)):
        if change:
            rows[position], operations[position] = change.after, change.operation
            if change.operation in ("u", "d"):
                old_rows[position] = change.before
    return RowChanges(Table(rows), operations, old_rows)


class RowReader:
    def __init__(self, kind: Kind, rules: ShoutRules) -> None:
        self.kind, self._waives_conditions = kind, rules.where_waived_for_plain
        self.conditions = [(path, set(map(comparable, passing))) for path, passing in rules.where]
        paths = [path for path, _ in rules.where]
        self.map = FieldMap(kind, dict(rules.fields), paths)
        self._plain_map = FieldMap(kind, {}, paths) if rules.fields else self.map

    def read(self, table: Table, from_debezium: Sequence[int] = ()) -> Found:
        """The fields, with a fault for each row that is private, unwanted or incomplete."""
        found = self.map.find(table)
        plain: list[int] = []
        if (self.map.mapped or self.conditions) and "plain" in table.keys:
            plain = [at for at, mark in enumerate(table.column("plain")) if mark is True]
            found.forget(plain)
            found.overlay(plain, self._plain_map.find(Table(list(map(table.row, plain)))))
        stamps = found["created_at"]
        if from_debezium and int in set(map(type, stamps)):
            for at in from_debezium:
                stamps[at] = as_date(stamps[at])
        # Of a row's faults the last one here wins, so that a private row is never a reject.
        found.faults = (
            self._incomplete(table, found)
            | found.faults
            | self._silent(table, found)
            | self._unwanted(found, set(plain if self._waives_conditions else ()))
        )
        if flags := found.values.get("private"):
            found.faults |= {at: SkipError("private") for at, flag in enumerate(flags) if flag}
        return found

    def paths_in(self, row: Row) -> dict[str, str]:
        """Where each field of a row was found."""
        found = self.map.find(Table([row]))
        return {
            field: ".".join(path)
            for field in found.values
            if not field.startswith("_") and (path := found.path(field, 0))
        }

    def is_row(self, row: Row) -> bool:
        """Whether an object is one row, even a faulty or silent one, and not a wrapper of rows."""
        table = Table([row])
        if changes_in(table).operations:
            return True
        found = self.map.find(table)
        if self._silent(table, found):
            return True
        return self._is_complete(found, 0) and not self._pages(table, found)

    def _is_complete(self, found: Found, at: int) -> bool:
        return all(found[field][at] is not None for field in REQUIRED[self.kind])

    def _incomplete(self, table: Table, found: Found) -> Faults:
        faults: Faults = {}
        for field in reversed(REQUIRED[self.kind]):
            where = f" at `{self.map.mapped[field]}`" if field in self.map.mapped else ""
            fault = InvalidInputError("invalid_shout", f"the record has no `{field}`{where}")
            faults |= dict.fromkeys(found.lacking(field), fault)
        fault = InvalidInputError("invalid_shout", f"this is a list of {self.kind}s, not one")
        return faults | dict.fromkeys(self._pages(table, found), fault)

    def _pages(self, table: Table, found: Found) -> list[int]:
        """The rows that only look like one: {"message": "OK", "timestamp": ..., "data": [rows]}."""
        if "text" in self.map.mapped:
            return []
        owners, items = [], []
        for at in found.taken_from("text", _STATUS_KEYS):
            for item in _first_items(table.row(at), _PAGE_DEPTH):
                owners.append(at)
                items.append(item)
        inside = self.map.find(Table(items))
        return [at for index, at in enumerate(owners) if self._is_complete(inside, index)]

    def _silent(self, table: Table, found: Found) -> Faults:
        """The rows that are check-ins without a comment, and not faulty shouts."""
        if self.kind != "shout":
            return {}
        texts = found["text"]
        silent = [at for at in found.taken_from("text", ("shout",)) if not texts[at].strip()]
        silent += [at for at in found.lacking("text") if self._may_lack_text(table, found, at)]
        return dict.fromkeys(silent, SkipError("no_shout"))

    def _may_lack_text(self, table: Table, found: Found, at: int) -> bool:
        time_path = found.path("created_at", at)
        if time_path is None or at in found.faults:
            return False
        if "text" in self.map.mapped or found["_rating"][at] is not None:
            return True
        if "text" in table.keys and "text" in table.row(at):  # a plain shout whose text is null
            return False
        return is_swarm_time(time_path) or any(
            spelling(str(key)) in _TEXT_KEYS for key in table.row(at)
        )

    def _unwanted(self, found: Found, plain: set[int]) -> Faults:
        """`publish` has applied its own conditions, so a plain shout need have no other field."""
        faults: Faults = {}
        unwanted = SkipError("filtered")
        for path, passing in self.conditions:
            excused = () if path in FIELDS[self.kind] else plain
            for at, value in enumerate(found[condition_field(path)]):
                if value in passing or at in excused or (value is None and "null" in passing):
                    continue
                if not isinstance(value, frozenset) or passing.isdisjoint(value):
                    faults[at] = unwanted
        return faults


def is_swarm_time(path: tuple[str, ...]) -> bool:
    return path[-1].casefold() == "createdat"


def _first_items(value: Any, depth: int) -> Iterator[Row]:
    """The first object of each list inside a row."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield value[0]
    elif isinstance(value, dict) and depth:
        for inner in value.values():
            yield from _first_items(inner, depth - 1)
