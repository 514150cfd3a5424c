"""Which phrases a model of limited size holds, and which of them a delta must read again."""

from collections.abc import Callable

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.estimation.privacy import LEAST_VOICES
from timely_tips.model.sorted_ids import among, distinct, values_at
from timely_tips.model.text.phrases import lengths_of

# All chosen.
_WORD_WEIGHT = 20  # a word is always a term, and few longer phrases are
_HEADROOM = 0.25  # how far deltas may take a model past its limit, until the next snapshot
_GROWTH = 0.05  # less than this hardly moves a curve
# A phrase that the model lacks is looked up after one new mention for each so many shouts, up to
# `LEAST_VOICES`. In a large store, looking up every rare phrase would read most of its pages.
_SHOUTS_A_MENTION = 200_000
_MOST_WAITING = 500_000  # phrases


class PhraseLimit:
    """The most mentioned are held, with words preferred. Listed phrases always fit."""

    def __init__(self, most: int, is_listed: Callable[[Ints], Bools]) -> None:
        self._most, self._is_listed = most, is_listed
        self._best_refused = self._room = 0
        self.held = Mentioned.joined([])  # with the mentions that each had when it was last read
        self._unread = Mentioned.joined([])  # the mentions since then

    def choose(self, frequent: Mentioned) -> Ints:
        """The sorted ids for a snapshot."""
        ids, mentions = (column[lengths_of(frequent.ids) > 0] for column in frequent)
        merits = _merits(ids, mentions)
        if len(ids) > self._most:
            self._best_refused = int(np.partition(merits, -self._most - 1)[-self._most - 1])
        kept = merits > self._best_refused
        kept[np.flatnonzero(merits == self._best_refused)[: self._most - kept.sum()]] = True
        self._room = int(self._most * (1 + _HEADROOM)) - int(kept.sum())
        return np.asarray(ids[kept | self._is_listed(ids)])

    def due(self, added: Mentioned, reduced: Ints, shouts: int) -> Ints:
        """Note new mentions, and return the sorted ids that are worth reading again."""
        ids, unread = Mentioned.total([self._unread, added])
        had = values_at(*self.held, ids)
        bar = self._best_refused // _merits(ids, np.ones_like(ids))
        least_new = np.maximum(_GROWTH * bar, min(shouts / _SHOUTS_A_MENTION, LEAST_VOICES))
        is_due = (unread >= np.where(had > 0, _GROWTH * had, least_new)) & (lengths_of(ids) > 0)
        due = distinct([ids[is_due], reduced[among(self.held.ids, reduced)]])
        waits = ~is_due & (had + unread > (len(ids) > _MOST_WAITING))
        self._unread = Mentioned(ids[waits], unread[waits])
        return due

    def admit(self, ids: Ints, mentions: Ints) -> Bools:
        """Which belong in a delta: the model's own, and any that a snapshot would take."""
        held = among(self.held.ids, ids) | self._is_listed(ids)
        new = np.flatnonzero(~held & (_merits(ids, mentions) > self._best_refused))
        # The second half of the headroom is kept for words, which come last in a delta.
        reserve = int(self._most * _HEADROOM / 2) * (lengths_of(ids[new]) > 1)
        new = new[np.arange(len(new)) < self._room - reserve]
        held[new], self._room = True, self._room - len(new)
        return held

    def note(self, read: Ints, published: Mentioned) -> None:
        """Of the sorted ids that were `read`, only the `published` are held from now on."""
        others = Mentioned._make(column[~among(read, self.held.ids)] for column in self.held)
        self.held = Mentioned.total([others, published])


def _merits(ids: Ints, mentions: Ints) -> Ints:
    return np.asarray(mentions * np.where(lengths_of(ids) == 1, _WORD_WEIGHT, 1))
