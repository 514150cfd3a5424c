"""Tell which rows of a file are new, so that no row is taken twice.

A *source* is a numbered run of rows, named after a file's first row, with a fingerprint kept for
each. A file is laid against it: rows that match in place are known, and rows past its end extend
it. So a copy or a prefix adds nothing, and an interrupted or grown file adds the rest. Once a file
departs from the source, as when a bad row is mended, the rows that the source lacks are laid
against the next source of that name in the same way. Only the last source ever grows, so files
that start alike add up to their union.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from timely_tips.model.errors import TimelyTipsError

Prints = NDArray[np.uint64]

_STORED = np.dtype("<u8")
_BLOCK_ROWS = 8192


class Store(Protocol):
    """Where fingerprints are kept. A dict will do."""

    def get(self, key: str, /) -> bytes | None: ...

    def __setitem__(self, key: str, value: bytes, /) -> None: ...


class NewRows(NamedTuple):
    """Rows `start` to `end` of `source`."""

    source: str
    start: int
    values: list[bytes]
    positions: list[int]  # among the values that were offered

    @property
    def end(self) -> int:
        return self.start + len(self.values)


def file_name(first_row: bytes) -> str:
    """What files that start with this row have in common."""
    return "file-" + xxh3_128_hexdigest(first_row)[:24]


class FileProgress:
    """One pass over one file, whose new rows all go to one source, in order.

    `end_of(source)` is how many of a source's rows have been taken; only those are known. Make
    the store durable no later than the rows, and finish one pass before starting another.
    """

    def __init__(self, name: str, store: Store, end_of: Callable[[str], int]) -> None:
        self._name, self._store, self._end_of = name, store, end_of
        self._sources: list[_Source] = []
        self.known = 0  # rows so far that were not new

    def new_rows(self, values: Sequence[bytes]) -> NewRows | None:
        """The new ones among the file's next rows. Their fingerprints go to the store."""
        prints = np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))
        positions = np.arange(len(values))
        depth = 0
        while len(positions):
            source = self._source(depth)
            positions = positions[source.lacks(prints[positions])]
            if len(positions) and not source.departed and self._source(depth + 1).is_empty:
                self.known += len(values) - len(positions)
                start = source.extend(prints[positions])
                chosen = positions.tolist()
                return NewRows(source.name, start, [values[index] for index in chosen], chosen)
            depth += 1
        self.known += len(values)
        return None

    def _source(self, depth: int) -> "_Source":
        if depth == len(self._sources):
            name = f"{self._name}-{depth}"
            self._sources.append(_Source(name, self._store, self._end_of(name)))
        return self._sources[depth]


class _Source:
    def __init__(self, name: str, store: Store, end: int) -> None:
        self.name, self._store, self._end = name, store, end
        blocks = [store.get(self._key(row)) or b"" for row in range(0, end, _BLOCK_ROWS)]
        self._ahead: Prints = np.frombuffer(b"".join(blocks), _STORED)[:end]
        if len(self._ahead) < end:
            raise TimelyTipsError(
                "this file was read before, but the record of its rows is gone, "
                "so its new rows cannot be told from the old"
            )
        self._last_block: Prints = self._ahead[end - end % _BLOCK_ROWS :]
        self._unmatched: NDArray[np.intp] | None = None  # how often each of `_ahead` may yet match

    @property
    def is_empty(self) -> bool:
        return self._end == 0

    @property
    def departed(self) -> bool:
        return self._unmatched is not None

    def lacks(self, prints: Prints) -> NDArray[np.bool_]:
        lacking = np.ones(len(prints), np.bool_)
        if self._unmatched is None:
            overlap = min(len(prints), len(self._ahead))
            differing = np.flatnonzero(prints[:overlap] != self._ahead[:overlap])
            matched = int(differing[0]) if len(differing) else overlap
            lacking[:matched] = False
            self._ahead = self._ahead[matched:]
            if matched == overlap:
                return lacking
            self._ahead, self._unmatched = np.unique(self._ahead, return_counts=True)
        places = np.searchsorted(self._ahead, prints).clip(max=len(self._ahead) - 1)
        for index in np.flatnonzero((self._ahead[places] == prints) & lacking):
            if self._unmatched[places[index]]:
                self._unmatched[places[index]] -= 1
                lacking[index] = False
        return lacking

    def extend(self, prints: Prints) -> int:
        """Append rows, and return the number of the first."""
        start, first = self._end, self._end - len(self._last_block)
        rows = np.concatenate([self._last_block, prints]).astype(_STORED)
        for row in range(0, len(rows), _BLOCK_ROWS):
            self._store[self._key(first + row)] = rows[row : row + _BLOCK_ROWS].tobytes()
        self._end += len(prints)
        self._last_block = rows[len(rows) - len(rows) % _BLOCK_ROWS :]
        return start

    def _key(self, row: int) -> str:
        return f"{self.name}/{row // _BLOCK_ROWS}"
