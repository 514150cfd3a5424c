"""The words of a batch of tips, and ways to look them up among known words and pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import slow_from_source
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise
from timely_tips.model.text.word_table import table_of, values_of

NOT_LISTED = -1
_MAX_WORDS = 120  # chosen: a long review shows what it is well before its end
_SCRAMBLE = 0x2545F4914F6CDD1D  # any large odd number: multiplying by it spreads a key's bits


class Wording(NamedTuple):
    """A word, or two with a space between, in one language."""

    language: int
    spelling: str


@dataclass
class TipWords:
    """The first words of each tip, as columns with a row for each word."""

    tips: Ints  # which tip it is in
    keys: Ints  # of the word in its tip's language
    pair_keys: Ints  # of the word with the next; 0 at the end of a sentence
    breaks: Bytes  # what stands before it: see `Tokens`
    counts: Ints  # for each tip, its number of words

    @classmethod
    def of(cls, tokens: Tokens, languages: Ints) -> "TipWords":
        keys, breaks, counts = tokens.keys, tokens.breaks, tokens.bounds[1:] - tokens.bounds[:-1]
        tips = np.arange(len(counts)).repeat(counts)
        if counts.max(initial=0) > _MAX_WORDS:
            is_read = np.arange(len(keys)) - tokens.bounds[tips] < _MAX_WORDS
            keys, breaks, tips = keys[is_read], breaks[is_read], tips[is_read]
            counts = counts.clip(max=_MAX_WORDS)
        keys = keys + languages[tips]
        pair_keys = np.zeros_like(keys)
        pair_keys[:-1] = (keys[:-1] * _SCRAMBLE + keys[1:]) * (breaks[1:] != SENTENCE)
        return cls(tips, keys, pair_keys, breaks, counts)

    @cached_property
    def is_new(self) -> Bools:
        """Which words their tip has not used before."""
        uses, positions = self.keys + self.tips * _SCRAMBLE, np.arange(len(self.keys))
        # Backwards, since the table keeps the last value that it is given for a key.
        first_use = table_of(uses[::-1], positions[::-1], NOT_LISTED)
        is_new: Bools = values_of(first_use, uses) == positions
        return is_new

    def total(self, values: Floats | Bools) -> Floats:
        """For each tip, the sum of a value that each word has."""
        return np.bincount(self.tips, values, len(self.counts)).astype(np.float64, copy=False)


class WordingIndex:
    """Finds each wording's position in a list. One that repeats keeps its first position.

    >>> index = WordingIndex([Wording(1, "tacos"), Wording(1, "great tacos")])
    >>> words = TipWords.of(tokenise(["Great taco!"], [1]), np.array([1]))
    >>> index.find(words.keys).tolist(), index.find(words.pair_keys).tolist()
    ([-1, 0], [1, -1])
    """

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self.wordings = wordings
        self._table = _wording_table(
            [wording.language for wording in wordings], [wording.spelling for wording in wordings]
        )

    def find(self, keys: Ints) -> Ints:
        return values_of(self._table, keys)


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
