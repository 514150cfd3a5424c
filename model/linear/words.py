"""The words of a batch of tips, and ways to look them up among known words and pairs."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.columns import holds
from timely_tips.model.compiling import kernel, slow_from_source
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise
from timely_tips.model.text.word_table import table_of

NOT_LISTED = -1
_MAX_WORDS = 120  # chosen: a long review shows what it is well before its end
_SCRAMBLE = 0x2545F4914F6CDD1D  # any large odd number: multiplying by it spreads a key's bits


class Wording(NamedTuple):
    """A word, or two with a space between, in one language."""

    language: int
    spelling: str


class TipWords(NamedTuple):
    """The first words of each tip, as columns. Tip `i` has the words `bounds[i]:bounds[i + 1]`."""

    bounds: Ints
    keys: Ints  # of the word in its tip's language
    pair_keys: Ints  # of the word with the next; 0 at the end of a sentence
    breaks: Bytes  # what stands before it: see `Tokens`
    is_new: Bools  # its tip has not used it before

    @classmethod
    def of(cls, tokens: Tokens, languages: Ints) -> "TipWords":
        return cls(*_first_words(tokens.bounds, tokens.keys, tokens.breaks, languages))


@kernel
def _first_words(
    token_bounds: Ints, token_keys: Ints, token_breaks: Bytes, languages: Ints
) -> tuple[Ints, Ints, Ints, Bytes, Bools]:
    bounds, most = np.zeros(len(token_bounds), np.int64), len(token_keys)
    keys, pair_keys = np.zeros(most, np.int64), np.zeros(most, np.int64)
    breaks, is_new = np.zeros(most, np.uint8), np.zeros(most, np.bool_)
    at = 0
    for tip, language in enumerate(languages):
        first = token_bounds[tip]
        for token in range(first, min(token_bounds[tip + 1], first + _MAX_WORDS)):
            keys[at], breaks[at] = token_keys[token] + language, token_breaks[token]
            is_new[at] = not holds(keys, bounds[tip], at, keys[at])
            if breaks[at] != SENTENCE:  # as it is before a tip's first word
                pair_keys[at - 1] = keys[at - 1] * _SCRAMBLE + keys[at]
            at += 1
        bounds[tip + 1] = at
    return bounds, keys[:at], pair_keys[:at], breaks[:at], is_new[:at]


class WordingIndex:
    """A word table of each wording's position in a list. One that repeats keeps its first.

    >>> from timely_tips.model.text.word_table import value_of
    >>> index = WordingIndex([Wording(1, "tacos"), Wording(1, "great tacos")])
    >>> words = TipWords.of(tokenise(["Great taco!"], [1]), np.array([1]))
    >>> [int(value_of(index.table, key)) for key in (*words.keys, *words.pair_keys)]
    [-1, 0, 1, -1]
    """

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self.wordings = wordings
        self.table = _wording_table(
            [wording.language for wording in wordings], [wording.spelling for wording in wordings]
        )


@slow_from_source
def _wording_table(languages: list[int], spellings: list[str]) -> Ints:
    """Pairs mostly repeat listed words, so each different word is tokenised only once."""
    listed = list(zip(map(str.split, spellings), languages, strict=True))
    words = list(dict.fromkeys((word, language) for some, language in listed for word in some))
    tokens = tokenise([word for word, _ in words], [language for _, language in words])
    keys, spans = tokens.keys.tolist(), pairwise(tokens.bounds.tolist())
    keys_of = {word: keys[start:end] for word, (start, end) in zip(words, spans, strict=True)}
    rows = []
    for position, (some, language) in enumerate(listed):
        found = [key + language for word in some for key in keys_of[word, language]]
        if 1 <= len(found) <= 2:
            rows.append((position, len(found), found[0], found[-1]))
    positions, sizes, first, last = np.array(rows[::-1], np.int64).reshape(-1, 4).T
    return table_of(np.where(sizes == 1, first, first * _SCRAMBLE + last), positions, NOT_LISTED)


def wordings_in(tokens: Tokens, languages: Ints) -> list[Wording]:
    """Every word of some tips, and the pairs that occur twice."""
    words: dict[Wording, None] = {}
    pairs: Counter[Wording] = Counter()
    for tip, language in enumerate(languages.tolist()):
        previous = ""
        for word in range(tokens.bounds[tip], tokens.bounds[tip + 1]):
            spelling = tokens.spelling(word)
            words[Wording(language, spelling)] = None
            if tokens.breaks[word] != SENTENCE:
                pairs[Wording(language, f"{previous} {spelling}")] += 1
            previous = spelling
    return [*words, *(pair for pair, uses in pairs.items() if uses > 1)]
