"""Find the few texts, among many, that hold one of some words or pairs of words."""

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise
from timely_tips.model.text.word_table import value_of, word_table

_NUMBER = 1  # stands for the key of any word that starts with a digit
_ZERO, _NINE = b"09"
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
        self._table = word_table(flags, 0)

    def flags_by_text(self, tokens: Tokens) -> Ints:
        return _flags(self._table, tokens.bounds, tokens.keys, _pairs(tokens))


def _pairs(tokens: Tokens) -> Ints:
    """A key for each word together with the one before it in the same sentence."""
    return _pair_keys(tokens.text, tokens.keys, tokens.starts, tokens.breaks)


@kernel
def _pair_keys(text: Bytes, keys: Ints, starts: Ints, breaks: Bytes) -> Ints:
    pairs, before = np.empty_like(keys), 0
    for word in range(len(keys)):
        key = _NUMBER if _ZERO <= text[starts[word]] <= _NINE else keys[word]
        pairs[word], before = 0 if breaks[word] == SENTENCE else key + before * _MIX, key
    return pairs


@kernel
def _flags(table: Ints, bounds: Ints, keys: Ints, pairs: Ints) -> Ints:
    flags = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(flags)):
        for word in range(bounds[text], bounds[text + 1]):
            flags[text] |= value_of(table, keys[word]) | value_of(table, pairs[word])
    return flags
