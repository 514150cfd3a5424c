"""Nothing is published of a phrase that too few people have used: it could single one out."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import loop
from timely_tips.model.counting.slots import SLOT_SHIFT, fold_in, is_format_1_slot, is_week_slot
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.shapes.cells import Grid, cells_of
from timely_tips.model.estimation.shapes.cycles import weeks_of_year

LEAST_VOICES = 5  # chosen
_NEARLY_ALL, _ENOUGH_SHOUTS = 0.9, 100  # chosen: four of 64 folds hold far less of any crowd


class Usage(NamedTuple):
    """By row. Delivering shouts again changes neither."""

    voices: Ints  # the occupied folds: never more than the authors and anonymous texts
    occasions: Ints  # the different weeks, places and folds together


def usage_of(rows: Tally) -> Usage:
    folds, occasions = np.zeros((len(rows), 2), np.int64), np.zeros(len(rows), np.int64)
    _mark(rows.data, *rows.cell_ranges, folds, occasions)
    # One voice may have a fold in each format, so the two do not add up.
    voices = np.unpackbits(folds.view(np.uint8)).reshape(-1, 2, 64).sum(axis=2, dtype=np.int64)
    return Usage(voices.max(axis=1), occasions)


def has_few_voices(shouts: Tally) -> bool:
    """Whether too few folds to publish anything hold nearly all of these rows' counts."""
    sizes = np.sort(cells_of(shouts, Grid.pooled(weeks_of_year())).by_fold().sum(axis=0))
    loudest = sizes[1 - LEAST_VOICES :].sum()
    return bool(sizes.sum() >= _ENOUGH_SHOUTS and loudest > _NEARLY_ALL * sizes.sum())


@loop
def _mark(data: Ints, starts: Ints, ends: Ints, folds: Ints, occasions: Ints) -> None:
    """Set a bit for each fold that a row occupies, in each format."""
    for row in range(len(starts)):
        for at in range(starts[row], ends[row]):
            slot = data[at] >> SLOT_SHIFT
            folds[row, int(is_format_1_slot(slot))] |= 1 << fold_in(slot)
            occasions[row] += is_week_slot(slot)
