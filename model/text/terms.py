"""Cut tips into terms: compounds where there are any, and single words elsewhere."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.id_index import Index, fallback, find
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrases_in
from timely_tips.model.text.tokens import Tokens


class Terms(NamedTuple):
    """The terms of many tips, as columns. Tip `i` has the terms `bounds[i]:bounds[i + 1]`."""

    bounds: Ints
    ids: Ints
    words: Ints  # where each term starts in the tokens


class Vocabulary:
    """The multi-word phrases that are terms of their own."""

    def __init__(self, compounds: Ints) -> None:
        self._index = Index.of(compounds, compounds)

    @property
    def compounds(self) -> Ints:
        return self._index.ids

    def match(self, tokens: Tokens, languages: Sequence[int] | Ints) -> Terms:
        """Match leftmost-longest. No word is in two terms, and a repeated term counts once."""
        return Terms(*_match(phrases_in(tokens, languages), tokens.bounds, *self._index))


@kernel
def _match(
    phrases: Ints, word_bounds: Ints, ids: Ints, values: Ints, bins: Ints, shift: int
) -> tuple[Ints, Ints, Ints]:
    compounds = Index(ids, values, bins, shift)
    bounds = np.zeros(len(word_bounds), np.int64)
    terms, words = np.empty(len(phrases), np.int64), np.empty(len(phrases), np.int64)
    found = 0
    for tip in range(len(word_bounds) - 1):
        word = word_bounds[tip]
        while word < word_bounds[tip + 1]:
            extra = MAX_WORDS - 1
            while extra:
                phrase = phrases[word, extra]
                if phrase != NO_PHRASE and (
                    find(compounds, phrase) != ABSENT or find(compounds, fallback(phrase)) != ABSENT
                ):
                    break
                extra -= 1
            terms[found], words[found] = phrases[word, extra], word
            is_new = True
            for earlier in range(bounds[tip], found):
                is_new &= terms[np.uint64(earlier)] != terms[found]
            found += is_new
            word += extra + 1
        bounds[tip + 1] = found
    return bounds, terms[:found], words[:found]
