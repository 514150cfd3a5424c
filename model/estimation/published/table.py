"""What a snapshot or a delta says about its phrases, as columns."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.clock.buckets import HOURS

# A phrase's flags.
HAS_CURVE, HAS_SEASON, FROM_SHOUTS, COMPOUND, ON_MENU = (1 << bit for bit in range(5))

STEPS_PER_NAT = 25  # one byte then spans -5 to 5


class PhraseTable(NamedTuple):
    """Rows in no particular order. Most phrases have only a record."""

    ids: Ints
    mentions: Ints
    flags: Bytes
    record_sizes: Ints
    records: Bytes  # see `records`
    curves: NDArray[np.int8]  # [each row that HAS_CURVE, hour]: timeliness, in steps

    @classmethod
    def concatenate(cls, parts: Iterable["PhraseTable"]) -> "PhraseTable":
        ints, octets = np.empty(0, np.int64), np.empty(0, np.uint8)
        empty = cls(ints, ints, octets, ints, octets, np.empty((0, HOURS), np.int8))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def flagged(self, flags: int) -> Bools:
        return np.asarray(self.flags & flags != 0)

    def keeping(self, rows: Bools) -> "PhraseTable":
        return PhraseTable(
            self.ids[rows],
            self.mentions[rows],
            self.flags[rows],
            self.record_sizes[rows],
            self.records[rows.repeat(self.record_sizes)],
            self.curves[rows[self.flagged(HAS_CURVE)]],
        )


def in_steps(curves: Floats) -> NDArray[np.int8]:
    return np.rint(curves * STEPS_PER_NAT).clip(-127, 127).astype(np.int8)
