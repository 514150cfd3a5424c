"""What the quality model sees of a tip: its signals, its words and its pairs of words.

English and other tips have separate columns, so a tip in another language loses nothing for its
lack of English words.
"""

import csv
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise
from timely_tips.model.text.utf8 import Texts
from timely_tips.model.text.word_table import value_of, word_table
from timely_tips.model.text.words import mix

# In the order in which `_features` writes them.
SIGNALS = (
    "constant", "length", "few_words", "no_words", "repetition", "gibberish",  # length
    "foods", "any_food", "number", "price", "list",  # specificity
    "praise", "blame", "exclamation", "question",  # sentiment
    "link", "food_and_link", "phone", "handle", "cut_off",  # spam and accidents
)  # fmt: skip
SIGNAL_COLUMNS = 2 * len(SIGNALS)  # for English tips, then for the others
TRAITS_FILE = Path(__file__).with_name("traits.tsv")

_MAX_WORDS = 120  # of a tip; the rest is not read
_BYTES_PER_WORD = 6.5  # a floor on length, for languages that pack a phrase into a word
_DOMAINS = "com|net|org|biz|info|io|ly|me|co|tv|xyz|top|site|online|shop|club|example|ru|cn|jp|de"
_LINK = re.compile(rf"[:.](?:\\?/\\?/|(?<=www\.)\w|(?<=\w\.)(?:{_DOMAINS})\b)|<url>")
_SENTENCE_WORDS = 7
_PHONE_DIGITS = 9
_NONE = -1
_TRAIT = 0
_IS_CONSONANT, _IS_DIGIT, _IS_IN_PHONES = (
    np.isin(np.arange(256), list(some)).astype(np.uint8)
    for some in (b"bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ", b"0123456789", b"0123456789 -.()")
)
_DOT, _COLON, _LESS = b".:<"
_DOLLAR, _COMMA, _EXCLAMATION, _QUESTION, _AT, _BACKSLASH = b"$,!?@\\"


class Term(NamedTuple):
    english: bool
    spelling: str  # a word, or two with a space between


class Features(NamedTuple):
    """A sparse matrix. Tip `i` has the entries `bounds[i]:bounds[i + 1]`, and never none."""

    bounds: Ints
    columns: Ints
    values: Floats
    has_substance: Bools  # it names a food or runs to a sentence, so it is never mere filler


class FeatureVocabulary:
    """Terms that have a weight. Term `i` has the column `SIGNAL_COLUMNS + i`."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        tokens = tokenise([term.spelling for term in terms], [UNKNOWN] * len(terms))
        keys = _term_keys(tokens.keys, tokens.bounds, np.array([t.english for t in terms], bool))
        self._columns = _table_of(keys, SIGNAL_COLUMNS)

    def features(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
    ) -> Features:
        encoded = Texts.of(texts)
        spans = np.frombuffer(encoded.utf8, np.uint8), encoded.starts, encoded.ends
        links = _may_link(*spans)
        for tip in links.nonzero()[0].tolist():
            links[tip] = _LINK.search(texts[tip].lower()) is not None
        words = tokens.keys, tokens.breaks, tokens.bounds
        english = np.equal(languages, ENGLISH)
        return Features(*_features(*spans, *words, english, links, self._columns, *_traits()))


def _table_of(keys: Ints, first_number: int) -> Ints:
    """Number some keys. One that repeats keeps its first number."""
    unique, first = np.unique(keys, return_index=True)
    numbers = zip(unique.tolist(), (first + first_number).tolist(), strict=True)
    return word_table(dict(numbers), _NONE)


@cache
def _traits() -> tuple[Ints, Floats]:
    """The rows of English words, and in each whether it is a food, and its sentiment."""
    with TRAITS_FILE.open(encoding="utf-8") as lines:
        words, foods, sentiments = zip(*list(csv.reader(lines, delimiter="\t"))[1:], strict=True)
    rows = _table_of(tokenise(words, [ENGLISH] * len(words)).keys, 0)
    return rows, np.ascontiguousarray(np.array([foods, sentiments], np.float64).T)


@inlined
def _term_key(word: int, following: int, english: bool) -> int:
    language = 1 if english else 2
    return mix(mix(word, language), following)


@kernel
def _may_link(text: Bytes, starts: Ints, ends: Ints) -> Bools:
    """The few texts that are worth a search for `_LINK`."""
    may_link = np.zeros(len(ends), np.bool_)
    for tip, end in enumerate(ends):
        found = False
        for at in range(starts[tip] + 1, end):
            mark, following = text[np.uint64(at - 1)], text[np.uint64(at)]
            found |= ((mark == _DOT) | (mark == _COLON) | (mark == _LESS)) & (following > _DOT)
        may_link[tip] = found
    return may_link


@kernel
def _term_keys(words: Ints, bounds: Ints, english: Bools) -> Ints:
    keys = np.zeros(len(english), np.int64)
    for term in range(len(keys)):
        first, length = bounds[term], bounds[term + 1] - bounds[term]
        if 1 <= length <= 2:
            following = words[first + 1] if length == 2 else 0
            keys[term] = _term_key(words[first], following, english[term])
    return keys


@loop
def _read_characters(text: Bytes, start: int, end: int, seen: Ints) -> tuple[int, int]:
    """Mark the bytes that occur. Returns the longest runs of consonants and of a phone's digits."""
    consonants = digits = most_consonants = most_digits = 0
    for at in range(start, end):
        byte = text[np.uint64(at)]
        seen[byte] = end
        consonants = (consonants + 1) * _IS_CONSONANT[byte]
        digits = (digits + _IS_DIGIT[byte]) * _IS_IN_PHONES[byte]
        most_consonants, most_digits = max(most_consonants, consonants), max(most_digits, digits)
    return most_consonants, most_digits


