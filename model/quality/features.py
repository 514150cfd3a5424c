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

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints, kernel, loop
from timely_tips.model.language.codes import ENGLISH, UNKNOWN
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise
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
_VOWELS = tuple(b"aeiouy")
_INSIDE_PHONES = tuple(b" -.()")
_A, _Z, _ZERO, _NINE = b"az09"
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


class Vocabulary:
    """Terms that have a weight. Term `i` has the column `SIGNAL_COLUMNS + i`."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        tokens = tokenise([term.spelling for term in terms], [UNKNOWN] * len(terms))
        keys = _term_keys(tokens.keys, tokens.bounds, np.array([t.english for t in terms], bool))
        self._keys, first = np.unique(keys, return_index=True)
        self._columns = first + SIGNAL_COLUMNS

    def features(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
    ) -> Features:
        links = np.array([_LINK.search(text.lower()) is not None for text in texts], np.bool_)
        encoded = [text.encode(errors="replace") for text in texts]
        ends = np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
        text = np.frombuffer(b"".join(encoded).lower(), np.uint8)
        words = tokens.keys, tokens.breaks, tokens.bounds
        english = np.equal(languages, ENGLISH)
        return Features(
            *_features(text, ends, *words, english, links, self._keys, self._columns, *_traits())
        )


@cache
def _traits() -> tuple[Ints, Floats]:
    """The sorted keys of English words, and for each whether it is a food, and its sentiment."""
    with TRAITS_FILE.open(encoding="utf-8") as lines:
        words, foods, sentiments = zip(*list(csv.reader(lines, delimiter="\t"))[1:], strict=True)
    keys, first = np.unique(tokenise(words, [ENGLISH] * len(words)).keys, return_index=True)
    return keys, np.ascontiguousarray(np.array([foods, sentiments], np.float64).T[first])


@kernel
def _term_key(word: int, following: int, english: bool) -> int:
    language = 1 if english else 2
    return mix(mix(word, language), following)


@loop
def _position(keys: Ints, key: int) -> int:
    """Where a key is among sorted keys, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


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
        byte = text[at]
        seen[byte] = end
        consonants = consonants + 1 if _A <= byte <= _Z and byte not in _VOWELS else 0
        digits = digits + 1 if _ZERO <= byte <= _NINE else digits if byte in _INSIDE_PHONES else 0
        most_consonants, most_digits = max(most_consonants, consonants), max(most_digits, digits)
    return most_consonants, most_digits


@kernel
def _features(
    text: Bytes,
    text_ends: Ints,
    words: Ints,
    breaks: Bytes,
    word_bounds: Ints,
    english: Bools,
    links: Bools,
    term_keys: Ints,
    term_columns: Ints,
    trait_keys: Ints,
    traits: Floats,
) -> tuple[Ints, Ints, Floats, Bools]:
    most = len(text_ends) * len(SIGNALS) + 2 * len(words)
    columns, values = np.zeros(most, np.int64), np.zeros(most, np.float64)
    bounds = np.zeros(len(text_ends) + 1, np.int64)
    has_substance = np.zeros(len(text_ends), np.bool_)
    seen = np.zeros(256, np.int64)  # for each byte, the end of the last tip that held it
    entries = start = 0
    for tip, end in enumerate(text_ends):
        first = word_bounds[tip]
        last = min(word_bounds[tip + 1], first + _MAX_WORDS)
        repeats = foods = praise = blame = 0.0
        for word in range(first, last):
            is_new = True
            for earlier in range(first, word):
                is_new = is_new and words[earlier] != words[word]
            repeats += not is_new
            trait = _position(trait_keys, words[word]) if english[tip] and is_new else -1
            if trait >= 0:
                foods += traits[trait, 0]
                praise += max(traits[trait, 1], 0)
                blame += max(-traits[trait, 1], 0)
            has_next = word + 1 < last and breaks[word + 1] != SENTENCE
            for length in range(1 if is_new else 2, 3 if has_next else 2):
                following = words[word + 1] if length == 2 else 0
                key = _term_key(words[word], following, english[tip])
                term = _position(term_keys, key)
                if term >= 0:
                    columns[entries] = term_columns[term]
                    values[entries] = (0.7 if length == 2 else 1) / np.sqrt(last - first + 2)
                    entries += 1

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
        bounds[tip + 1], start = entries, end
    return bounds, columns[:entries], values[:entries], has_substance
