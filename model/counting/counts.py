"""What estimation needs from a store of counts."""

from typing import Protocol

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.tally import Tally


class Counts(Protocol):
    def frequent(self, least: int) -> tuple[Ints, Ints]:
        """The sorted ids of all phrases and baselines with `least` mentions, and their mentions.

        This reads everything, so it belongs in a full refresh only.
        """

    def select(self, ids: Ints) -> Tally:
        """The rows of those of the sorted `ids` that have been counted."""


class CountsInMemory:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def frequent(self, least: int) -> tuple[Ints, Ints]:
        mentions = self._tally.mentions()
        return self._tally.ids[mentions >= least], mentions[mentions >= least]

    def select(self, ids: Ints) -> Tally:
        return self._tally.select(ids)
