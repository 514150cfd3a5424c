"""A phrase's spelling and raw counts, packed small: they are many, and seldom read.

A record is the spelling's length, the spelling, and then for each bucket that has a count (168
hours, then 48 weeks) its number and that count, seven bits a byte.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.compiling import inlined, kernel
from timely_tips.model.counting.rows import HEADER, SPELLING_MASK
from timely_tips.model.counting.slots import COUNT_MASK, SLOT_SHIFT, bucket_in, is_week_slot
from timely_tips.model.counting.tally import Tally
from timely_tips.model.text.normalise import readable

_LONGEST_SPELLING = 255
_MORE = 0x80


class RawCounts(NamedTuple):
    by_hour: list[int]
    by_week: list[int]


def pack_records(rows: Tally) -> tuple[Bytes, Ints]:
    """Every row's record, end to end, and their sizes."""
    records, sizes = np.empty(rows.data.nbytes, np.uint8), np.empty(len(rows), np.int64)
    _pack(rows.data, rows.data.view(np.uint8), rows.bounds, rows.cell_ranges[0], records, sizes)
    return records[: sizes.sum()].copy(), sizes


def summed_records(records: Bytes, starts: Ints, ends: Ints, bounds: Ints) -> tuple[Bytes, Ints]:
    """Add up the records between each two bounds. Return the sums, end to end, and their sizes."""
    sums, sizes = np.empty((ends - starts).sum(), np.uint8), np.empty(len(bounds) - 1, np.int64)
    _sum(records, starts, ends, bounds, sums, sizes)
    return sums[: sizes.sum()], sizes


def spelling_in(record: bytes) -> str:
    return readable(record[1 : 1 + record[0]].decode(errors="ignore"))


def raw_counts_in(records: Iterable[bytes]) -> RawCounts:
    """The sum of some records."""
    counts = [0] * (HOURS + WEEKS)
    for record in records:
        unread = iter(record[1 + record[0] :])
        for bucket in unread:
            for place, byte in enumerate(unread):
                counts[bucket] += byte % _MORE << 7 * place
                if byte < _MORE:
                    break
    return RawCounts(counts[:HOURS], counts[HOURS:])


@kernel
def _pack(
    data: Ints, data_bytes: Bytes, bounds: Ints, first_cells: Ints, records: Bytes, sizes: Ints
) -> None:
    counts = np.zeros(HOURS + WEEKS, np.int64)
    used = np.empty(HOURS + WEEKS, np.uint8)
    at = 0
    for row in range(len(sizes)):
        start = at
        records[at] = length = min(data[bounds[row] + 1] & SPELLING_MASK, _LONGEST_SPELLING)
        for step in range(length):
            records[at + 1 + step] = data_bytes[(bounds[row] + HEADER) * 8 + step]
        at += 1 + length
        for cell in data[first_cells[row] : bounds[row + 1]]:
            bucket = bucket_in(cell >> SLOT_SHIFT) + HOURS * is_week_slot(cell >> SLOT_SHIFT)
            counts[np.uint8(bucket)] += cell & COUNT_MASK
        at = _move_counts(counts, used, records, at)
        sizes[row] = at - start


@kernel
def _sum(records: Bytes, starts: Ints, ends: Ints, bounds: Ints, sums: Bytes, sizes: Ints) -> None:
    counts = np.zeros(HOURS + WEEKS, np.int64)
    used = np.empty(HOURS + WEEKS, np.uint8)
    at = 0
    for phrase in range(len(sizes)):
        start, first = at, starts[bounds[phrase]]
        for step in range(1 + records[first]):
            sums[at], at = records[first + step], at + 1
        for record in range(bounds[phrase], bounds[phrase + 1]):
            place = -1  # among the bytes of a count; a bucket's number comes before them
            for byte in records[starts[record] + 1 + records[starts[record]] : ends[record]]:
                if place < 0:
                    bucket, place = byte, 0
                else:
                    counts[bucket] += np.int64(byte % _MORE) << 7 * place
                    place = place + 1 if byte >= _MORE else -1
        at = _move_counts(counts, used, sums, at)
        sizes[phrase] = at - start


@inlined
def _move_counts(counts: Ints, used: Bytes, records: Bytes, at: int) -> int:
    """Write the counts at `records[at:]`, leave them 0, and return where they end there."""
    buckets = 0
    for bucket in range(HOURS + WEEKS):
        used[buckets] = bucket
        buckets += counts[bucket] > 0
    for bucket in used[:buckets]:
        count, counts[bucket] = counts[bucket], 0
        records[at] = bucket
        at += 1
        while count:
            records[at] = count & _MORE - 1 | _MORE * (count >= _MORE)
            at, count = at + 1, count >> 7
    return at
