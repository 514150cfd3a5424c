"""A tally too large for memory, kept in RocksDB as a few runs that add up to it.

A run never changes, so adding to the tally does not rewrite it. Its pages each hold the phrases of
one length in a range of ids, which is the order in which a refresh asks for them.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, cast

import numpy as np
from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.tally import Tally, total
from timely_tips.model.text.phrases import MAX_WORDS, lengths_of
from timely_tips.state import rocks

_PAGE_SHIFT = 50  # 8,192 pages for each length
_PAGES_A_SWEEP = 256
_MOST_RUNS = 8
_LENGTHS = range(MAX_WORDS + 1)


class Run(NamedTuple):
    number: int
    size: int


class Pages:
    def __init__(self, db: Rdict, runs: Sequence[Run]) -> None:
        """Whoever stores `runs` makes a change permanent, and then calls `drop_unused`."""
        self._db = db
        self.runs = list(runs)
        self.drop_unused()

    def select(self, ids: Ints) -> Tally:
        lengths = lengths_of(ids)
        pages = [np.unique(ids[lengths == length] >> _PAGE_SHIFT) for length in _LENGTHS]
        return total(
            self._read(run, length, pages[length]).select(ids)
            for length, run in product(_LENGTHS, self.runs)
            if len(pages[length])
        )

    def sweep(
        self, others: Sequence[Tally], runs: Sequence[Run]
    ) -> Iterator[tuple[int, list[Tally]]]:
        """Some runs and other tallies, a piece at a time: a length, and its rows in each."""
        for first in range(0, 1 << 63 - _PAGE_SHIFT, _PAGES_A_SWEEP):
            pages = np.arange(first, first + _PAGES_A_SWEEP)
            id_range = first << _PAGE_SHIFT, (first + _PAGES_A_SWEEP << _PAGE_SHIFT) - 1
            in_range = [tally.between(*id_range) for tally in others]
            for length in _LENGTHS:
                stored = [self._read(run, length, pages) for run in runs]
                yield (
                    length,
                    stored + [t.select(t.ids[lengths_of(t.ids) == length]) for t in in_range],
                )

    def add(self, tallies: Sequence[Tally]) -> None:
        """Write a new run. If there are many, it takes in the last ones of about its size."""
        number = self.runs[-1].number + 1 if self.runs else 0
        absorbed: list[Run] = []
        if len(self.runs) >= _MOST_RUNS:
            size = self.runs[-1].size
            while self.runs and self.runs[-1].size <= 2 * size:
                absorbed.append(self.runs.pop())
                size = sum(run.size for run in absorbed)
        size = 0
        for length, layers in self.sweep(tallies, absorbed):
            rows = total(layers)
            pages, first_rows = np.unique(rows.ids >> _PAGE_SHIFT, return_index=True)
            cuts = np.split(rows.data.astype("<i8", copy=False), rows.bounds[first_rows])[1:]
            records = zip(_keys(number, length, pages), map(np.ndarray.tobytes, cuts), strict=True)
            rocks.write(self._db, records, logged=False)
            size += len(rows.data)
        self._db.flush()
        self.runs.append(Run(number, size))

    def drop_unused(self) -> None:
        """Delete runs that were absorbed, or left half written by a crash."""
        used = [run.number for run in self.runs]
        for start, end in zip([0, *(number + 1 for number in used)], [*used, 1 << 31], strict=True):
            if start < end:
                self._db.delete_range(_prefix(start), _prefix(end))

    def _read(self, run: Run, length: int, pages: Ints) -> Tally:
        values = self._db.get(_keys(run.number, length, pages))  # type: ignore[arg-type]
        return Tally(np.frombuffer(b"".join(filter(None, cast(list[bytes], values))), "<i8"))


def _prefix(run: int) -> bytes:
    return b"page %08x" % run


def _keys(run: int, length: int, pages: Ints) -> list[bytes]:
    pattern = b"%s %d %%04x" % (_prefix(run), length)
    return [pattern % page for page in pages.tolist()]
