"""What estimation needs from a store of counts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.sorted_ids import ABSENT, positions

Batch = TypeVar("Batch")

_LONG_ROW = 4096  # numbers
# Chosen, to bound memory. Phrases are read in batches of about equal weight, and a phrase weighs
# its mentions, within limits: a short row costs its page, and a long one's cells coincide.
_BATCH_WEIGHT = 1_000_000
_LEAST_WEIGHT, MOST_WEIGHT = 100, 1_000_000
_MOST_BATCHES_KEPT = 4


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

    def plus(self, other: "Mentioned") -> "Mentioned":
        """Like `total`, and quicker if the other is small."""
        is_new = positions(self.ids, other.ids) == ABSENT
        rows = self.ids.searchsorted(other.ids[is_new])
        ids, mentions = (
            np.insert(self.ids, rows, other.ids[is_new]),
            np.insert(self.mentions, rows, 0),
        )
        mentions[ids.searchsorted(other.ids)] += other.mentions
        return Mentioned(ids, mentions)

    def without(self, ids: Ints) -> "Mentioned":
        rows = positions(self.ids, ids)
        return Mentioned._make(np.delete(column, rows[rows != ABSENT]) for column in self)

    def less(self, other: "Mentioned") -> "Mentioned":
        rows, mentions = positions(self.ids, other.ids), self.mentions.copy()
        mentions[rows[rows != ABSENT]] -= other.mentions[rows != ABSENT]
        return Mentioned(self.ids, mentions)

    def at_least(self, least: int) -> "Mentioned":
        return self.take(np.flatnonzero(self.mentions >= least))

    def take(self, which: Ints | Bools | slice) -> "Mentioned":
        return Mentioned(self.ids[which], self.mentions[which])

    def batches(self) -> list[Ints]:
        """The ids, in parts whose rows fit in memory. There is always one."""
        numbers = self.mentions.clip(_LEAST_WEIGHT, MOST_WEIGHT).cumsum() // _BATCH_WEIGHT
        return np.split(self.ids, np.flatnonzero(np.diff(numbers)) + 1)


class Changes(NamedTuple):
    """What has happened to some counts since they were last asked."""

    added: list[Tally]  # as they arrived
    reduced: Ints  # the sorted ids whose counts fell, through a retraction or an abandoned fork


class Counts(Protocol):
    def mentioned(self) -> Iterable[Mentioned]:
        """All phrases and baselines, a range of ids at a time and in order.

        This reads every phrase, so it belongs in a full refresh only.
        """

    def select(self, ids: Ints) -> Tally:
        """The rows of those of the sorted `ids` that have been counted."""


class CountsInMemory:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def mentioned(self) -> Iterable[Mentioned]:
        return [Mentioned.of(self._tally)]

    def select(self, ids: Ints) -> Tally:
        return self._tally.select(ids)


class CountsWithBreaks:
    """Counts that call a function before each read, so that a long job gives way to others."""

    def __init__(self, counts: Counts, on_break: Callable[[], object]) -> None:
        self._counts, self._on_break = counts, on_break

    def mentioned(self) -> Iterable[Mentioned]:
        self._on_break()
        return self._counts.mentioned()

    def select(self, ids: Ints) -> Tally:
        self._on_break()
        return self._counts.select(ids)


class Batches(Generic[Batch]):
    """Something made from each batch of some phrases' rows, to go through more than once.

    If the rows are few it is kept. Otherwise they are read again each time.
    """

    def __init__(self, counts: Counts, phrases: Mentioned, make: Callable[[Tally], Batch]) -> None:
        self._counts, self._ids, self._make = counts, phrases.batches(), make
        self._kept = list(self._read()) if len(self._ids) <= _MOST_BATCHES_KEPT else []

    def __iter__(self) -> Iterator[Batch]:
        return iter(self._kept or self._read())

    def _read(self) -> Iterator[Batch]:
        return (self._make(self._counts.select(ids)) for ids in self._ids)


class CountsAtHand:
    """Counts, with some rows kept in memory, since a store reads a whole page for each."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._kept = Tally()

    def keep(self, rows: Tally) -> None:
        """Give each row only once. Long ones fill their pages, and are left to the store."""
        self._kept += rows.take(np.flatnonzero(np.diff(rows.bounds) < _LONG_ROW))

    def mentioned(self) -> Iterable[Mentioned]:
        return self._counts.mentioned()

    def select(self, ids: Ints) -> Tally:
        kept = self._kept.select(ids)
        return kept + self._counts.select(np.delete(ids, ids.searchsorted(kept.ids)))
