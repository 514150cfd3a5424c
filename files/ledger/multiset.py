"""Count tens of millions of hashes, in a few sorted arrays of which the large ones are on disk."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Ints

Hashes = NDArray[np.uint64]

_MOST_IN_MEMORY = 1 << 21  # chosen: 16 MB an array
_GROWTH = 4  # chosen: a larger step between arrays makes for quicker look-ups and more merging


class Multiset:
    """Each array is over four times as long as the next, so n hashes lie in O(log n) of them.

    >>> hashes = Multiset()
    >>> hashes.add(np.array([7, 9, 7], np.uint64))
    >>> hashes.count(np.array([7, 8, 9], np.uint64)).tolist()
    [2, 0, 1]
    """

    def __init__(self) -> None:
        self._arrays: list[Hashes] = []

    def __len__(self) -> int:
        return sum(map(len, self._arrays))

    def add(self, hashes: Hashes) -> None:
        if not len(hashes):
            return
        small = [np.sort(hashes)]
        while self._arrays and len(self._arrays[-1]) <= _GROWTH * sum(map(len, small)):
            small.append(self._arrays.pop())
        self._arrays.append(_merged(small))

    def count(self, hashes: Hashes) -> Ints:
        counts = np.zeros(len(hashes), np.int64)
        if not self._arrays:
            return counts
        order = hashes.argsort()  # searches in order stay in the processor's cache
        ordered = hashes[order]
        for array in self._arrays:
            firsts = array.searchsorted(ordered)
            found = array.take(firsts, mode="clip") == ordered
            counts[order[found]] += array.searchsorted(ordered[found], "right") - firsts[found]
        return counts

    def has(self, hashes: Hashes) -> Bools:
        return self.count(hashes) > 0

    def add_numbered(self, hashes: Hashes) -> Ints:
        """Add hashes, and say how many like each one came before it.

        >>> Multiset().add_numbered(np.array([7, 9, 7], np.uint64)).tolist()
        [0, 0, 1]
        """
        earlier, ordered = self.count(hashes), np.sort(hashes)
        if (ordered[1:] == ordered[:-1]).any():
            earlier[hashes.argsort(stable=True)] += np.arange(len(hashes)) - ordered.searchsorted(
                ordered
            )
        self.add(ordered)
        return earlier


def _merged(arrays: list[Hashes]) -> Hashes:
    size = sum(map(len, arrays))
    if size <= _MOST_IN_MEMORY:
        return np.sort(np.concatenate(arrays), stable=True)  # this sort merges sorted stretches
    # The file has no name, so it goes when the process ends, however that happens.
    with tempfile.TemporaryFile() as file:
        for piece in _pieces(arrays, 2 * size // _MOST_IN_MEMORY):
            file.write(np.sort(piece, stable=True).data)
        file.flush()
        return np.asarray(np.memmap(file, np.uint64, "r"))


def _pieces(arrays: list[Hashes], number: int) -> Iterator[Hashes]:
    """Hashes are spread evenly, so equal ranges of values hold about equally many."""
    edges = np.array([(piece << 64) // number for piece in range(number)], np.uint64)
    cuts = [pairwise([*array.searchsorted(edges), len(array)]) for array in arrays]
    for spans in zip(*cuts, strict=True):
        parts = zip(arrays, spans, strict=True)
        yield np.concatenate([array[start:end] for array, (start, end) in parts])
