"""Sparse counts of phrases: the one structure that is counted, stored, sent and summed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.rows import (
    CELLS_SHIFT,
    HEADER,
    SPELLING_MASK,
    add_rows,
    copy_ranges,
    count_mentions,
    find_rows,
    row_bounds,
    subtract_rows,
)
from timely_tips.model.counting.slots import COUNT_MASK, SLOT_SHIFT
from timely_tips.model.sorted_ids import among

__all__ = ["HEADER", "Tally", "pile", "rejoined", "total"]


class Tally:
    """Rows in order of phrase id, end to end in one array of 64-bit numbers.

    A row is its id, its sizes, its spelling in UTF-8 padded to whole numbers, and its cells in
    order of slot (see `slots`). Any run of whole rows is a tally too, so one is stored and split
    by slicing. Tallies never change.
    """

    def __init__(self, data: Ints | None = None) -> None:
        self.data = np.empty(0, np.int64) if data is None else data
        self.data.flags.writeable = False

    @classmethod
    def of_cells(cls, ids: Ints, slots: Ints, counts: Ints) -> "Tally":
        """Rows with no spellings, from cells in any order. Cells that coincide add up.

        >>> tally = Tally.of_cells(*np.array([[9, 7, 9], [1, 2, 1], [10, 20, 30]]))
        >>> tally.ids.tolist(), tally.cells()[2].tolist()
        ([7, 9], [20, 40])
        """
        places, which = np.unique(np.column_stack((ids, slots)), axis=0, return_inverse=True)
        cells = places[:, 1] << SLOT_SHIFT | np.bincount(which, counts).astype(np.int64)
        ids, firsts, sizes = np.unique(places[:, 0], return_index=True, return_counts=True)
        headers = np.column_stack((ids, sizes << CELLS_SHIFT))
        return cls(np.insert(cells, firsts.repeat(HEADER), headers.ravel()))

    @cached_property
    def bounds(self) -> Ints:
        """Row `i` is `data[bounds[i]:bounds[i + 1]]`."""
        return row_bounds(self.data)

    @cached_property
    def ids(self) -> Ints:
        return self.data[self.bounds[:-1]]

    @cached_property
    def cell_ranges(self) -> tuple[Ints, Ints]:
        """Where each row's cells start and end in `data`."""
        ends = self.bounds[1:]
        return ends - (self._sizes >> CELLS_SHIFT), ends

    @property
    def _sizes(self) -> Ints:
        return self.data[self.bounds[:-1] + 1]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __add__(self, other: "Tally") -> "Tally":
        if not len(self.data) or not len(other.data):
            return self if len(self.data) else other
        total = np.empty(len(self.data) + len(other.data), np.int64)
        total.resize(add_rows(self.data, other.data, total), refcheck=False)
        return Tally(total)

    def __sub__(self, other: "Tally") -> "Tally":
        """No count goes below zero. Empty cells are left out, and so are rows with none."""
        if not len(self.data) or not len(other.data):
            return self
        rest = np.empty(len(self.data), np.int64)
        rest.resize(subtract_rows(self.data, other.data, rest), refcheck=False)
        return Tally(rest)

    def without_spellings(self, ids: Ints) -> "Tally":
        """The same counts, with no spelling for the sorted `ids`."""
        is_blanked = among(ids, self.ids)
        starts, (first_cells, ends) = self.bounds[:-1], self.cell_ranges
        head_ends = np.where(is_blanked, starts + HEADER, first_cells)
        data = self.data.copy()
        data[starts[is_blanked] + 1] &= ~SPELLING_MASK
        kept = np.column_stack((starts, first_cells)), np.column_stack((head_ends, ends))
        return Tally(Tally(data)._gather(*(edges.ravel() for edges in kept)))

    def mentions(self) -> Ints:
        """How many shouts hold each phrase."""
        return self._mentions

    @cached_property
    def _mentions(self) -> Ints:
        mentions = np.empty(len(self), np.int64)
        count_mentions(self.data, *self.cell_ranges, mentions)
        return mentions

    def cells(self) -> tuple[Ints, Ints, Ints]:
        """The row, slot and count of every cell."""
        starts, ends = self.cell_ranges
        cells = self._gather(starts, ends)
        return np.arange(len(self)).repeat(ends - starts), cells >> SLOT_SHIFT, cells & COUNT_MASK

    def spellings(self) -> list[str]:
        """A common spelling of each phrase. It tokenises to the phrase; `readable` shows it."""
        text = self.data.data.cast("B")
        starts = (self.bounds[:-1] + HEADER) * 8
        ends = starts + (self._sizes & SPELLING_MASK)
        return [
            str(text[a:b], "utf-8") for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

    def select(self, ids: Ints) -> "Tally":
        """The rows of those of the sorted `ids` that are present."""
        rows = np.empty(len(ids), np.int64)
        return self.take(rows[: find_rows(self.ids, ids, rows)])

    def take(self, rows: Ints) -> "Tally":
        """The rows with these numbers, which rise."""
        if len(rows) == len(self):
            return self
        starts, ends = self.bounds[rows], self.bounds[rows + 1]
        taken = Tally(self._gather(starts, ends))
        taken.bounds = np.append(0, (ends - starts).cumsum())
        return taken

    def span(self, first_row: int, end_row: int) -> "Tally":
        """A run of rows, without copying."""
        return Tally(self.data[self.bounds[first_row] : self.bounds[end_row]])

    def between(self, first_id: int, last_id: int) -> "Tally":
        """The rows from one id to another, both included, without copying."""
        first, end = self.ids.searchsorted(first_id), self.ids.searchsorted(last_id, "right")
        return self.span(int(first), int(end))

    def split(self, size: int) -> Iterator["Tally"]:
        """Tallies of at most `size` numbers each, in order, that add up to this one."""
        row = 0
        while row < len(self):
            start = self.bounds[row]
            end_row = int(self.bounds.searchsorted(start + size, "right")) - 1
            if end_row > row:
                yield self.span(row, end_row)
            else:
                yield from self._split_row(row, size)
            row = max(end_row, row + 1)

    def _split_row(self, row: int, size: int) -> Iterator["Tally"]:
        first_cell, end = (ends[row] for ends in self.cell_ranges)
        head = self.data[self.bounds[row] : first_cell]
        for start in range(first_cell, end, size - len(head)):
            piece = np.concatenate((head, self.data[start : min(start + size - len(head), end)]))
            piece[1] = (len(piece) - len(head)) << CELLS_SHIFT | head[1] & SPELLING_MASK
            yield Tally(piece)

    def _gather(self, starts: Ints, ends: Ints) -> Ints:
        gathered = np.empty((ends - starts).sum(), np.int64)
        copy_ranges(self.data, starts, ends, gathered)
        return gathered


def pile(stack: list[Tally], tally: Tally) -> None:
    """Add a tally to a stack, merging those of like size, so a cell is copied only a few times."""
    while stack and len(stack[-1].data) <= 1.5 * len(tally.data):
        tally = stack.pop() + tally
    stack.append(tally)


def total(tallies: Iterable[Tally]) -> Tally:
    stack: list[Tally] = []
    for tally in tallies:
        pile(stack, tally)
    return sum(reversed(stack), Tally())


def rejoined(chunks: Tally) -> Tally:
    """From what `split` gave, laid end to end: a long row that was cut up is made whole."""
    cuts = np.flatnonzero(np.diff(chunks.ids) == 0) + 1
    if not len(cuts):
        return chunks
    return total(chunks.span(*rows) for rows in pairwise([0, *cuts.tolist(), len(chunks)]))
