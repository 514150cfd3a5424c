"""Phrases' counts in one cycle, as columns that numpy can group in any way."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.counting.slots import (
    FOLDS,
    FORMAT_1_AUTHOR_FOLDS,
    are_weeks,
    hour_parts,
    week_parts,
)
from timely_tips.model.counting.tally import Tally


class Cells(NamedTuple):
    row: Ints
    region: Ints
    year: Ints
    bucket: Ints
    fold: Ints  # those of format 1 come after the `FOLDS` of today
    mentions: Floats

    def take(self, which: Ints | Bools) -> "Cells":
        return Cells._make(column[which] for column in self)

    def regrouped(self, rows: Ints) -> "Cells":
        """These cells under other row numbers, less those that are given a negative one."""
        cells = self._replace(row=rows)
        return cells if rows.min(initial=0) >= 0 else cells.take(np.flatnonzero(rows >= 0))


def cells_of(tally: Tally) -> tuple[Cells, Cells]:
    """The hour cells and the week cells."""
    rows, slots, counts = tally.cells()
    weekly = are_weeks(slots)
    kinds = []
    for is_kind, parts_of in ((~weekly, hour_parts), (weekly, week_parts)):
        chosen = np.flatnonzero(is_kind & (counts > 0))  # compounds may have emptied a cell
        region, year, bucket, fold, is_old = parts_of(slots[chosen])
        fold[is_old] = FOLDS + fold[is_old] % FORMAT_1_AUTHOR_FOLDS
        kinds.append(Cells(rows[chosen], region, year, bucket, fold, counts[chosen].astype(float)))
    return kinds[0], kinds[1]


def summed(weights: Floats, *axes: tuple[Ints, int]) -> Floats:
    """A table of sums. Each axis is every cell's position along it, and its length."""
    positions, lengths = axes[0][0], [length for _, length in axes]
    for along, length in axes[1:]:
        positions = positions * length + along
    return np.bincount(positions, weights, np.prod(lengths)).astype(np.float32).reshape(lengths)
