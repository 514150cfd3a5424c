"""Move between a string of bytes for each tip and one array for all of them.

The cache holds bytes because they are smaller than arrays, and far quicker to join.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from timely_tips.model.arrays import Ints


def split_rows(values: NDArray[Any], bounds: Ints) -> list[bytes]:
    """Tip `i` gets `values[bounds[i]:bounds[i + 1]]`."""
    packed = values.tobytes()
    return [packed[start:end] for start, end in pairwise((bounds * values.itemsize).tolist())]


def join_rows(rows: Sequence[bytes], dtype: DTypeLike = np.int64) -> NDArray[Any]:
    return np.frombuffer(bytearray().join(rows), dtype)


def bounds_of(counts: Ints) -> Ints:
    """
    >>> bounds_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    return np.fromiter(accumulate(counts.tolist(), initial=0), np.int64, len(counts) + 1)


def counts_of(bounds: Ints) -> Ints:
    """The reverse of `bounds_of`, in a fraction of the time of `np.diff`."""
    return bounds[1:] - bounds[:-1]
