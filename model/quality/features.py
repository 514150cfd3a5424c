"""What the quality model sees of a tip: its signals, its words and its pairs of words.

English and other tips have separate columns, so a tip in another language loses nothing for its
lack of English words. The cut-offs here are chosen, and the weights are fitted to them.
"""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.linear.regression import Features
from timely_tips.model.linear.words import TipWords, Wording, WordingIndex
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.tokens import Tokens
from timely_tips.model.text.utf8 import Texts
from timely_tips.model.text.word_table import value_of

TRAITS_FILE = Path(__file__).with_name("traits.tsv")

_BYTES_PER_WORD = 6.5  # a floor on length, for languages that pack a phrase into a word
_SENTENCE_WORDS = 7
_MASKED_LINK = "<url>"  # what exports often leave in place of one
_GIBBERISH_CONSONANTS, _PHONE_DIGITS = 6, 9  # in a row
_IS_CONSONANT = np.isin(np.arange(256), list(b"bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ"))
_PHONE_PUNCTUATION = tuple(b" -.()")
_ZERO, _NINE, _DOLLAR, _COMMA, _EXCLAMATION, _QUESTION, _AT, _BACKSLASH = b"09$,!?@\\"

# As they are named in a file of weights.
QUALITY_SIGNALS = (
    "constant", "length", "few_words", "no_words", "repetition", "gibberish", "foods", "any_food",
    "number", "price", "list", "praise", "blame", "exclamation", "question", "link",
    "food_and_link", "phone", "handle", "cut_off",
)  # fmt: skip
SIGNAL_COLUMNS = 2 * len(QUALITY_SIGNALS)  # for English tips, then for the others
_SIGNALS = np.dtype([(name, np.float64) for name in QUALITY_SIGNALS])


class Traits(NamedTuple):
    """Of each English word. The last row is zeros, so it serves for `NOT_LISTED`."""

    rows: Ints  # a word table
    is_food: Floats
    sentiment: Floats  # -4 to 4


@cache
def word_traits() -> Traits:
    with TRAITS_FILE.open(encoding="utf-8") as lines:
        words, foods, sentiments = zip(*list(csv.reader(lines, delimiter="\t"))[1:], strict=True)
    index = WordingIndex([Wording(ENGLISH, word) for word in words])
    return Traits(index.table, np.array([*foods, 0], float), np.array([*sentiments, 0], float))


def english_or_other(languages: Sequence[int] | Ints) -> Ints:
    """All other languages share their weights, under the code `UNKNOWN`."""
    return np.where(np.equal(languages, ENGLISH), ENGLISH, UNKNOWN)


def quality_features(
    texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints, index: WordingIndex
) -> tuple[Features, Bools]:
    """Also which tips name a food or run to a sentence, and so are never mere filler."""
    groups = english_or_other(languages)
    words, utf8 = TipWords.of(tokens, groups), Texts.of(texts)
    has_link = tokens.has_link | np.array([_MASKED_LINK in text for text in texts], np.bool_)
    signals, has_substance = np.zeros((len(texts), 2), _SIGNALS), np.zeros(len(texts), np.bool_)
    written = np.frombuffer(utf8.utf8, np.uint8), utf8.starts, utf8.ends, groups, has_link
    said = words.bounds, words.keys, words.is_new
    _note_signals(*written, *said, *word_traits(), signals, has_substance)
    return Features.of(signals.view(np.float64), words, words.is_new, index), has_substance


@loop
def _note_signals(
    text: Bytes,
    starts: Ints,
    ends: Ints,
    groups: Ints,
    has_link: Bools,
    bounds: Ints,
    keys: Ints,
    is_new: Bools,
    trait_rows: Ints,
    is_food: Floats,
    sentiment: Floats,
    table: NDArray[Any],
    has_substance: Bools,
) -> None:
    """Fill in the last two. A tip's signals go in `table[tip, 0]` if it is English."""
    for tip, group in enumerate(groups):
        different, foods, praise, blame = 0, 0.0, 0.0, 0.0
        for at in range(bounds[tip], bounds[tip + 1]):
            if is_new[at]:
                row = value_of(trait_rows, keys[at])
                different, foods = different + 1, foods + is_food[row]
                praise, blame = praise + max(sentiment[row], 0.0), blame - min(sentiment[row], 0.0)
        words = bounds[tip + 1] - bounds[tip]
        repeats, size = words - different, float(different)
        if group != ENGLISH:
            size = max(
                size, (ends[tip] - starts[tip]) / _BYTES_PER_WORD * different / max(words, 1)
            )
        has_substance[tip] = (foods > 0 or size >= _SENTENCE_WORDS) and repeats < 3 * size

        signals = table[tip, int(group != ENGLISH)]
        signals.constant = 1
        signals.length = np.log1p(min(size, 40.0)) - 2.5
        signals.few_words, signals.no_words = max(4 - size, 0.0) / 2, size == 0
        signals.repetition = max(repeats / max(words, 1) - 0.3, 0.0) * 3
        signals.foods, signals.any_food = np.log1p(min(foods, 5.0)), foods > 0
        signals.praise, signals.blame = np.log1p(praise), np.log1p(blame)
        signals.link, signals.food_and_link = has_link[tip], has_link[tip] and foods > 0
        _note_characters(text[starts[tip] : ends[tip]], has_link[tip], signals)


@inlined
def _note_characters(text: Bytes, has_link: bool, signals: Any) -> None:
    """A link's own runs of consonants and digits say nothing."""
    consonants = digits = 0
    for byte in text:
        consonants = (consonants + 1) * int(_IS_CONSONANT[byte])
        if _ZERO <= byte <= _NINE:
            signals.number, digits = 1, digits + 1
        elif digits and byte not in _PHONE_PUNCTUATION:
            digits = 0
        if consonants == _GIBBERISH_CONSONANTS:
            signals.gibberish = not has_link
        if digits == _PHONE_DIGITS:
            signals.phone = not has_link
        if byte == _DOLLAR:
            signals.price = 1
        elif byte == _COMMA:
            signals.list = 1
        elif byte == _EXCLAMATION:
            signals.exclamation = 1
        elif byte == _QUESTION:
            signals.question = 1
        elif byte == _AT:
            signals.handle = 1
    signals.cut_off = len(text) > 0 and text[-1] == _BACKSLASH
