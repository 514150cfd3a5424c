"""What estimation needs from a store of counts."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.sorted_ids import ABSENT, positions

_LONG_ROW = 4096  # numbers


class Mentioned(NamedTuple):
    """Phrases, and how many shouts hold each."""

    ids: Ints  # sorted
    mentions: Ints

    @classmethod
    def of(cls, tally: Tally) -> "Mentioned":
        return cls(tally.ids, tally.mentions())

    @classmethod
    def joined(cls, parts: Sequence["Mentioned"]) -> "Mentioned":
        none = np.empty(0, np.int64)
        return cls(*map(np.concatenate, zip((none, none), *parts, strict=True)))

    @classmethod
    def total(cls, parts: Sequence["Mentioned"]) -> "Mentioned":
        ids, mentions = cls.joined(parts)
        order = ids.argsort(kind="stable")  # which merges sorted runs
        ids = ids[order]
        firsts = np.flatnonzero(np.diff(ids, prepend=-1))
        return cls(ids[firsts], np.add.reduceat(mentions[order], firsts))

    def between(self, first_id: int, last_id: int) -> "Mentioned":
        rows = slice(self.ids.searchsorted(first_id), self.ids.searchsorted(last_id, "right"))
        return Mentioned(self.ids[rows], self.mentions[rows])

    def less(self, other: "Mentioned") -> "Mentioned":
        rows, mentions = positions(self.ids, other.ids), self.mentions.copy()
        mentions[rows[rows != ABSENT]] -= other.mentions[rows != ABSENT]
        return Mentioned(self.ids, mentions)

    def at_least(self, least: int) -> "Mentioned":
        rows = np.flatnonzero(self.mentions >= least)
        return Mentioned(self.ids[rows], self.mentions[rows])


class Changes(NamedTuple):
    """What has happened to some counts since they were last asked."""

    added: list[Tally]  # as they arrived
    reduced: Ints  # the sorted ids whose counts fell, through a retraction or an abandoned fork


class Counts(Protocol):
    def frequent(self, least: int) -> Mentioned:
        """All phrases and baselines with `least` mentions.

        This reads every phrase, so it belongs in a full refresh only.
        """

    def select(self, ids: Ints) -> Tally:
        """The rows of those of the sorted `ids` that have been counted."""


class CountsInMemory:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def frequent(self, least: int) -> Mentioned:
        return Mentioned.of(self._tally).at_least(least)

    def select(self, ids: Ints) -> Tally:
        return self._tally.select(ids)


class CountsAtHand:
    """Counts, with some rows kept in memory, since a store reads a whole page for each."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._kept = Tally()

    def keep(self, rows: Tally) -> None:
        """Give each row only once. Long ones fill their pages, and are left to the store."""
        self._kept += rows.take(np.flatnonzero(np.diff(rows.bounds) < _LONG_ROW))

    def frequent(self, least: int) -> Mentioned:
        return self._counts.frequent(least)

    def select(self, ids: Ints) -> Tally:
        kept = self._kept.select(ids)
        return kept + self._counts.select(np.delete(ids, ids.searchsorted(kept.ids)))
