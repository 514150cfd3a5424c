"""Keep out the multi-word phrases that occur only once or twice, which is nearly all of them."""

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints, kernel
from timely_tips.model.text.phrases import LENGTH_SHIFT

ADMIT_AT = 3


class Gate:
    """A fixed-size count-min sketch that admits a phrase from the batch of its third mention.

    The sketch never counts too low, so a phrase loses at most its first two mentions, whenever
    they fell: late admission cannot look like a season. When a third of the counters are in
    use, all are halved (as in TinyLFU), and a phrase that is still rare may lose two more.
    """

    def __init__(self, size: int = 1 << 25) -> None:
        self._counters = np.zeros(size, np.uint8)
        self._in_use = 0

    def admit(self, ids: Ints, mentions: Ints) -> Bools:
        """Record a batch's distinct phrases, and say which are counted. Words always are."""
        while self._in_use > len(self._counters) // 3:
            self._counters >>= 1
            self._in_use = int(np.count_nonzero(self._counters))
        admitted, newly_used = _admit(self._counters, ids, mentions)
        self._in_use += newly_used
        return admitted


@kernel
def _admit(counters: Bytes, ids: Ints, mentions: Ints) -> tuple[Bools, int]:
    admitted = np.ones(len(ids), np.bool_)
    newly_used = 0
    for index, phrase in enumerate(ids):
        if phrase >> LENGTH_SHIFT & 3 > 1:
            first = phrase >> 16 & len(counters) - 1
            second = first ^ (phrase >> 10 & 63 | 1)  # in the same cache line
            a, b = counters[first], counters[second]
            seen = min(min(a, b) + mentions[index], 255)
            counters[first], counters[second] = max(a, seen), max(b, seen)
            newly_used += (a == 0) + (b == 0)
            admitted[index] = seen >= ADMIT_AT
    return admitted, newly_used
