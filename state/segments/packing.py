"""A tally as bytes: under half its size in memory, and quicker than any general compressor.

    row     id (8 bytes), spelling's length, number of cells, spelling, cells
    cell    its slot less the slot before, times 4, plus its count up to 3; then, if 3, the count

Numbers but the id take 1 to 8 bytes, lowest first. Their lowest 3 bits say how many bytes follow
the first. Packed rows can be laid end to end.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.counting.rows import HEADER, cell_count, head_size, sizes_of, spelling_size
from timely_tips.model.counting.slots import COUNT_MASK, SLOT_SHIFT
from timely_tips.model.counting.tally import Tally

_MANY = 3
_SLACK = 32  # bytes; numbers are read and written eight bytes at a time


def pack(tally: Tally) -> bytes:
    packed = np.empty(10 * len(tally.data) + _SLACK, np.uint8)
    return packed[: _pack(tally.data, _at_every_byte(packed))].tobytes()


def unpack(*parts: bytes | memoryview) -> Tally:
    padded = np.frombuffer(b"".join((*parts, bytes(_SLACK))), np.uint8)
    data = np.empty(size := len(padded) - _SLACK, np.int64)
    data.resize(_unpack(_at_every_byte(padded), size, data), refcheck=False)
    return Tally(data)


def _at_every_byte(octets: Bytes) -> Ints:
    """The 64-bit number that starts at each byte."""
    return np.ndarray(len(octets) - 7, "<i8", octets, strides=1)


@inlined
def _put(packed: Ints, at: int, number: int) -> int:
    more: int = 66 - leading_zeros(number | 1) >> 3
    packed[np.uint64(at)] = number << 3 | more
    return at + 1 + more


@inlined
def _get(packed: Ints, at: int) -> tuple[int, int]:
    octets = packed[np.uint64(at)]
    more = octets & 7
    return at + 1 + more, octets >> 3 & (32 << 8 * more) - 1


@loop
def _pack(data: Ints, packed: Ints) -> int:
    row = at = 0
    while row < len(data):
        length, cells = spelling_size(data[row + 1]), cell_count(data[row + 1])
        packed[at] = data[row]
        at = _put(packed, _put(packed, at + 8, length), cells)
        for step in range(length + 7 >> 3):
            packed[at + 8 * step] = data[row + HEADER + step]
        at += length
        row += head_size(length)
        slot = 0
        for step in range(cells):
            cell = data[np.uint64(row + step)]
            count = cell & COUNT_MASK
            at = _put(packed, at, (cell >> SLOT_SHIFT) - slot << 2 | min(count, _MANY))
            at += (_put(packed, at, count) - at) * (count >= _MANY)  # a branch would be a coin toss
            slot = cell >> SLOT_SHIFT
        row += cells
    return at


@loop
def _unpack(packed: Ints, size: int, data: Ints) -> int:
    row = at = 0
    while at < size:
        after, length = _get(packed, at + 8)
        after, cells = _get(packed, after)
        if after + length + cells > size:
            break
        data[row], data[row + 1] = packed[at], sizes_of(cells, length)
        for step in range(length + 7 >> 3):
            beyond = 8 * max(8 * step + 8 - length, 0)
            data[row + HEADER + step] = np.uint64(packed[after + 8 * step] << beyond) >> beyond
        at = after + length
        row += head_size(length)
        slot = 0
        for step in range(cells):
            at, number = _get(packed, min(at, size))
            slot += number >> 2
            count = number & 3
            if count == _MANY:
                at, count = _get(packed, at)
            data[np.uint64(row + step)] = slot << SLOT_SHIFT | count
        row += cells
    if at != size:
        raise ValueError("packed rows do not fill their bytes")
    return row
