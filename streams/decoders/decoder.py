"""The one decoder of topics and files: records in; shouts, tips or venues out.

What becomes of a record depends on that record and the rules alone: never on its neighbours, its
position, the wall clock or the model. A bad record costs no other.

>>> decoder = Decoder(ShoutRules(fields=(("text", "note.body"),)))
>>> record = b'{"note": {"body": "pie"}, "createdAt": 1772818200, "venue": {"cc": "JP"}}'
>>> decoder.check([record]).canonical()
[b'{"text":"pie","created_at":"2026-03-06T17:30:00Z","country":"JP"}']
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.clock.local_time import instant
from timely_tips.model.clock.stamp_columns import DAY, EPOCH, HOUR, microseconds
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults
from timely_tips.streams.decoders.checked import Checked, Decoded, ShoutColumns
from timely_tips.streams.decoders.companions import texts_without_names
from timely_tips.streams.decoders.debezium import CHANGE_KEYS
from timely_tips.streams.decoders.fields.found import Found
from timely_tips.streams.decoders.fields.shapes import Kind
from timely_tips.streams.decoders.formats.json import Row
from timely_tips.streams.decoders.formats.records import AnyRecord, RecordParser
from timely_tips.streams.decoders.formats.table import Table
from timely_tips.streams.decoders.matching import PATHS_SHOWN, MatchCheck
from timely_tips.streams.decoders.moments import is_zoneless_utc, local_times, whole_stamps
from timely_tips.streams.decoders.outcomes import Reject, SkipError, rejects_among, skips_among
from timely_tips.streams.decoders.privacy import looks_private
from timely_tips.streams.decoders.rows import RowChanges, RowReader, changes_in
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import DateOrder, date_orders_shown, standard_time

# Chosen: enough to spread a part's fixed cost, of about 0.5 ms. Parsed rows are many times the size
# of their bytes, and more would not stay in the processor's cache.
_RECORDS_AT_ONCE = 4096
_BYTES_AT_ONCE = 4 << 20


class Items(NamedTuple):
    """Tips or venues, with the fields of a request's. A field with no value is left out."""

    items: list[Row]
    positions: list[int]  # of the items, among the records
    rejects: list[Reject]
    skips: list[int]


class _Part(NamedTuple):
    records: Sequence[AnyRecord]
    longest: int  # in bytes


