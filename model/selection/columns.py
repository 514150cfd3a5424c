"""Move between a row for each tip and a column for each field, quickly."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

from timely_tips.model.arrays import Ints


def columns_of(rows: Iterable[Sequence[Any]], width: int) -> list[list[Any]]:
    """Like `zip(*rows)`, which makes an iterator for each row and so wakes the collector."""
    cells: list[Any] = reduce(iadd, rows, [])
    return [cells[column::width] for column in range(width)]


def split_bytes(values: Ints, bounds: Ints) -> list[bytes]:
    """Each tip's part of an array. Joining bytes is far quicker than joining arrays."""
    packed = values.tobytes()
    return [packed[start:end] for start, end in pairwise((bounds * values.itemsize).tolist())]
