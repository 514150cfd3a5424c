"""Take the fields of one kind of row out of a batch of mappings.

The work is done by columns, for speed, but what is found for a row depends on that row alone.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.faults import Faults, gathered
from timely_tips.streams.decoders.fields import values
from timely_tips.streams.decoders.fields.found import Found, Path
from timely_tips.streams.decoders.fields.paths import (
    Column,
    columns_in,
    objects_in,
    spelling,
    ways_to,
)
from timely_tips.streams.decoders.fields.shapes import (
    ENVELOPES,
    FIELDS,
    REQUIRED,
    Field,
    Kind,
    Read,
)
from timely_tips.streams.decoders.formats.table import Table

_OTHER_NAMES = {"lng": "lon", "time": "created_at", "user_id": "author_id", "author_id": "user_id"}
_MOST_ENVELOPES = 3  # around one row


class _Choice(NamedTuple):
    rank: int  # the lowest is tried first
    field: str
    path: str
    read: Read | None
    clean: Any


class FieldMap:
    """`mapped` holds the paths that a user gave, by field. `extra` paths are fields of their own.

    >>> row = {"note": {"body": "hi"}, "TZ": "UTC"}
    >>> found = FieldMap("shout", {"text": "note.body"}).find(Table([row]))
    >>> found["text"], found["timezone"]
    (['hi'], ['UTC'])
    """

    def __init__(self, kind: Kind, mapped: dict[str, str], extra: Iterable[str] = ()) -> None:
        fields = FIELDS[kind]
        self.mapped = {field_named(name, kind): path for name, path in mapped.items()}
        self._main = REQUIRED[kind][0]
        self._choices: dict[str, list[_Choice]] = defaultdict(list)  # by spelling
        self._on_the_way: set[str] = set()
        # The other fields are likely to lie beside a mapped text, or further out.
        steps = self.mapped.get(self._main, "").split(".")
        homes = ["".join(f"{s}." for s in steps[:depth]) for depth in reversed(range(len(steps)))]
        for name, field in fields.items():
            self._add(name, field, homes)
        for path in extra:
            self._add_choice(_Choice(0, condition_field(path), path, values.comparable, None))

    def _add(self, name: str, field: Field, homes: list[str]) -> None:
        known = [(home, path) for home in homes for path in field.paths.split()]
        if name in self.mapped:
            self._add_choice(_Choice(-1, name, self.mapped[name], field.read, field.clean))
            if name != "private":  # no mark of privacy is ever ignored
                return
        for rank, (home, path) in enumerate(known):
            read = field.read_at.get(path, field.read)
            clean = field.clean if read is field.read else None
            self._add_choice(_Choice(rank, name, home + path, read, clean))

    def _add_choice(self, choice: _Choice) -> None:
        self._choices[spelling(choice.path)].append(choice)
        self._on_the_way |= ways_to(choice.path)

    def find(self, table: Table, envelopes: int = _MOST_ENVELOPES) -> Found:
        found = Found(len(table))
        candidates = [
            (choice, column)
            for spelled, column in columns_in(table, self._choices, self._on_the_way)
            for choice in self._choices[spelled]
        ]
        candidates.sort(key=lambda candidate: _precedence(*candidate))
        for choice, column in candidates:
            _fill(found, choice, column)
        if envelopes and (closed := found.lacking(self._main)):
            self._open_envelopes(found, table, closed, envelopes)
        return found

    def _open_envelopes(
        self, found: Found, table: Table, closed: list[int], envelopes: int
    ) -> None:
        """What is inside beats what is outside, where a time is often that of the dump."""
        keys = [key for key in table.keys if _envelope_rank(key) >= 0]
        for key in sorted(keys, key=lambda key: (_envelope_rank(key), key)):
            column = table.column(key)
            opened = [at for at in closed if column[at] is not None]
            inside = objects_in([column[at] for at in opened])
            found.overlay(opened, self.find(inside, envelopes - 1), (key,))
            mains = found[self._main]
            closed = [at for at in closed if mains[at] is None]


def condition_field(path: str) -> str:
    """The name under which an extra path's values are found."""
    return f"_where {path}"


def _fill(found: Found, choice: _Choice, column: Column) -> None:
    """Give the column's values to the rows that have none for this field yet."""
    field = choice.field
    if field not in found.values:
        cells, faults = _read(choice, column.values)
        found.put_column(field, cells, column.path)
    else:
        held = found.values[field]
        if all(held):
            return
        gaps = [at for at, value in enumerate(held) if value is None or value == ""]
        cells, faults = _read(choice, [column.values[at] for at in gaps])
        for at, cell in zip(gaps, cells, strict=True):
            if cell is not None:
                found.put(field, at, cell, column.path)
        faults = {gaps[index]: fault for index, fault in faults.items()}
    for at, fault in faults.items():
        message = f"`{'.'.join(column.path)}`: {fault}"
        found.faults.setdefault(at, InvalidInputError("invalid_shout", message))


def _read(choice: _Choice, cells: list[Any]) -> tuple[list[Any], Faults]:
    """`choice.read` of each cell, with as few calls as the column allows."""
    if choice.read is None:
        return cells.copy(), {}
    if choice.clean is not None:
        with suppress(msgspec.ValidationError, UnicodeError):
            clean: list[Any] = msgspec.convert(cells, _list_of(choice.clean))
            if choice.read is not values.identifier or values.NO_VALUE.isdisjoint(clean):
                return clean, {}
    with suppress(TypeError, ValueError):  # a cell is an object, or is wrong
        distinct = set(cells)
        # True and 1 are one member of a set, so the cells' own types must be looked at.
        kinds = set(map(type, distinct if {0, 1}.isdisjoint(distinct) else cells))
        if kinds - {type(None)} in ({str}, {bool}, {int}):
            meanings = {cell: choice.read(cell) for cell in distinct}
            is_unchanged = all(meaning is cell for cell, meaning in meanings.items())
            return cells.copy() if is_unchanged else list(map(meanings.__getitem__, cells)), {}
    return gathered(map(choice.read, cells), (ValueError,), None)


@cache
def _list_of(item: Any) -> Any:
    return list[item | None]


def _precedence(choice: _Choice, column: Column) -> tuple[int, bool, Path]:
    """Of two keys that differ only in spelling, the one that is spelled as asked comes first."""
    is_exact = "_".join(column.path) == choice.path.replace(".", "_")
    return choice.rank, not is_exact, column.path


def _envelope_rank(key: object) -> int:
    spelled = spelling(str(key)[:200])
    return ENVELOPES.index(spelled) if spelled in ENVELOPES else -1


def field_named(name: str, kind: Kind | None = None) -> str:
    """The field that --field means by a name. With no `kind`, it may be a field of any."""
    fields = FIELDS[kind] if kind else dict.fromkeys(chain.from_iterable(FIELDS.values()))
    known = [field for field in fields if not field.startswith("_")]
    if (field := name if name in known else _OTHER_NAMES.get(name)) in known:
        return field
    whose = f"a {kind} has" if kind else "there is"
    raise TimelyTipsError(f"--field {name}: {whose} no such field. Choose from {', '.join(known)}")
