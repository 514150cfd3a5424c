"""Array types, and ways to fill arrays from lists."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]

Item = TypeVar("Item", bound=Hashable)


def factorised(items: Iterable[Item]) -> tuple[list[Item], Ints]:
    """Each item once, and where among those each of `items` is."""
    numbers: dict[Item, int] = defaultdict(count().__next__)
    which = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), which


def small_numbers(numbers: Sequence[int]) -> Ints:
    """A column of numbers under 256, which numpy takes fastest as bytes."""
    return np.frombuffer(bytes(numbers), np.uint8).astype(np.int64)
