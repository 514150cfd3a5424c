"""Which phrases a model of limited size holds: the most mentioned, with words preferred."""

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.settings import LEAST_MENTIONS
from timely_tips.model.sorted_ids import among
from timely_tips.model.text.phrases import lengths_of

_WORD_WEIGHT = 20  # a word is always a term, and few longer phrases are
_HEADROOM = 0.25  # how far deltas may take a model past its limit, until the next snapshot


class PhraseLimit:
    def __init__(self, most: int, exempt: Ints) -> None:
        self._most, self._exempt = most, exempt
        self._chosen = np.empty(0, np.int64)
        self._admitted: set[int] = set()
        self._best_refused = 0

    def choose(self, ids: Ints, mentions: Ints) -> Ints:
        """The sorted ids for a snapshot."""
        ids, mentions = ids[lengths_of(ids) > 0], mentions[lengths_of(ids) > 0]
        merits = _merits(ids, mentions)
        if len(ids) > self._most:
            self._best_refused = int(np.partition(merits, -self._most - 1)[-self._most - 1])
        kept = merits > self._best_refused
        kept[np.flatnonzero(merits == self._best_refused)[: self._most - kept.sum()]] = True
        self._chosen = ids[kept]
        return self._chosen

    def admit(self, ids: Ints, mentions: Ints) -> Ints:
        """Those that belong in a delta: the model's own, and any that a snapshot would take."""
        frequent = mentions >= LEAST_MENTIONS
        held = among(self._chosen, ids) | among(self._exempt, ids)
        merits, is_word = _merits(ids, mentions), lengths_of(ids) == 1
        room = int(self._most * (1 + _HEADROOM)) - len(self._chosen)
        for row in np.flatnonzero(frequent & ~held & (merits > self._best_refused)).tolist():
            # The second half of the headroom is kept for words, which come last in a delta.
            reserve = 0 if is_word[row] else self._most * _HEADROOM / 2
            if len(self._admitted) < room - reserve:
                self._admitted.add(int(ids[row]))
            held[row] = ids[row] in self._admitted
        return ids[np.flatnonzero(frequent & held)]


def _merits(ids: Ints, mentions: Ints) -> Ints:
    return np.asarray(mentions * np.where(lengths_of(ids) == 1, _WORD_WEIGHT, 1))
