"""Which phrases a model of limited size holds."""

from collections.abc import Callable, Iterable

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.estimation.privacy import LEAST_VOICES
from timely_tips.model.sorted_ids import among
from timely_tips.model.text.phrases import lengths_of

# Both chosen.
_WORD_WEIGHT = 20  # a word is always a term, and few longer phrases are
_HEADROOM = 0.25  # how far deltas may take a model past its limit, until phrases are chosen again


class PhraseLimit:
    """The most mentioned are held, with words preferred. Listed phrases always fit."""

    def __init__(self, most: int, is_listed: Callable[[Ints], Bools]) -> None:
        self._most, self._is_listed = most, is_listed
        self._best_refused = self._room = 0
        self._chosen = np.empty(0, np.int64)
        self.held = Mentioned.joined([])  # with the mentions that each had when it was last read

    def contenders(self, pieces: Iterable[Mentioned]) -> Mentioned:
        """Those worth choosing from. In a long history, all the frequent ones would not fit."""
        kept: list[Mentioned] = []
        most_kept = 2 * self._most
        for piece in pieces:
            kept.append(piece.at_least(LEAST_VOICES))
            if sum(len(each.ids) for each in kept) > most_kept:
                kept = [self._without_hopeless(Mentioned.joined(kept))]
                most_kept = 2 * max(self._most, len(kept[0].ids))
        return Mentioned.joined(kept)

    def choose(self, frequent: Mentioned) -> Mentioned:
        """The phrases that the model should hold."""
        phrases = frequent.take(lengths_of(frequent.ids) > 0)
        merits = _merits(*phrases)
        self._best_refused = self._best_left_out(merits)
        kept = merits > self._best_refused
        kept[np.flatnonzero(merits == self._best_refused)[: self._most - kept.sum()]] = True
        self._room = int(self._most * (1 + _HEADROOM)) - int(kept.sum())
        chosen = phrases.take(kept | self._is_listed(phrases.ids))
        self._chosen = chosen.ids
        return chosen

    def bar(self, ids: Ints) -> Ints:
        """The mentions that each would have to pass, to be chosen."""
        return self._best_refused // _merits(ids, np.ones_like(ids))

    def admit(self, ids: Ints, mentions: Ints) -> Bools:
        """Which belong in a delta: the model's own, and any that a snapshot would take."""
        held = among(self.held.ids, ids) | among(self._chosen, ids) | self._is_listed(ids)
        # The second half of the headroom is kept for words, which come last in a delta. As it
        # fills up the bar rises, so that there is always room for a word that many people say.
        for_words = int(self._most * _HEADROOM / 2)
        bar = self.bar(ids)
        if self._room < for_words:
            bar = bar.clip(LEAST_VOICES) * for_words // max(self._room, 1)
        new = np.flatnonzero(~held & (mentions > bar))
        new = new[np.arange(len(new)) < self._room - for_words * (lengths_of(ids[new]) > 1)]
        held[new], self._room = True, self._room - len(new)
        return held

    def drop(self, ids: Ints) -> None:
        self.held = self.held.without(ids)

    def hold(self, phrases: Mentioned) -> None:
        """These are in no order, and not yet held."""
        self.held = self.held.plus(Mentioned.total([phrases]))

    def _without_hopeless(self, frequent: Mentioned) -> Mentioned:
        """Words stay, for the fits. So do near misses, which may be parts of a chosen phrase."""
        lengths, merits = lengths_of(frequent.ids), _merits(*frequent)
        is_near = merits >= self._best_left_out(merits[lengths > 0]) // 2
        return frequent.take((lengths <= 1) | is_near | self._is_listed(frequent.ids))

    def _best_left_out(self, merits: Ints) -> int:
        rank = -self._most - 1
        return int(np.partition(merits, rank)[rank]) if len(merits) > self._most else 0


def _merits(ids: Ints, mentions: Ints) -> Ints:
    return np.asarray(mentions * np.where(lengths_of(ids) == 1, _WORD_WEIGHT, 1))
