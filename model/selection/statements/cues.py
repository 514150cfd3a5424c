"""Find the few texts, among many, that hold one of some words or pairs of words."""

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.language.codes import ENGLISH
from timely_tips.model.selection.words import starts_with_digit
from timely_tips.model.text.tokens import Tokens, tokenise

_NUMBER = 1  # stands for the key of any word that starts with a digit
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
        self._keys, self._flags = np.array(sorted(flags.items())).T.copy()

    def flags_by_text(self, tokens: Tokens) -> Ints:
        keys = np.concatenate([tokens.keys, _pairs(tokens)])
        nearest = self._keys[:-1].searchsorted(keys)
        hits = np.flatnonzero(self._keys[nearest] == keys)
        words = hits % max(len(tokens.keys), 1)
        flags = np.zeros(len(tokens.bounds), np.int64)
        np.bitwise_or.at(
            flags, tokens.bounds.searchsorted(words, "right"), self._flags[nearest[hits]]
        )
        return flags[1:]


def _pairs(tokens: Tokens) -> Ints:
    """A key for each word together with the one before it in the same text."""
    keys = np.where(starts_with_digit(tokens), _NUMBER, tokens.keys)
    pairs = keys.copy()
    pairs[1:] += keys[:-1] * _MIX
    pairs[tokens.bounds[tokens.bounds < len(keys)]] = 0
    return pairs
