"""Tell rules that fit no record from records that are merely bad, silent or unwanted."""

from itertools import chain

from timely_tips.model.errors import HaltError
from timely_tips.model.faults import Faults
from timely_tips.streams.decoders.fields.field_map import condition_field
from timely_tips.streams.decoders.fields.paths import paths_in, spelling
from timely_tips.streams.decoders.fields.shapes import REQUIRED
from timely_tips.streams.decoders.formats.json import Row
from timely_tips.streams.decoders.formats.table import Table
from timely_tips.streams.decoders.outcomes import Reject, rejects_among, skips_among
from timely_tips.streams.decoders.rows import RowReader

PATHS_SHOWN = 40
_MOST_EXAMPLES = 200


class MatchCheck:
    """Looks for each required field, and each path of --where, in one table after another."""

    def __init__(self, reader: RowReader) -> None:
        self._reader = reader
        self._fields = list(REQUIRED[reader.kind])  # not seen yet
        self._conditions = [path for path, _ in reader.conditions]  # likewise
        self._rows: list[Row] = []
        self._has_wanted_row = False
        self._unreadable: list[Reject] = []

    def passes(self, table: Table, parse_faults: Faults) -> bool:
        found, rows = self._reader.read(table), table.rows()
        if any(row.get("plain") is True for row in rows):
            return True
        skips = skips_among(found.faults)
        self._fields = [field for field in self._fields if not found.used(field)]
        self._conditions = [p for p in self._conditions if not found.used(condition_field(p))]
        self._rows = [*self._rows, *filter(None, rows)][:_MOST_EXAMPLES]
        self._has_wanted_row |= any(
            row and skips.get(at) != "filtered" for at, row in enumerate(rows)
        )
        self._unreadable += rejects_among(parse_faults)[:1]
        if "text" in self._fields and "no_shout" in skips.values():
            # Most check-ins have no comment. But a mapped path must be there, if only as null.
            mapped = self._reader.map.mapped.get("text")
            if mapped is None or spelling(mapped) in map(spelling, self._paths()):
                self._fields.remove("text")
        return not self._fields and not self._conditions

    def raise_if_judged(self) -> None:
        """For when nothing has passed. Tombstones and unwanted records prove nothing."""
        if self._rows and (self._has_wanted_row or self._conditions):
            raise HaltError(self._complaint())
        if self._unreadable and not self._rows:
            raise HaltError(f"No record can be read: {self._unreadable[0].message}")

    def _complaint(self) -> str:
        mapped, paths = self._reader.map.mapped, self._paths()
        missing = [f"{f} at `{mapped[f]}`" if f in mapped else f for f in self._fields]
        missing += [f"`{path}` for --where" for path in self._conditions]
        shown = ", ".join(map(repr, paths[:PATHS_SHOWN])) + (", ..." if paths[PATHS_SHOWN:] else "")
        flags = " ".join(f"--field {field}=PATH" for field in self._fields)
        cure = f" Name the right one with {flags}" if flags else ""
        return f"Found no {' and no '.join(missing)} in any record. The paths are {shown}.{cure}"

    def _paths(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(map(paths_in, self._rows))))
