"""Keep out the multi-word phrases that occur only once or twice, which is nearly all of them."""

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined, kernel
from timely_tips.model.text.phrases import LENGTH_SHIFT, NO_PHRASE

ADMIT_AT = 3


class AdmissionSketch:
    """A fixed-size count-min sketch that admits a phrase from the batch of its third mention.

    The sketch never counts too low, so a phrase loses at most its first two mentions, whenever
    they fell: late admission cannot look like a season. When a third of the counters are in
    use, all are halved (as in TinyLFU), and a phrase that is still rare may lose two more.
    """

    def __init__(self, size: int = 1 << 25) -> None:
        self._counters = np.zeros(size, np.uint8)
        self._in_use = 0

    @classmethod
    def resumed(cls, state: bytes) -> "AdmissionSketch":
        sketch = cls(len(state))
        sketch._counters[:] = np.frombuffer(state, np.uint8)
        sketch._in_use = int(np.count_nonzero(sketch._counters))
        return sketch

    def state(self) -> memoryview:
        return self._counters.data

    def thin_out(self, ids: Ints) -> None:
        """Note these mentions of phrases, and strike out what is not admitted."""
        while self._in_use > len(self._counters) // 3:
            self._counters >>= 1
            self._in_use = int(np.count_nonzero(self._counters))
        self._in_use += _thin_out(self._counters, ids)


@inlined
def _places(phrase: int, size: int) -> tuple[np.uint64, np.uint64]:
    first = phrase >> 16 & size - 1
    return np.uint64(first), np.uint64(first ^ (phrase >> 10 & 63 | 1))  # in one cache line


@kernel
def _thin_out(counters: Bytes, ids: Ints) -> int:
    # Gathered first: with no branch in the loops below, many reads of memory are under way at once.
    longer = np.empty(len(ids), np.uint32)
    found = 0
    for at, phrase in enumerate(ids):
        longer[np.uint64(found)] = at
        found += phrase >> LENGTH_SHIFT & 3 > 1
    newly_used = doubtful = 0
    for turn in range(found):
        at = longer[turn]
        first, second = _places(ids[at], len(counters))
        a, b = counters[first], counters[second]
        seen = min(min(a, b) + 1, 255)
        counters[first], counters[second] = max(a, seen), max(b, seen)
        newly_used += (a == 0) + (b == 0)
        longer[np.uint64(doubtful)] = at
        doubtful += seen < ADMIT_AT
    for turn in range(doubtful):
        at = longer[turn]
        first, second = _places(ids[at], len(counters))
        ids[at] |= NO_PHRASE * (min(counters[first], counters[second]) < ADMIT_AT)
    return newly_used
