"""Sparse counts of phrases: the one structure that is counted, stored, sent and summed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.counting.slots import COUNT_MASK, FIRST_SEASON_SLOT, SLOT_SHIFT
from timely_tips.model.sorted_ids import among

HEADER = 2  # a row's id, then its number of cells and its spelling's length in bytes
_STRIDE = 32  # rows that a search passes over at once


class Tally:
    """Rows in order of phrase id, end to end in one array of 64-bit numbers.

    A row is its id, its sizes, its spelling in UTF-8 padded to whole numbers, and its cells in
    order of slot (see `slots`). Any run of whole rows is a tally too, so one is stored and split
    by slicing. Tallies never change.
    """

    def __init__(self, data: Ints | None = None) -> None:
        self.data = np.empty(0, np.int64) if data is None else data
        self.data.flags.writeable = False

    @cached_property
    def bounds(self) -> Ints:
        """Row `i` is `data[bounds[i]:bounds[i + 1]]`."""
        return _bounds(self.data)

    @cached_property
    def ids(self) -> Ints:
        return self.data[self.bounds[:-1]]

    @cached_property
    def cell_ranges(self) -> tuple[Ints, Ints]:
        """Where each row's cells start and end in `data`."""
        ends = self.bounds[1:]
        return ends - (self.data[self.bounds[:-1] + 1] >> 32), ends

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __add__(self, other: "Tally") -> "Tally":
        if not len(self.data) or not len(other.data):
            return self if len(self.data) else other
        total = np.empty(len(self.data) + len(other.data), np.int64)
        total.resize(_add(self.data, other.data, total), refcheck=False)
        return Tally(total)

    def __sub__(self, other: "Tally") -> "Tally":
        """No count goes below zero. Empty cells are left out, and so are rows with none."""
        if not len(self.data) or not len(other.data):
            return self
        rest = np.empty(len(self.data), np.int64)
        rest.resize(_subtract(self.data, other.data, rest), refcheck=False)
        return Tally(rest)

    def without_spellings(self, ids: Ints) -> "Tally":
        """The same counts, with no spelling for the sorted `ids`."""
        is_blanked = among(ids, self.ids)
        starts, (first_cells, ends) = self.bounds[:-1], self.cell_ranges
        head_ends = np.where(is_blanked, starts + HEADER, first_cells)
        data = self.data.copy()
        data[starts[is_blanked] + 1] &= ~COUNT_MASK
        kept = np.column_stack((starts, first_cells)), np.column_stack((head_ends, ends))
        return Tally(Tally(data)._gather(*(edges.ravel() for edges in kept)))

    def mentions(self) -> Ints:
        """How many shouts hold each phrase."""
        return self._mentions

    @cached_property
    def _mentions(self) -> Ints:
        mentions = np.empty(len(self), np.int64)
        _count_mentions(self.data, *self.cell_ranges, mentions)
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
        ends = starts + (self.data[self.bounds[:-1] + 1] & COUNT_MASK)
        return [
            str(text[a:b], "utf-8") for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

    def select(self, ids: Ints) -> "Tally":
        """The rows of those of the sorted `ids` that are present."""
        rows = np.empty(len(ids), np.int64)
        return self.take(rows[: _find(self.ids, ids, rows)])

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
            piece[1] = (len(piece) - len(head)) << 32 | head[1] & COUNT_MASK
            yield Tally(piece)

    def _gather(self, starts: Ints, ends: Ints) -> Ints:
        gathered = np.empty((ends - starts).sum(), np.int64)
        _copy_ranges(self.data, starts, ends, gathered)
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


def joined(tallies: Iterable[Tally]) -> Tally:
    """The sum of tallies that follow one another in order of id."""
    held = [tally for tally in tallies if len(tally)]
    if any(before.ids[-1] >= after.ids[0] for before, after in pairwise(held)):
        return total(held)  # a long row was split between two of them
    return Tally(np.concatenate([tally.data for tally in held])) if held else Tally()


@inlined
def head_size(sizes: int) -> int:
    """The numbers before a row's cells, given the second number of its header."""
    return HEADER + ((sizes & COUNT_MASK) + 7 >> 3)


@inlined
def row_size(sizes: int) -> int:
    return head_size(sizes) + (sizes >> 32)


@inlined
def copy(source: Ints, start: int, end: int, target: Ints, at: int) -> int:
    """Copy `source[start:end]` to `target[at:]`, and return where it ends there."""
    for step in range(end - start):
        target[np.uint64(at + step)] = source[np.uint64(start + step)]  # unsigned: no wraparound
    return at + end - start


@kernel
def _bounds(data: Ints) -> Ints:
    bounds = np.empty(len(data) // HEADER + 1, np.int64)
    rows = at = 0
    while at < len(data) - 1:
        bounds[rows] = at
        rows += 1
        if data[at + 1] < 0:
            break
        at += row_size(data[at + 1])
    if at != len(data):
        raise ValueError("a tally's rows do not fill it")
    bounds[rows] = at
    return bounds[: rows + 1].copy()


@loop
def _find(ids: Ints, wanted: Ints, rows: Ints) -> int:
    """List the rows of the wanted ids, and return how many there are."""
    row = found = 0
    for phrase in wanted:
        while row + _STRIDE < len(ids) and ids[row + _STRIDE] <= phrase:
            row += _STRIDE
        while row < len(ids) and ids[row] < phrase:
            row += 1
        rows[found] = row
        found += row < len(ids) and ids[row] == phrase
    return found


@loop
def _copy_ranges(data: Ints, starts: Ints, ends: Ints, out: Ints) -> None:
    at = 0
    for row in range(len(starts)):
        at = copy(data, starts[row], ends[row], out, at)


@loop
def _count_mentions(data: Ints, starts: Ints, ends: Ints, mentions: Ints) -> None:
    for row in range(len(starts)):
        in_all = 0
        for step in range(ends[row] - starts[row]):
            cell = data[np.uint64(starts[row] + step)]
            in_all += (cell & COUNT_MASK) * (cell >= FIRST_SEASON_SLOT << SLOT_SHIFT)
        mentions[row] = in_all


@loop
def _add(left: Ints, right: Ints, out: Ints) -> int:
    """Merge two tallies into `out`, and return the size of the result."""
    i = j = at = 0
    while i < len(left) and j < len(right):
        left_end, right_end = i + row_size(left[i + 1]), j + row_size(right[j + 1])
        if left[i] < right[j]:
            at, i = copy(left, i, left_end, out, at), left_end
            continue
        if left[i] > right[j]:
            at, j = copy(right, j, right_end, out, at), right_end
            continue
        row, left_cell, right_cell = at, i + head_size(left[i + 1]), j + head_size(right[j + 1])
        # The row with more cells has seen more spellings, unless its own has been erased.
        has_spelling = left[i + 1] & COUNT_MASK > 0, right[j + 1] & COUNT_MASK > 0
        if (has_spelling[0], left[i + 1] >> 32) >= (has_spelling[1], right[j + 1] >> 32):
            first_cell = at = copy(left, i, left_cell, out, at)
        else:
            first_cell = at = copy(right, j, right_cell, out, at)
        while left_cell < left_end and right_cell < right_end:
            # No branches here: which side comes next is a coin toss.
            a, b = left[np.uint64(left_cell)], right[np.uint64(right_cell)]
            slot_a, slot_b = a >> SLOT_SHIFT, b >> SLOT_SHIFT
            out[np.uint64(at)] = min(a, b) + (max(a, b) & COUNT_MASK) * (slot_a == slot_b)
            left_cell += slot_a <= slot_b
            right_cell += slot_b <= slot_a
            at += 1
        at = copy(right, right_cell, right_end, out, copy(left, left_cell, left_end, out, at))
        out[row + 1] = (at - first_cell) << 32 | out[row + 1] & COUNT_MASK
        i, j = left_end, right_end
    return copy(right, j, len(right), out, copy(left, i, len(left), out, at))


@loop
def _subtract(left: Ints, right: Ints, out: Ints) -> int:
    """Write `left` less `right` into `out`, and return the size of the result."""
    i = j = at = 0
    while i < len(left):
        while j < len(right) and right[j] < left[i]:
            j += row_size(right[j + 1])
        right_cell = right_end = 0
        if j < len(right) and right[j] == left[i]:
            right_cell, right_end = j + head_size(right[j + 1]), j + row_size(right[j + 1])
        row, left_cell, left_end = at, i + head_size(left[i + 1]), i + row_size(left[i + 1])
        first_cell = at = copy(left, i, left_cell, out, at)
        for cell in left[left_cell:left_end]:
            while right_cell < right_end and right[right_cell] >> SLOT_SHIFT < cell >> SLOT_SHIFT:
                right_cell += 1
            taken = 0
            if right_cell < right_end and right[right_cell] >> SLOT_SHIFT == cell >> SLOT_SHIFT:
                taken = right[right_cell] & COUNT_MASK
            if cell & COUNT_MASK > taken:
                out[at] = cell - taken
                at += 1
        out[row + 1] = (at - first_cell) << 32 | out[row + 1] & COUNT_MASK
        at, i = at if at > first_cell else row, left_end
    return at
