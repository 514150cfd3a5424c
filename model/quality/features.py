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
_MASKED_LINK = b"<url>"  # what exports often leave in place of one
# A text's shape has "b" for each consonant and "0" for each digit.
_CONSONANTS = b"bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ"
_SHAPE = bytes.maketrans(_CONSONANTS + b"123456789", b"b" * len(_CONSONANTS) + b"0" * 9)
_PHONE_PUNCTUATION = b" -.()"
_END = b"\xff"  # of each text: UTF-8 has no such byte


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


class _Characters:
    """The shapes of many texts, joined so that each search is one call."""

    def __init__(self, texts: Sequence[str]) -> None:
        encoded = [text.encode(errors="replace") for text in texts]
        self.sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        self._shapes = _END.join([*encoded, b""]).translate(_SHAPE)
        rows = np.arange(0, 256 * len(texts), 256).repeat(self.sizes + 1)
        self._seen = np.zeros(256 * len(texts), np.bool_)  # for each text, each byte
        self._seen[rows + np.frombuffer(self._shapes, np.uint8)] = True

    def have(self, mark: str) -> Bools:
        return self._seen[ord(mark) :: 256]

    def have_run(self, run: bytes, ignored: bytes = b"") -> Bools:
        shapes = self._shapes.translate(None, ignored) if ignored else self._shapes
        run = run.translate(_SHAPE)
        if run not in shapes:  # as in most batches
            return np.zeros(len(self.sizes), np.bool_)
        return np.array([run in shape + _END for shape in shapes.split(_END)[:-1]])


def english_or_other(languages: Sequence[int] | Ints) -> Ints:
    """All other languages share their weights, under the code `UNKNOWN`."""
    return np.where(np.equal(languages, ENGLISH), ENGLISH, UNKNOWN)


def quality_features(
    texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints, index: WordingIndex
) -> tuple[Features, Bools]:
    """Also which tips name a food or run to a sentence, and so are never mere filler."""
    groups = english_or_other(languages)
    words, is_english = TipWords.of(tokens, groups), groups == ENGLISH
    characters = _Characters(texts)
    different = words.total(words.is_new)
    repeats, count = words.counts - different, np.maximum(words.counts, 1)
    by_bytes = characters.sizes / _BYTES_PER_WORD * different / count
    size = np.where(is_english, different, np.maximum(different, by_bytes))
    traits = word_traits()
    rows = traits.words.find(words.keys * words.is_new)
    foods, sentiment = words.total(traits.is_food[rows]), traits.sentiment[rows]
    link = tokens.has_link | characters.have_run(_MASKED_LINK)
    signals = QualitySignals(
        constant=np.ones(len(texts)),
        length=np.log1p(np.minimum(size, 40)) - 2.5,
        few_words=np.maximum(4 - size, 0) / 2,
        no_words=size == 0,
        repetition=np.maximum(repeats / count - 0.3, 0) * 3,
        gibberish=characters.have_run(b"bbbbbb") & ~link,
        foods=np.log1p(np.minimum(foods, 5)),
        any_food=foods > 0,
        number=characters.have("0"),
        price=characters.have("$"),
        list=characters.have(","),
        praise=np.log1p(words.total(np.maximum(sentiment, 0))),
        blame=np.log1p(words.total(np.maximum(-sentiment, 0))),
        exclamation=characters.have("!"),
        question=characters.have("?"),
        link=link,
        food_and_link=link & (foods > 0),
        phone=characters.have_run(b"0" * 9, ignored=_PHONE_PUNCTUATION) & ~link,
        handle=characters.have("@"),
        cut_off=characters.have_run(b"\\" + _END),
    )
    values = np.concatenate(signals).reshape(len(signals), len(texts))
    by_language = np.concatenate([values * is_english, values * ~is_english]).T
    has_substance = ((foods > 0) | (size >= _SENTENCE_WORDS)) & (repeats < 3 * size)
    return Features.of(by_language, words, words.is_new, index), has_substance
