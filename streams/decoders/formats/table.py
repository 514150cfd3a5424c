"""A batch of rows that can be read by columns."""

from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from itertools import repeat
from operator import iadd, itemgetter
from typing import Any

import msgspec

from timely_tips.model.faults import Faults, gathered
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
        self._read, self._blank = msgspec.json.Decoder(struct).decode, struct()

    def parse(self, values: Sequence[bytes]) -> tuple[Table, Faults]:
        structs, refused = gathered(map(self._read, values), JSON_ERRORS, self._blank)
        return _StructTable(self, structs, values, refused), refused


class _StructTable(Table):
    def __init__(
        self, layout: Layout, structs: list[Any], values: Sequence[bytes], refused: Faults
    ) -> None:
        super().__init__(structs)
        self._numbers, self._values, self._refused = layout.numbers, values, refused
        self._cells: list[Any] = reduce(iadd, map(msgspec.structs.astuple, structs), [])
        self.keys = layout.numbers.keys()

    def column(self, key: Any) -> list[Any]:
        return self._cells[self._numbers[key] :: len(self._numbers)]

    def row(self, position: int) -> Row:
        """A struct cannot tell a missing key from a null."""
        return {} if position in self._refused else read_json(self._values[position])

    def rows(self) -> list[Row]:
        return list(map(self.row, range(len(self))))
