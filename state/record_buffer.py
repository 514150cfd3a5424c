"""A source's records that are read but not yet counted."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from time import monotonic

from timely_tips.state.ledger import Ledger

_OVERHEAD_BYTES = 80  # Python's, for each record


class RecordBuffer:
    def __init__(self, ledger: Ledger, start: int, end: int) -> None:
        """Counting has reached `start`, and no record is left before `end`."""
        self.ledger = ledger
        self.start, self.end = start, end
        self.size = 0  # in bytes, roughly
        self._offsets: list[int] = []
        self._values: list[bytes | None] = []
        self._since = monotonic()

    def add(self, offsets: Iterable[int], values: Sequence[bytes | None], end: int) -> None:
        if self.start == self.end:
            self._since = monotonic()
        self._offsets += offsets
        self._values += values
        self.size += sum(map(len, filter(None, values))) + _OVERHEAD_BYTES * len(values)
        self.end = end

    def take(self, end: int) -> tuple[list[int], list[bytes | None]]:
        """Remove the records before an offset, and return their offsets and values."""
        cut = bisect_left(self._offsets, end)
        offsets, self._offsets = self._offsets[:cut], self._offsets[cut:]
        values, self._values = self._values[:cut], self._values[cut:]
        self.size = self.size * len(self._values) // max(len(self._values) + cut, 1)
        self.start, self._since = end, monotonic()
        return offsets, values

    def waited(self) -> float:
        """Seconds since records were last taken, or since the first came; 0 if it is empty."""
        return monotonic() - self._since if self.start < self.end else 0
