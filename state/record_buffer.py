"""A source's records that are read but not yet counted."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from time import monotonic

from timely_tips.state.ledger import Ledger


class RecordBuffer:
    def __init__(self, ledger: Ledger, start: int, end: int) -> None:
        """Counting has reached `start`, and no record is left before `end`."""
        self.ledger = ledger
        self.start, self.end = start, end
        self.size = 0  # in bytes
        self._offsets: list[int] = []
        self._values: list[bytes | None] = []
        self._since = monotonic()

    def add(self, offsets: Iterable[int], values: Sequence[bytes | None], end: int) -> None:
        if self.start == self.end:
            self._since = monotonic()
        self._offsets += offsets
        self._values += values
        self.size += _size(values)
        self.end = end

    def take(self, end: int) -> tuple[list[int], list[bytes | None]]:
        """Remove the records before an offset, and return their offsets and values."""
        cut = bisect_left(self._offsets, end)
        offsets, self._offsets = self._offsets[:cut], self._offsets[cut:]
        values, self._values = self._values[:cut], self._values[cut:]
        self.start, self.size, self._since = end, _size(self._values), monotonic()
        return offsets, values

    def waited(self) -> float:
        """Seconds since records were last taken, or since the first came; 0 if it is empty."""
        return monotonic() - self._since if self.start < self.end else 0


def _size(values: Sequence[bytes | None]) -> int:
    return sum(map(len, filter(None, values))) + 80 * len(values)  # with Python's overhead
