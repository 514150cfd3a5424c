"""What the quality model sees of a tip: its signals, its words and its pairs of words.

English and other tips have separate columns, so a tip in another language loses nothing for its
lack of English words. The cut-offs here are chosen, and the weights are fitted to them.
"""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.linear.regression import Features
from timely_tips.model.linear.words import TipWords, Wording, WordingIndex
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.tokens import Tokens

TRAITS_FILE = Path(__file__).with_name("traits.tsv")

_BYTES_PER_WORD = 6.5  # a floor on length, for languages that pack a phrase into a word
_SENTENCE_WORDS = 7
_MASKED_LINK = "<url>"  # what exports often leave in place of one
# A text's shape has "c" for each consonant and "0" for each digit.
_CONSONANTS = b"bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ"
_SHAPE = bytes.maketrans(_CONSONANTS + b"123456789", b"c" * len(_CONSONANTS) + b"0" * 9)
_PHONE_PUNCTUATION = b" -.()"


class QualitySignals(NamedTuple):
    """One value for each tip. The names are those in a file of weights."""

    constant: Floats
    length: Floats
    few_words: Floats
    no_words: Bools
    repetition: Floats
    gibberish: Bools
    foods: Floats
    any_food: Bools
    number: Bools
    price: Bools
    list: Bools
    praise: Floats
    blame: Floats
    exclamation: Bools
    question: Bools
    link: Bools
    food_and_link: Bools
    phone: Bools
    handle: Bools
    cut_off: Bools


SIGNAL_COLUMNS = 2 * len(QualitySignals._fields)  # for English tips, then for the others


class Traits(NamedTuple):
    """Of each English word. The last row is zeros, so it serves for `NOT_LISTED`."""

    words: WordingIndex
    is_food: Floats
    sentiment: Floats  # -4 to 4


@cache
def word_traits() -> Traits:
    with TRAITS_FILE.open(encoding="utf-8") as lines:
        words, foods, sentiments = zip(*list(csv.reader(lines, delimiter="\t"))[1:], strict=True)
    index = WordingIndex([Wording(ENGLISH, word) for word in words])
    return Traits(index, np.array([*foods, 0], float), np.array([*sentiments, 0], float))


def english_or_other(languages: Sequence[int] | Ints) -> Ints:
    """All other languages share their weights, under the code `UNKNOWN`."""
    return np.where(np.equal(languages, ENGLISH), ENGLISH, UNKNOWN)


def quality_features(
    texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints, index: WordingIndex
) -> tuple[Features, Bools]:
    """Also which tips name a food or run to a sentence, and so are never mere filler."""
    groups = english_or_other(languages)
    words, is_english = TipWords.of(tokens, groups), groups == ENGLISH
    shapes = [text.encode(errors="replace").translate(_SHAPE) for text in texts]

    def has(mark: str) -> Bools:
        return np.array([mark in text for text in texts], np.bool_)

    def has_shape(part: bytes, among: Sequence[bytes] = shapes) -> Bools:
        return np.array([shape.find(part) for shape in among]) >= 0

    different = words.total(words.is_new)
    repeats, count = words.counts - different, np.maximum(words.counts, 1)
    by_bytes = np.array(list(map(len, shapes))) / _BYTES_PER_WORD * different / count
    size = np.where(is_english, different, np.maximum(different, by_bytes))
    traits = word_traits()
    rows = traits.words.find(words.keys * words.is_new)
    foods, sentiment = words.total(traits.is_food[rows]), traits.sentiment[rows]
    link = tokens.has_link | has(_MASKED_LINK)
    squeezed = [shape.translate(None, _PHONE_PUNCTUATION) for shape in shapes]
    signals = QualitySignals(
        constant=np.ones(len(texts)),
        length=np.log1p(np.minimum(size, 40)) - 2.5,
        few_words=np.maximum(4 - size, 0) / 2,
        no_words=size == 0,
        repetition=np.maximum(repeats / count - 0.3, 0) * 3,
        gibberish=has_shape(b"c" * 6) & ~link,
        foods=np.log1p(np.minimum(foods, 5)),
        any_food=foods > 0,
        number=has_shape(b"0"),
        price=has("$"),
        list=has(","),
        praise=np.log1p(words.total(np.maximum(sentiment, 0))),
        blame=np.log1p(words.total(np.maximum(-sentiment, 0))),
        exclamation=has("!"),
        question=has("?"),
        link=link,
        food_and_link=link & (foods > 0),
        phone=has_shape(b"0" * 9, squeezed) & ~link,
        handle=has("@"),
        cut_off=np.array([text[-1:] == "\\" for text in texts], np.bool_),
    )
    values = np.array(signals)
    by_language = np.concatenate([values * is_english, values * ~is_english]).T
    has_substance = ((foods > 0) | (size >= _SENTENCE_WORDS)) & (repeats < 3 * size)
    return Features.of(by_language, words, words.is_new, index), has_substance
