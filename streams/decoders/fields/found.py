"""The fields that were found in a batch of rows, and where."""

from collections import defaultdict
from collections.abc import Container
from typing import Any

from timely_tips.model.faults import Faults
from timely_tips.streams.decoders.fields.paths import spelling

Path = tuple[str, ...]


class Found:
    """Fields as columns. A field that no row has is not among `values`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.values: dict[str, list[Any]] = {}
        self.faults: Faults = {}
        self._nothing: list[Any] = [None] * size
        self._usual_paths: dict[str, Path] = {}
        self._other_paths: dict[str, dict[int, Path]] = defaultdict(dict)

    def __getitem__(self, field: str) -> list[Any]:
        return self.values.get(field, self._nothing)

    def lacking(self, field: str) -> list[int]:
        """The rows that have no value for the field."""
        column = self[field]
        return [] if all(column) else [at for at, value in enumerate(column) if value is None]

    def path(self, field: str, at: int) -> Path | None:
        """From where a row's value came."""
        if self[field][at] is None:
            return None
        return self._other_paths[field].get(at) or self._usual_paths[field]

    def used(self, field: str) -> set[Path]:
        """The paths that gave any row a value."""
        column, others = self.values.get(field, []), self._other_paths[field]
        is_usual_used = (not others and any(column)) or any(
            cell is not None and at not in others for at, cell in enumerate(column)
        )
        return {*others.values(), *([self._usual_paths[field]] if is_usual_used else ())}

    def taken_from(self, field: str, keys: Container[str]) -> list[int]:
        """The rows whose value came from a key with one of these spellings."""
        paths = {path for path in self.used(field) if spelling(path[-1]) in keys}
        if not paths:
            return []
        usual, others = self._usual_paths[field], self._other_paths[field]
        if not others and all(self[field]):
            return list(range(self.size))
        cells = enumerate(self[field])
        return [at for at, cell in cells if cell is not None and others.get(at, usual) in paths]

    def put_column(self, field: str, column: list[Any], path: Path) -> None:
        self.values[field], self._usual_paths[field] = column, path

    def put(self, field: str, at: int, value: Any, path: Path) -> None:
        if field not in self.values:
            self.put_column(field, [None] * self.size, path)
        self.values[field][at], self._other_paths[field][at] = value, path

    def overlay(self, positions: list[int], other: "Found", under: Path = ()) -> None:
        """Take what was found for the rows at these positions, in the objects `under` a path."""
        for field, column in other.values.items():
            if len(positions) == self.size and field not in self.values:
                self.put_column(field, column, under + other._usual_paths[field])
                others = other._other_paths[field].items()
                self._other_paths[field] = {at: under + path for at, path in others}
                continue
            for index, at in enumerate(positions):
                if path := other.path(field, index):
                    self.put(field, at, column[index], under + path)
        self.faults |= {positions[index]: fault for index, fault in other.faults.items()}

    def forget(self, positions: list[int]) -> None:
        for at in positions:
            self.faults.pop(at, None)
            for field, column in self.values.items():
                column[at] = None
                self._other_paths[field].pop(at, None)
