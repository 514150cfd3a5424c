"""One tally too large for memory, kept in RocksDB in pages of neighbouring phrase ids."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.tally import Tally, total
from timely_tips.state import rocks

_PAGE_SHIFT = 48  # 32,768 pages
_PAGES_A_SWEEP = 512


class Pages:
    def __init__(self, db: Rdict) -> None:
        self._db = db

    def select(self, ids: Ints) -> Tally:
        return self._read(np.unique(ids >> _PAGE_SHIFT)).select(ids)

    def sweep(self) -> Iterator[tuple[int, int, Tally]]:
        """Everything, a range of ids at a time: the first id, the last id and the rows."""
        for first in range(0, 1 << 63 - _PAGE_SHIFT, _PAGES_A_SWEEP):
            end = first + _PAGES_A_SWEEP
            yield first << _PAGE_SHIFT, (end << _PAGE_SHIFT) - 1, self._read(np.arange(first, end))

    def add(self, tallies: Sequence[Tally]) -> None:
        for first_id, last_id, stored in self.sweep():
            rows = stored + total(tally.between(first_id, last_id) for tally in tallies)
            pages, first_rows = np.unique(rows.ids >> _PAGE_SHIFT, return_index=True)
            cuts = np.split(rows.data.astype("<i8", copy=False), rows.bounds[first_rows])[1:]
            rocks.write(self._db, zip(_keys(pages), map(np.ndarray.tobytes, cuts), strict=True))

    def _read(self, pages: Ints) -> Tally:
        values = cast(list[bytes | None], self._db.get(_keys(pages)))  # type: ignore[arg-type]
        return Tally(np.frombuffer(b"".join(filter(None, values)), "<i8"))


def _keys(pages: Ints) -> list[bytes]:
    return [b"page %04x" % page for page in pages.tolist()]
