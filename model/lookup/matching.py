"""Cut tips into terms, and find the known form of each."""

from collections.abc import Sequence
from typing import NamedTuple

from timely_tips.model.arrays import Ints
from timely_tips.model.text.terms import Vocabulary
from timely_tips.model.text.tokens import Tokens


class TipTerms(NamedTuple):
    """The terms of many tips, as columns. Tip `i` has the terms `bounds[i]:bounds[i + 1]`."""

    bounds: Ints
    ids: Ints  # of each phrase as it is written
    lemmas: Ints  # the id of the known phrase that it is a form of, or else its own
    words: Ints  # where each term starts in the tokens; only explanations need this


class Matcher:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def match(self, tokens: Tokens, languages: Sequence[int] | Ints) -> TipTerms:
        bounds, ids, words = self._vocabulary.match(tokens, languages)
        return TipTerms(bounds, ids, ids, words)