class Decoder:
    def __init__(self, rules: ShoutRules) -> None:
        self.rules = rules
        self.taken: dict[str, list[str]] = {}  # the paths that each field has come from so far
        self.date_orders: set[DateOrder] = set()  # that dates have proved so far
        self._parser = RecordParser(rules.registry, CHANGE_KEYS)
        self._reader = cache(partial(RowReader, rules=rules))

    def fetch_schemas(self, records: Sequence[AnyRecord]) -> None:
        """Do the waiting that these records need. May raise `RegistryUnavailableError`."""
        self._parser.fetch_schemas(records)

    def decode(self, records: Sequence[AnyRecord]) -> Decoded:
        self.fetch_schemas(records)
        return Decoded.joined([self._check(part).decoded() for part in _in_parts(records)])

    def check(self, records: Sequence[AnyRecord]) -> Checked:
        self.fetch_schemas(records)
        return Checked.joined([self._check(part) for part in _in_parts(records)])

    def tips(self, records: Sequence[AnyRecord]) -> Items:
        return self._items(records, "tip")

    def venues(self, records: Sequence[AnyRecord]) -> Items:
        return self._items(records, "venue")

    def is_row(self, row: Row, kind: Kind = "shout") -> bool:
        return self._reader(kind).is_row(row)

    def fields_in(self, row: Row, kind: Kind = "shout") -> dict[str, str]:
        return self._reader(kind).paths_in(changes_in(Table([row])).table.row(0))

    def require_match(self, records: Sequence[AnyRecord], kind: Kind = "shout") -> bool:
        """Raise `HaltError` if the rules fit none of these records. False if they cannot tell."""
        self.fetch_schemas(records)
        check = MatchCheck(self._reader(kind))
        for part in _in_parts(records):
            changes, faults = self._parse(part)
            if check.passes(changes.table, faults):
                return True
        check.raise_if_judged()
        return False

    def _parse(self, part: _Part) -> tuple[RowChanges, Faults]:
        table, faults = self._parser.parse(*part)
        changes = changes_in(table)
        for position, operation in changes.operations.items():
            if not changes.table.row(position):
                faults[position] = SkipError("deleted" if operation == "d" else "not_a_row")
        return changes, faults

    def _check(self, part: _Part) -> Checked:
        changes, faults = self._parse(part)
        found = self._reader("shout").read(changes.table, list(changes.operations))
        self._note_paths(found)
        columns, own_faults = self._shouts(found)
        faults = own_faults | faults
        retracted = None
        if changes.old_rows:
            retracted, old_faults = self._retractions(changes, columns, faults)
            faults |= old_faults
        self._hide_private(part.records, faults)
        return replace(_sifted(columns, faults), retracted=retracted)

    def _shouts(self, found: Found) -> tuple[ShoutColumns, Faults]:
        """A row of the columns for every record. A faulty record's row means nothing."""
        times = local_times(found, self.rules)
        self.date_orders |= times.date_orders
        faults = times.faults | found.faults
        stamps = times.stamps
        instants = stamps.walls - stamps.offsets
        for position in self._outside_window(instants):
            faults.setdefault(position, SkipError("outside_window"))
        days, since_midnight = np.divmod(instants + times.local_offsets, DAY)
        columns = ShoutColumns(
            positions=np.arange(found.size),
            ids=found["id"],
            texts=texts_without_names(found),
            langs=found["lang"],
            user_ids=found["user_id"],
            timezones=found["timezone"],
            lats=found["lat"],
            lons=found["lon"],
            countries=found["country"],
            offsets=found["offset_minutes"],
            instants=instants,
            is_instant=stamps.is_instant,
            tells_local_time=stamps.tells_local_time,
            stamp_offsets=stamps.offsets,
            local_offsets=times.local_offsets,
            by_default_zone=times.by_default_zone,
            days=days + EPOCH.toordinal(),
            hours=since_midnight // HOUR,
            hours_known=times.hours_known,
            regions=times.regions,
        )
        return columns, faults

    def _retractions(
        self, changes: RowChanges, new: ShoutColumns, new_faults: Faults
    ) -> tuple[Checked | None, Faults]:
        """The old rows that were counted, and the records whose new rows must not be."""
        positions = list(changes.old_rows)
        found = self._reader("shout").read(
            Table(list(changes.old_rows.values())), range(len(positions))
        )
        old, old_faults = self._shouts(found)
        kept, faults = [], dict[int, Exception]()
        for index, (position, stamp) in enumerate(zip(positions, found["created_at"], strict=True)):
            # Without REPLICA IDENTITY FULL there is only the key, with nulls or zeros beside it.
            if not stamp or str(stamp).startswith("1970-01-01"):
                faults[position] = SkipError("old_row_missing")
            elif index not in old_faults:
                if position not in new_faults and _is_same(old, index, new, position):
                    faults[position] = SkipError("unchanged")
                else:
                    kept.append(index)
        taken_back = old._replace(positions=np.array(positions, np.int64)).take(kept)
        return Checked(taken_back, {}, len(changes.table)) if kept else None, faults

    def _items(self, records: Sequence[AnyRecord], kind: Kind) -> Items:
        self.fetch_schemas(records)
        changes, faults = self._parse(_part_of(records))
        found = self._reader(kind).read(changes.table, list(changes.operations))
        self._note_paths(found)
        faults = found.faults | faults
        if "created_at" in found.values:
            stamps = found.values["created_at"] = whole_stamps(found, self.rules)
            self.date_orders |= date_orders_shown(stamps)
            for at, stamp in enumerate(stamps):
                try:
                    is_utc = is_zoneless_utc(found, at, self.rules)
                    stamps[at] = standard_time(stamp, self.rules.date_order, is_utc)
                except InvalidInputError as error:
                    faults.setdefault(at, error)
        self._hide_private(records, faults)
        columns = {field: found[field] for field in found.values if not field.startswith("_")}
        positions = [at for at in range(len(records)) if at not in faults]
        items = [
            {field: column[at] for field, column in columns.items() if column[at] is not None}
            for at in positions
        ]
        return Items(items, positions, rejects_among(faults), list(skips_among(faults)))

    def _hide_private(self, records: Sequence[AnyRecord], faults: Faults) -> None:
        """A reject is copied to another topic, so one that may be private is skipped instead."""
        mapped = dict(self.rules.fields).get("private")
        for position, fault in faults.items():
            record = records[position]
            is_reject = isinstance(fault, InvalidInputError)
            if is_reject and isinstance(record, bytes) and looks_private(record, mapped):
                faults[position] = SkipError("private")

    def _note_paths(self, found: Found) -> None:
        for field in found.values:
            if not field.startswith("_") and (used := found.used(field)):
                paths = {*self.taken.get(field, ()), *map(".".join, used)}
                self.taken[field] = sorted(paths)[:PATHS_SHOWN]

    def _outside_window(self, instants: Ints) -> list[int]:
        is_outside = np.zeros(len(instants), np.bool_)
        if self.rules.since:
            is_outside |= instants < microseconds(self.rules.since - instant(EPOCH))
        if self.rules.until:
            is_outside |= instants >= microseconds(self.rules.until - instant(EPOCH))
        return np.flatnonzero(is_outside).tolist()


def _in_parts(records: Sequence[AnyRecord]) -> Iterator[_Part]:
    """At least one part, so that no records give empty columns."""
    for start in range(0, len(records) or 1, _RECORDS_AT_ONCE):
        yield from _small_enough(_part_of(records[start : start + _RECORDS_AT_ONCE]))


def _small_enough(part: _Part) -> Iterator[_Part]:
    records, half = part.records, len(part.records) // 2
    may_be_large = half and part.longest * len(records) > _BYTES_AT_ONCE
    if may_be_large and sum(map(len, filter(None, records))) > _BYTES_AT_ONCE:
        yield from _small_enough(_part_of(records[:half]))
        yield from _small_enough(_part_of(records[half:]))
    else:
        yield part


def _part_of(records: Sequence[AnyRecord]) -> _Part:
    return _Part(records, max(map(len, filter(None, records)), default=0))


def _sifted(columns: ShoutColumns, faults: Faults) -> Checked:
    size = len(columns.texts)
    sound = columns.take(np.delete(columns.positions, list(faults))) if faults else columns
    return Checked(sound, faults, size)


def _is_same(old: ShoutColumns, index: int, new: ShoutColumns, position: int) -> bool:
    pairs: Iterable[tuple[Any, Any]] = zip(old[2:], new[2:], strict=True)  # not position or id
    return all(before[index] == after[position] for before, after in pairs)
