"""The layout of a tally's rows, and the compiled loops that walk them."""

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.counting.slots import COUNT_MASK, SLOT_SHIFT, is_week_slot

HEADER = 2  # a row's id, then its number of cells and its spelling's length in bytes
CELLS_SHIFT = 32
SPELLING_MASK = (1 << CELLS_SHIFT) - 1
_STRIDE = 32  # rows that a search passes over at once


@inlined
def sizes_of(cells: int, spelling_bytes: int) -> int:
    """The second number of a row's header."""
    return cells << CELLS_SHIFT | spelling_bytes


@inlined
def cell_count(sizes: int) -> int:
    return sizes >> CELLS_SHIFT


@inlined
def spelling_size(sizes: int) -> int:
    return sizes & SPELLING_MASK


@inlined
def head_size(sizes: int) -> int:
    """The numbers before a row's cells, given the second number of its header."""
    return HEADER + (spelling_size(sizes) + 7 >> 3)


@inlined
def row_size(sizes: int) -> int:
    return head_size(sizes) + cell_count(sizes)


@inlined
def copy(source: Ints, start: int, end: int, target: Ints, at: int) -> int:
    """Copy `source[start:end]` to `target[at:]`, and return where it ends there."""
    for step in range(end - start):
        target[np.uint64(at + step)] = source[np.uint64(start + step)]  # unsigned: no wraparound
    return at + end - start


@kernel
def row_bounds(data: Ints) -> Ints:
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
def find_rows(ids: Ints, wanted: Ints, rows: Ints) -> int:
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
def copy_ranges(data: Ints, starts: Ints, ends: Ints, out: Ints) -> None:
    at = 0
    for row in range(len(starts)):
        at = copy(data, starts[row], ends[row], out, at)


@loop
def count_mentions(data: Ints, starts: Ints, ends: Ints, mentions: Ints) -> None:
    for row in range(len(starts)):
        in_all = 0
        for step in range(ends[row] - starts[row]):
            cell = data[np.uint64(starts[row] + step)]
            in_all += (cell & COUNT_MASK) * is_week_slot(cell >> SLOT_SHIFT)
        mentions[row] = in_all


@loop
def add_rows(left: Ints, right: Ints, out: Ints) -> int:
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
        has_spelling = spelling_size(left[i + 1]) > 0, spelling_size(right[j + 1]) > 0
        if (has_spelling[0], cell_count(left[i + 1])) >= (
            has_spelling[1],
            cell_count(right[j + 1]),
        ):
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
        out[row + 1] = sizes_of(at - first_cell, spelling_size(out[row + 1]))
        i, j = left_end, right_end
    return copy(right, j, len(right), out, copy(left, i, len(left), out, at))


@loop
def subtract_rows(left: Ints, right: Ints, out: Ints) -> int:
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
        out[row + 1] = sizes_of(at - first_cell, spelling_size(out[row + 1]))
        at, i = at if at > first_cell else row, left_end
    return at
