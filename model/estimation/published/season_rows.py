"""The published seasons: a few curves for each phrase that has any, each for a set of regions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.compiling import kernel
from timely_tips.model.estimation.published.scopes import address_of

# A tip is out of season when its terms sum to the first of these and one reaches the second.
# Mildly summery words never do, however many of them a tip lists.
OUT_OF_SEASON = -1.2
OUT_OF_SEASON_TERM = -1.0

_STEP = np.float32(1 / 32)  # one byte then spans -4 to 4
_LIMIT = np.iinfo(np.int8).max


class SeasonRows(NamedTuple):
    """Rows in order of phrase id. Of a phrase's rows, the last whose scope holds a region wins.

    A score is the natural log of how much more often than usual the phrase is said that week.
    Without a row, a phrase scores 0.
    """

    ids: Ints
    masks: Ints  # with `values`, the scope (see `scopes`)
    values: Ints
    steps: NDArray[np.int8]  # [row, week]: the score, in 32nds

    @classmethod
    def of(cls, ids: Ints, masks: Ints, values: Ints, scores: Floats) -> "SeasonRows":
        steps = np.rint(scores / _STEP).clip(-_LIMIT, _LIMIT).astype(np.int8)
        return cls(ids, masks, values, steps).take(ids.argsort(kind="stable"))

    @classmethod
    def empty(cls) -> "SeasonRows":
        none = np.empty(0, np.int64)
        return cls(none, none, none, np.empty((0, WEEKS), np.int8))

    @classmethod
    def concatenate(cls, parts: Iterable["SeasonRows"]) -> "SeasonRows":
        """Where scopes overlap, later parts win."""
        rows = cls(*map(np.concatenate, zip(cls.empty(), *parts, strict=True)))
        return rows.take(rows.ids.argsort(kind="stable"))

    def take(self, which: Ints | Bools) -> "SeasonRows":
        return SeasonRows(self.ids[which], self.masks[which], self.values[which], self.steps[which])

    def replaced(self, ids: Ints, newer: "SeasonRows") -> "SeasonRows":
        """These rows with none for `ids`, and with the newer ones."""
        return self.concatenate([self.take(~np.isin(self.ids, ids)), newer])

    def at(self, ids: Ints, week: int, region: int) -> Floats:
        """Each phrase's score in one week and region."""
        return _scores(*self, ids, np.array([address_of(region)]), week, 1).ravel()

    def curve(self, phrase: int, region: int) -> Floats:
        """One phrase's 48 scores in a region."""
        return self.curves(np.array([phrase]), np.array([address_of(region)])).ravel()

    def curves(self, ids: Ints, addresses: Ints) -> Floats:
        """The 48 scores of each phrase, at one address or each at its own."""
        return _scores(*self, ids, addresses, 0, WEEKS)


@kernel
def _scores(
    ids: Ints,
    masks: Ints,
    values: Ints,
    steps: NDArray[np.int8],
    wanted: Ints,
    addresses: Ints,
    first_week: int,
    weeks: int,
) -> Floats:
    scores = np.zeros((len(wanted), weeks), np.float32)
    for index in range(len(wanted)):
        address = addresses[min(index, len(addresses) - 1)]
        row = np.searchsorted(ids, wanted[index], "right") - 1
        while row >= 0 and ids[row] == wanted[index]:
            if address & masks[row] == values[row]:
                for week in range(weeks):
                    scores[index, week] = steps[row, first_week + week] * _STEP
                break
            row -= 1
    return scores
