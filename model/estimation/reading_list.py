"""Which phrases a delta reads again. It reads a bounded amount, however long the history is."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.counts import MOST_WEIGHT, Counts, Mentioned
from timely_tips.model.estimation.phrase_limit import PhraseLimit
from timely_tips.model.estimation.privacy import LEAST_VOICES
from timely_tips.model.sorted_ids import among, distinct, values_at
from timely_tips.model.text.phrases import lengths_of

# All chosen. A phrase is due when it has grown by a share, since less hardly moves its curve. One
# with many mentions is slow to read and slower to change, so between these sizes the share rises.
_MANY_MENTIONS, _GROWTH = (10_000, 50_000), (0.05, 0.25)
# A phrase that the model lacks is looked up after one new mention for each so many shouts, up to
# `LEAST_VOICES`. In a large store, looking up every rare phrase would read most of its pages.
_SHOUTS_PER_MENTION = 200_000
_MOST_UNREAD = 500_000  # phrases
# A delta reads about this many mentions, which takes under a second. Finding a phrase in the store
# costs as much as reading a mention for each so many shouts, within limits.
_MENTIONS_PER_DELTA = 8_000_000
_SHOUTS_PER_SEARCH_COST, _SEARCH_COSTS = 20_000, (30, 1500)
_QUEUE_SHARE = 0.25  # that each queue gets, however many phrases are due


class Reading(NamedTuple):
    phrases: Mentioned  # with about their mentions
    stale: Ints  # those of them that a refit asked for


class ReadingList:
    """A phrase is to be read for one of three reasons.

    - It is *due*: enough of its mentions are *unread*. The most overdue come first, but
      before them any that this delta's shouts alone make due: news must not wait for a backlog.
    - It has *fallen*, through a retraction. Small ones are all read at once, since they may have
      to leave the model. Large ones wait in a queue.
    - It is *stale*: a refit has changed what phrases share. These wait in another queue.
    """

    def __init__(self, limit: PhraseLimit) -> None:
        self._limit, self._shouts = limit, 0
        self._unread = Mentioned.joined([])  # the mentions since each was last read
        self._due = self._fallen = np.empty(0, np.int64)  # the first sorted, the second a queue
        self._news = Mentioned.joined([])  # the last mentions, where they alone are enough
        self._stale = Mentioned.joined([])

    def __len__(self) -> int:
        """The phrases that are waiting to be read."""
        return len(self._due) + len(self._fallen) + len(self._stale.ids)

    def add_changes(self, added: Mentioned, fallen: Ints, shouts: int) -> None:
        """Take in new mentions, the ids whose counts fell, and the number of all shouts."""
        added, self._shouts = added.take(lengths_of(added.ids) > 0), shouts
        self._unread = self._unread.plus(added)
        added = added.take(self._overdue(added.ids) >= 1)
        self._news = added.take(self._suddenness(added) >= 1)
        due = distinct([self._due, added.ids])
        self._due = due[~among(np.sort(self._stale.ids), due) | among(self._news.ids, due)]
        is_new = among(self._limit.held.ids, fallen) & ~among(np.sort(self._fallen), fallen)
        self._fallen = np.append(self._fallen, fallen[is_new])
        if len(self._unread.ids) > _MOST_UNREAD:
            self._forget_the_rarest()

    def add_stale(self, phrases: Mentioned) -> None:
        """The longer are read first, since their words are separated from them.

        Any that an earlier refit left stale stay in front, so that each is read in the end.
        """
        is_new = ~among(np.sort(self._stale.ids), phrases.ids)
        self._stale = phrases.take(np.lexsort((-lengths_of(phrases.ids), is_new)))

    def mentions(self, ids: Ints, counts: Counts) -> Mentioned:
        """Of the sorted `ids`. Long rows are not read, so a large phrase's may trail its fall."""
        sized = self._sized(ids)
        may_be_less = among(np.sort(self._fallen), ids) & (sized.mentions < _MANY_MENTIONS[0])
        is_known = among(self._limit.held.ids, ids) & ~may_be_less
        read = (Mentioned.of(counts.select(batch)) for batch in sized.take(~is_known).batches())
        return Mentioned.total([sized.take(is_known), *read])

    def take(self, is_hurried: bool) -> Reading:
        """What to read now. A hurried delta reads only phrases that have fallen."""
        fallen = self._sized(self._fallen)
        is_small = fallen.mentions < _MANY_MENTIONS[0]
        queues = [fallen.take(~is_small)]
        queues = queues if is_hurried else [self._due_in_order(), *queues, self._stale]

        share, left, taken = _QUEUE_SHARE * _MENTIONS_PER_DELTA, _MENTIONS_PER_DELTA, []
        for number, queue in enumerate(queues, 1):
            kept_back = share * sum(bool(len(later.ids)) for later in queues[number:])
            costs = self._costs(queue.mentions)
            cut = (costs.cumsum() - costs).searchsorted(max(left - kept_back, share))
            taken.append(queue.take(slice(cut)))
            left -= costs[:cut].sum()
        stale = np.empty(0, np.int64) if is_hurried else taken[-1].ids
        self._stale = self._stale.take(slice(len(stale), None))
        return Reading(Mentioned.total([fallen.take(is_small), *taken]), np.sort(stale))

    def strike_off(self, read: Ints) -> None:
        self._unread = self._unread.without(read)
        self._due, self._fallen = (ids[~among(read, ids)] for ids in (self._due, self._fallen))

    def _due_in_order(self) -> Mentioned:
        news = Mentioned(self._due, values_at(*self._news, self._due))
        order = np.lexsort((-self._overdue(self._due), -self._suddenness(news)))
        return self._sized(self._due).take(order)

    def _sized(self, ids: Ints) -> Mentioned:
        """With the most mentions that each is likely to have."""
        had = values_at(*self._limit.held, ids)
        before = np.where(had > 0, had, self._limit.bar(ids))
        return Mentioned(ids, before + values_at(*self._unread, ids))

    def _overdue(self, ids: Ints) -> Floats:
        return np.asarray(values_at(*self._unread, ids) / self._needed(ids))

    def _suddenness(self, added: Mentioned) -> Floats:
        """Like `_overdue`, of these mentions alone, and against all that came before them."""
        before = self._sized(added.ids).mentions - added.mentions
        return np.asarray(added.mentions / np.maximum(self._needed(added.ids), _GROWTH[0] * before))

    def _needed(self, ids: Ints) -> Floats:
        """The unread mentions that make each phrase due."""
        had = values_at(*self._limit.held, ids)
        least_new = min(self._shouts / _SHOUTS_PER_MENTION, LEAST_VOICES)
        needed = np.where(
            had > 0,
            had * np.interp(had, _MANY_MENTIONS, _GROWTH),
            np.maximum(_GROWTH[0] * self._limit.bar(ids), least_new),
        )
        return np.maximum(needed, 1)

    def _costs(self, mentions: Ints) -> Ints:
        search = np.clip(self._shouts // _SHOUTS_PER_SEARCH_COST, *_SEARCH_COSTS)
        return np.asarray(mentions.clip(max=MOST_WEIGHT) + search)

    def _forget_the_rarest(self) -> None:
        """Of the phrases that the model lacks. The next choice of phrases sees all mentions."""
        ids = self._unread.ids
        overdue = np.where(among(self._limit.held.ids, ids), np.inf, self._overdue(ids))
        self._unread = self._unread.take(overdue > min(np.median(overdue), 0.99))
