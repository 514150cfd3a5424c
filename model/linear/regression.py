"""Several logistic regressions that share their features: named signals, words and pairs."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import kernel, loop
from timely_tips.model.linear.words import NOT_LISTED, TipWords, WordingIndex
from timely_tips.model.text.word_table import value_of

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
        entries = _entries(words.bounds, words.keys, counted, words.pair_keys, index.table)
        return cls(signals, *entries)

    def probabilities(self, weights: Floats) -> Floats:
        """`[regression, tip]`, from weights that are `[column, regression]`."""
        chances = np.empty((weights.shape[1], len(self.signals)))
        _predict(*self, weights, chances)
        return chances


@kernel
def _entries(
    bounds: Ints, keys: Ints, counted: Bools, pair_keys: Ints, table: Ints
) -> tuple[Ints, Ints, Floats]:
    most, used = 2 * len(keys), 0
    tips, wordings = np.empty(most, np.int64), np.empty(most, np.int64)
    values = np.empty(most, np.float64)
    # A loop of its own, so that the waits for memory overlap.
    for at in range(len(keys)):
        wordings[2 * at] = value_of(table, keys[at] * counted[at])
        wordings[2 * at + 1] = value_of(table, pair_keys[at])
    for tip in range(len(bounds) - 1):
        scale = 1 / np.sqrt(bounds[tip + 1] - bounds[tip] + 2.0)
        for at in range(2 * bounds[tip], 2 * bounds[tip + 1]):
            worth = _PAIR_WORTH if at % 2 else 1.0
            tips[used], wordings[used], values[used] = tip, wordings[at], worth * scale
            used += int(wordings[at] != NOT_LISTED)
    return tips[:used], wordings[:used], values[:used]


@loop
def _predict(
    signals: Floats, tips: Ints, wordings: Ints, values: Floats, weights: Floats, chances: Floats
) -> None:
    """`chances` holds log odds until the end."""
    columns = signals.shape[1]
    for regression in range(len(chances)):
        for tip in range(len(signals)):
            total = 0.0
            for column in range(columns):
                total += signals[tip, column] * weights[column, regression]
            chances[regression, tip] = total
        for entry, tip in enumerate(tips):
            weight = weights[columns + wordings[entry], regression]
            chances[regression, tip] += weight * values[entry]
        for tip in range(len(signals)):
            chances[regression, tip] = 1 / (1 + np.exp(-chances[regression, tip]))
