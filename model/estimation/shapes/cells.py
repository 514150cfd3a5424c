"""Phrases' counts in one cycle, as columns that can be summed into any table.

Only the three loops here visit every cell. All else works on the tables, in plain numpy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.counting.slots import (
    COUNT_MASK,
    FOLDS,
    FORMAT_1_AUTHOR_FOLDS,
    SLOT_SHIFT,
    bucket_in,
    country_regions,
    fold_in,
    is_format_1_slot,
    is_week_slot,
    region_in,
    year_in,
)
from timely_tips.model.counting.tally import Tally

Column = NDArray[np.int32]


class Cells(NamedTuple):
    row: Column  # a cell with a negative one is in no table
    region: Column
    year: Column
    bucket: Column
    fold: Column  # those of format 1 come after the `FOLDS` of today
    mentions: Floats

    def where(self, wanted: NDArray[np.bool_]) -> "Cells":
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted)
        return Cells._make(column.take(kept) for column in self)

    def regrouped(self, rows: Column) -> "Cells":
        """These cells under other row numbers, less those that are given a negative one."""
        return self._replace(row=rows).where(rows >= 0)


def cells_of(tally: Tally) -> tuple[Cells, Cells]:
    """The hour cells and the week cells."""
    starts, ends = tally.cell_ranges
    size = (ends - starts).sum()
    columns, mentions = np.empty((2, 5, size), np.int32), np.empty((2, size), np.float32)
    found = np.zeros(2, np.int64)
    _unpack(tally.data, starts, ends, country_regions(), columns, mentions, found)
    hours, weeks = (
        Cells._make((*columns[kind, :, :end], mentions[kind, :end]))
        for kind, end in enumerate(found)
    )
    return hours, weeks


def summed(weights: Floats, *axes: tuple[Column, int]) -> Floats:
    """A table of up to three axes. Each is every cell's position along it, and its length.

    >>> rows, days = np.array([0, 1, 1], np.int32), np.array([1, 0, 0], np.int32)
    >>> summed(np.array([1.0, 2, 3]), (rows, 2), (days, 2)).tolist()
    [[0.0, 1.0], [5.0, 0.0]]
    """
    table = np.zeros([length for _, length in axes], np.float32)
    _add(
        table.ravel(), np.asarray(weights, np.float32), *_addressing(table, [at for at, _ in axes])
    )
    return table


def picked(table: Floats, *positions: Column) -> Floats:
    """Each cell's entry in a table of up to three axes."""
    table, found = np.ascontiguousarray(table, np.float32), np.empty(len(positions[0]), np.float32)
    _pick(table.ravel(), found, *_addressing(table, list(positions)))
    return found


def _addressing(table: Floats, positions: list[Column]) -> tuple[Ints, Column, Column, Column]:
    """The steps along three axes, and the positions. An axis that is missing has no step."""
    steps = np.zeros(3, np.int64)
    steps[: table.ndim] = np.array(table.strides) // table.itemsize
    first, second, third = (np.asarray(at, np.int32) for at in (positions * 3)[:3])
    return steps, first, second, third


@loop
def _unpack(
    data: Ints,
    starts: Ints,
    ends: Ints,
    countries: Ints,
    columns: Column,
    mentions: Floats,
    found: Ints,
) -> None:
    for row in range(len(starts)):
        for cell in data[starts[row] : ends[row]]:
            slot = cell >> SLOT_SHIFT
            kind, fold = int(is_week_slot(slot)), fold_in(slot)
            at = found[kind]
            columns[kind, 0, at] = row
            columns[kind, 1, at] = region_in(slot, countries)
            columns[kind, 2, at] = year_in(slot)
            columns[kind, 3, at] = bucket_in(slot)
            is_old = is_format_1_slot(slot)
            columns[kind, 4, at] = FOLDS + fold % FORMAT_1_AUTHOR_FOLDS if is_old else fold
            mentions[kind, at] = cell & COUNT_MASK
            found[kind] += cell & COUNT_MASK > 0  # compounds may have emptied it


@loop
def _add(table: Floats, weights: Floats, steps: Ints, a: Column, b: Column, c: Column) -> None:
    for cell in range(len(weights)):
        if a[cell] >= 0:
            table[a[cell] * steps[0] + b[cell] * steps[1] + c[cell] * steps[2]] += weights[cell]


@loop
def _pick(table: Floats, found: Floats, steps: Ints, a: Column, b: Column, c: Column) -> None:
    for cell in range(len(found)):
        found[cell] = table[a[cell] * steps[0] + b[cell] * steps[1] + c[cell] * steps[2]]
