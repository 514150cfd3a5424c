"""Which phrases a delta reads again. It reads a bounded amount, however long the history is."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.counts import MOST_WEIGHT, Mentioned
from timely_tips.model.estimation.phrase_limit import PhraseLimit
from timely_tips.model.estimation.privacy import LEAST_VOICES
from timely_tips.model.sorted_ids import among, distinct, values_at
from timely_tips.model.text.phrases import lengths_of

# All chosen. A phrase is due when it has grown by a share, since less hardly moves its curve. One
# with many mentions is slow to read and slower to change, so between these sizes the share rises.
_MANY_MENTIONS, _GROWTH = (10_000, 50_000), (0.05, 0.25)
# A phrase that the model lacks is looked up after one new mention for each so many shouts, up to
# `LEAST_VOICES`. In a large store, looking up every rare phrase would read most of its pages.
_SHOUTS_A_MENTION = 200_000
_MOST_UNREAD = 500_000  # phrases
# A delta reads about this many mentions, which takes under a second. Finding a phrase in the store
# costs as much as reading a mention for each so many shouts, up to a limit.
_MENTIONS_A_DELTA = 8_000_000
_SHOUTS_A_STEP, _SEARCH_COSTS = 20_000, (30, 1500)
_STALE_SHARE = 0.25  # that a refit gets, however much else is due


class ReadingList:
    """The most overdue phrases come first. What is left of a delta goes to stale ones."""

    def __init__(self, limit: PhraseLimit) -> None:
        self._limit = limit
        self._unread = Mentioned.joined([])  # the mentions since each was last read
        self._due = self._reduced = np.empty(0, np.int64)
        self._stale = Mentioned.joined([])  # in the order of reading
        self._shouts = 0

    def __len__(self) -> int:
        """The phrases that are waiting to be read."""
        return len(self._due) + len(self._stale.ids)

    @property
    def has_stale(self) -> bool:
        return bool(len(self._stale.ids))

    def note(self, added: Mentioned, reduced: Ints, shouts: int) -> None:
        """Take in new mentions, the sorted ids whose counts fell, and the number of all shouts."""
        added, self._shouts = added.take(lengths_of(added.ids) > 0), shouts
        self._unread = self._unread.plus(added)
        self._reduced = distinct([self._reduced, reduced[among(self._limit.held.ids, reduced)]])
        self._due = distinct([self._due, self._reduced, added.ids[self._overdue(added.ids) >= 1]])
        if len(self._unread.ids) > _MOST_UNREAD:
            self._forget_the_rarest()

    def add_stale(self, phrases: Mentioned) -> None:
        """Have all of these read, the longer first, since their words are separated from them."""
        self._stale = phrases.take((-lengths_of(phrases.ids)).argsort(kind="stable"))

    def mentions(self, ids: Ints) -> Ints:
        """Of held phrases, without reading them; 0 if they are not known."""
        had = values_at(*self._limit.held, ids)
        return np.where((had > 0) & ~among(self._reduced, ids), had + self._unread_of(ids), 0)

    def take(self, is_hurried: bool) -> tuple[Mentioned, Ints]:
        """The phrases to read now, with about their mentions, and which of them were stale.

        A hurried delta reads only phrases whose counts fell, since it cannot publish them unread.
        """
        ids = self._reduced if is_hurried else self._due
        had = values_at(*self._limit.held, ids)
        sizes = np.where(had > 0, had, self._limit.bar(ids)) + self._unread_of(ids)
        # A small phrase whose count fell may have to leave the model.
        is_urgent = among(self._reduced, ids) & (had < _MANY_MENTIONS[0])
        order = np.argsort(-np.where(is_urgent, np.inf, self._overdue(ids)), kind="stable")
        reserved = _STALE_SHARE * _MENTIONS_A_DELTA if self.has_stale else 0
        fitting = self._fitting(sizes[order], _MENTIONS_A_DELTA - reserved)
        rows = order[: max(fitting, is_urgent.sum())]
        left = max(_MENTIONS_A_DELTA - self._costs(sizes[rows]).sum(), reserved)
        cut = 0 if is_hurried else self._fitting(self._stale.mentions, left)
        stale, self._stale = self._stale.take(slice(cut)), self._stale.take(slice(cut, None))
        due = Mentioned(ids[rows], sizes[rows])
        return Mentioned.total([due, stale]), np.sort(stale.ids)

    def strike_off(self, read: Ints) -> None:
        self._unread = self._unread.without(read)
        self._due, self._reduced = (ids[~among(read, ids)] for ids in (self._due, self._reduced))

    def _overdue(self, ids: Ints) -> Floats:
        """Each phrase's unread mentions, over those that make it due."""
        had = values_at(*self._limit.held, ids)
        least_new = min(max(self._shouts / _SHOUTS_A_MENTION, 1), LEAST_VOICES)
        needed = np.where(
            had > 0,
            had * np.interp(had, _MANY_MENTIONS, _GROWTH),
            np.maximum(_GROWTH[0] * self._limit.bar(ids), least_new),
        )
        return np.asarray(self._unread_of(ids) / np.maximum(needed, 1))

    def _unread_of(self, ids: Ints) -> Ints:
        return values_at(*self._unread, ids)

    def _costs(self, mentions: Ints) -> Ints:
        search = np.clip(self._shouts // _SHOUTS_A_STEP, *_SEARCH_COSTS)
        return np.asarray(mentions.clip(max=MOST_WEIGHT) + search)

    def _fitting(self, mentions: Ints, budget: float) -> int:
        """How many of these phrases are begun before the budget is spent."""
        costs = self._costs(mentions)
        return int((costs.cumsum() - costs).searchsorted(budget))

    def _forget_the_rarest(self) -> None:
        """Of the phrases that the model lacks. The next choice of phrases sees all mentions."""
        ids = self._unread.ids
        overdue = np.where(among(self._limit.held.ids, ids), np.inf, self._overdue(ids))
        self._unread = self._unread.take(overdue > min(np.median(overdue), 0.99))