@kernel
def _look_up(
    words: Ints, bounds: Ints, english: Bools, term_columns: Ints, trait_rows: Ints
) -> Ints:
    """For each word: its row of traits, then the columns of the 1 and 2 words that start there.

    In a loop of their own, the reads of these large tables overlap.
    """
    known = np.empty((len(words), 3), np.int64)
    for tip, is_english in enumerate(english):
        for at in range(bounds[tip], bounds[tip + 1]):
            word, following = words[at], words[min(at + 1, len(words) - 1)]
            known[at, _TRAIT] = value_of(trait_rows, word)
            known[at, 1] = value_of(term_columns, _term_key(word, 0, is_english))
            known[at, 2] = value_of(term_columns, _term_key(word, following, is_english))
    return known


@kernel
def _features(
    text: Bytes,
    text_starts: Ints,
    text_ends: Ints,
    words: Ints,
    breaks: Bytes,
    word_bounds: Ints,
    english: Bools,
    links: Bools,
    term_columns: Ints,
    trait_rows: Ints,
    traits: Floats,
) -> tuple[Ints, Ints, Floats, Bools]:
    most = len(text_ends) * len(SIGNALS) + 2 * len(words)
    columns, values = np.empty(most, np.int64), np.empty(most, np.float64)
    bounds = np.zeros(len(text_ends) + 1, np.int64)
    has_substance = np.zeros(len(text_ends), np.bool_)
    seen = np.zeros(256, np.int64)  # for each byte, the end of the last tip that held it
    known = _look_up(words, word_bounds, english, term_columns, trait_rows)
    entries = 0
    for tip, end in enumerate(text_ends):
        start, first = text_starts[tip], word_bounds[tip]
        last = min(word_bounds[tip + 1], first + _MAX_WORDS)
        as_word, as_pair = 1 / np.sqrt(last - first + 2), 0.7 / np.sqrt(last - first + 2)
        repeats = foods = praise = blame = 0.0
        for word in range(first, last):
            is_new = True
            for earlier in range(first, word):
                is_new &= words[np.uint64(earlier)] != words[word]
            repeats += not is_new
            trait = known[word, _TRAIT] if english[tip] and is_new else _NONE
            if trait != _NONE:
                foods += traits[trait, 0]
                praise += max(traits[trait, 1], 0)
                blame += max(-traits[trait, 1], 0)
            has_next = word + 1 < last and breaks[word + 1] != SENTENCE
            for length in range(1 if is_new else 2, 3 if has_next else 2):
                column = known[word, length]
                columns[entries], values[entries] = column, as_pair if length == 2 else as_word
                entries += column != _NONE

        consonants, digits = _read_characters(text, start, end, seen)
        size = last - first - repeats
        if size and not english[tip]:
            size = max(size, (end - start) / _BYTES_PER_WORD * size / (last - first))
        mark = end if end > start else -1
        signals = (
            1.0,
            np.log1p(min(size, 40.0)) - 2.5,
            max(4.0 - size, 0.0) / 2,
            1.0 * (size == 0),
            max(repeats / max(last - first, 1) - 0.3, 0.0) * 3,
            1.0 * (consonants >= 6 and not links[tip]),
            np.log1p(min(foods, 5.0)),
            1.0 * (foods > 0),
            1.0 * (digits > 0),
            1.0 * (seen[_DOLLAR] == mark),
            1.0 * (seen[_COMMA] == mark),
            np.log1p(praise),
            np.log1p(blame),
            1.0 * (seen[_EXCLAMATION] == mark),
            1.0 * (seen[_QUESTION] == mark),
            1.0 * links[tip],
            1.0 * (links[tip] and foods > 0),
            1.0 * (digits >= _PHONE_DIGITS and not links[tip]),
            1.0 * (seen[_AT] == mark),
            1.0 * (end > start and text[end - 1] == _BACKSLASH),
        )
        for signal, value in enumerate(signals):
            if value:
                columns[entries] = signal if english[tip] else signal + len(SIGNALS)
                values[entries] = value
                entries += 1
        has_substance[tip] = (foods > 0 or size >= _SENTENCE_WORDS) and repeats < 3 * size
        bounds[tip + 1] = entries
    return bounds, columns[:entries], values[:entries], has_substance
