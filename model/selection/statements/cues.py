"""Find the few texts, among many, that hold one of some words or pairs of words."""

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.language.codes import ENGLISH
from timely_tips.model.selection.words import WordTable
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise

_NUMBER = 1  # stands for the key of any word that starts with a digit
_IS_DIGIT = np.isin(np.arange(256), list(b"0123456789"))
_MIX = 0x2545F4914F6CDD1D


class Cues:
    """Each list of cues has a flag, which is a power of two. In a pair, 0 is any number."""

    def __init__(self, lists: dict[int, str]) -> None:
        flags: dict[int, int] = {}
        for flag, cues in lists.items():
            tokens = tokenise(cues.split(","), [ENGLISH] * (cues.count(",") + 1))
            is_pair, last = np.diff(tokens.bounds) == 2, tokens.bounds[1:] - 1
            for key in np.where(is_pair, _pairs(tokens)[last], tokens.keys[last]).tolist():
                flags[key] = flags.get(key, 0) | flag
        self._table = WordTable(flags, 0)

    def flags_by_text(self, tokens: Tokens) -> Ints:
        by_word = self._table.values_of(tokens.keys) | self._table.values_of(_pairs(tokens))
        flags = np.zeros(len(tokens.bounds), np.int64)
        if len(words := by_word.nonzero()[0]):
            np.bitwise_or.at(flags, tokens.bounds.searchsorted(words, "right"), by_word[words])
        return flags[1:]


def _pairs(tokens: Tokens) -> Ints:
    """A key for each word together with the one before it in the same sentence."""
    pairs = np.where(_IS_DIGIT[tokens.text[tokens.starts]], _NUMBER, tokens.keys)
    pairs[1:] += pairs[:-1] * _MIX
    pairs[tokens.breaks == SENTENCE] = 0
    return pairs
