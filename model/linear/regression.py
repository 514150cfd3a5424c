"""Several logistic regressions that share their features: named signals, words and pairs."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.linear.words import NOT_LISTED, TipWords, WordingIndex

_PAIR_WORTH = 0.7  # chosen: a pair partly repeats what its two words said


class Features(NamedTuple):
    """A matrix with a row for each tip: its signals, then a sparse column for each wording."""

    signals: Floats  # [tip, signal]
    tips: Ints  # of each sparse entry
    wordings: Ints
    values: Floats

    @classmethod
    def of(
        cls, signals: Floats, words: TipWords, counted: Bools, index: WordingIndex
    ) -> "Features":
        """Every pair and each `counted` word has an entry, which is smaller in a long tip."""
        found = index.find(np.concatenate([words.keys * counted, words.pair_keys]))
        entries = np.flatnonzero(found != NOT_LISTED)
        is_pair = entries >= len(words.keys)
        tips = words.tips[entries - is_pair * len(words.keys)]
        values = np.where(is_pair, _PAIR_WORTH, 1) / np.sqrt(words.counts + 2)[tips]
        return cls(signals, tips, found[entries], values)

    def probabilities(self, weights: Floats) -> Floats:
        """`[regression, tip]`, from weights that are `[column, regression]`."""
        tips, signals = self.signals.shape
        by_entry = weights.take(signals + self.wordings, axis=0).T * self.values
        log_odds = (self.signals @ weights[:signals]).T
        log_odds += [np.bincount(self.tips, entries, tips) for entries in by_entry]
        chances: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)  # logistic, and free of overflow
        return chances
