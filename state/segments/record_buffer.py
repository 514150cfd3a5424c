"""A source's records that are read but not yet counted."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from timely_tips.model.arrays import Ints

_OVERHEAD_BYTES = 80  # Python's, for each record


class RecordBuffer:
    def __init__(self, start: int, end: int) -> None:
        """Counting has reached `start`, and no record is left before `end`."""
        self.start, self.end = start, end
        self.size = 0  # in bytes, roughly
        self._offsets = [np.empty(0, np.int64)]
        self._values: list[bytes | None] = []
        self._since = monotonic()

    def add(self, offsets: Ints, values: Sequence[bytes | None], end: int) -> None:
        if self.start == self.end:
            self._since = monotonic()
        self._offsets.append(offsets)
        self._values += values
        self.size += sum(map(len, filter(None, values))) + _OVERHEAD_BYTES * len(values)
        self.end = end

    def take(self, end: int) -> tuple[Ints, list[bytes | None]]:
        """Remove the records before an offset, and return their offsets and values."""
        offsets, values = np.concatenate(self._offsets), self._values
        cut = int(offsets.searchsorted(end))
        self._offsets, self._values = [offsets[cut:]], values[cut:]
        del values[cut:]
        self.size = self.size * len(self._values) // max(len(self._values) + cut, 1)
        self.start, self._since = end, monotonic()
        return offsets[:cut], values

    def waited(self) -> float:
        """Seconds since records were last taken, or since the first came; 0 if it is empty."""
        return monotonic() - self._since if self.start < self.end else 0
