"""A batch of rows that can be read by columns."""

from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from itertools import repeat
from operator import iadd, itemgetter
from typing import Any

import msgspec

from timely_tips.model.faults import Faults
from timely_tips.streams.decoders.formats.json import JSON_ERRORS, Row, read_json


class Table:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def keys(self) -> Collection[Any]:
        """At least the keys that any row has."""
        return set().union(*self._rows)

    def column(self, key: Any) -> list[Any]:
        """With None for the rows that lack the key."""
        try:
            return list(map(itemgetter(key), self._rows))  # twice as fast as `get`
        except KeyError:
            return list(map(dict.get, self._rows, repeat(key)))

    def row(self, position: int) -> Row:
        return self._rows[position]

    def rows(self) -> list[Row]:
        return list(self._rows)


class Layout:
    """Parses JSON objects with known keys into structs, in two thirds of the time of dicts.

    An object with any other key is refused, so a layout never changes what a record says.
    """

    def __init__(self, keys: Collection[str]) -> None:
        self.numbers = {key: number for number, key in enumerate(keys)}
        fields = [
            (f"key{number}", Any, msgspec.field(default=None, name=key))
            for key, number in self.numbers.items()
        ]
        struct = msgspec.defstruct("Layout", fields, forbid_unknown_fields=True, gc=False)
        self._read = msgspec.json.Decoder(struct).decode

    def parse(self, values: Sequence[bytes]) -> tuple[Table, Faults]:
        """Each struct goes as soon as its cells are taken, so the next one reuses its memory."""
        rows, width = map(msgspec.structs.astuple, map(self._read, values)), len(self.numbers)
        cells: list[Any] = []
        refused: Faults = {}
        while len(cells) < width * len(values):
            try:
                reduce(iadd, rows, cells)
            except JSON_ERRORS as error:
                refused[len(cells) // width] = error.with_traceback(None)
                cells += [None] * width
        return _StructTable(self, cells, values, refused), refused


class _StructTable(Table):
    def __init__(
        self, layout: Layout, cells: list[Any], values: Sequence[bytes], refused: Faults
    ) -> None:
        self._numbers, self._cells = layout.numbers, cells
        self._values, self._refused = values, refused
        self.keys = layout.numbers.keys()

    def __len__(self) -> int:
        return len(self._values)

    def column(self, key: Any) -> list[Any]:
        return self._cells[self._numbers[key] :: len(self._numbers)]

    def row(self, position: int) -> Row:
        """A struct cannot tell a missing key from a null."""
        return {} if position in self._refused else read_json(self._values[position])

    def rows(self) -> list[Row]:
        return list(map(self.row, range(len(self))))
