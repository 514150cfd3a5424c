"""What the stance model sees of a tip.

The signals mean the same in every language and share their weights, so that what many English tips
teach about "praise, but then blame" also serves Spanish and Portuguese.
"""

import math
import re
import unicodedata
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
from timely_tips.model.quality.features import word_traits
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES, UNKNOWN, language_code
from timely_tips.model.text.tokens import JOINED, Tokens
from timely_tips.model.text.word_table import value_of

_CUES_FILE = Path(__file__).with_name("cues.txt")
_KINDS = ("unlisted", "plain", "praise", "blame", "harm", "negation", "contrast")
_UNLISTED, _PLAIN, _PRAISE, _BLAME, _HARM, _NEGATION, _CONTRAST = range(len(_KINDS))
_STATED, _NEGATED = range(2)
_NEGATED_WORDS = 4  # chosen: enough for "not all that very good"
# By language. A text too short to have one is read as English.
_READ_AS = np.array([ENGLISH if code == UNKNOWN else code for code in range(len(LANGUAGES))])


class StanceSignals(NamedTuple):
    """One value for each tip. Counts of words are on a log scale, and flags are 0 or 1."""

    constant: Floats
    english: Floats
    length: Floats
    praise: Floats
    blame: Floats
    harm: Floats
    negation: Floats
    contrast: Floats
    negated_praise: Floats
    negated_blame: Floats
    praise_after_contrast: Floats
    blame_after_contrast: Floats
    only_praise: Floats  # and no word of doubt
    only_blame: Floats
    positive: Floats  # these three are from the English traits of the quality model
    negative: Floats
    foods: Floats


_SIGNALS = np.dtype([(name, np.float64) for name in StanceSignals._fields])


def stance_features(
    tokens: Tokens, languages: Sequence[int] | Ints, index: WordingIndex
) -> tuple[Features, NDArray[Any]]:
    """Also the signals alone, as records with the fields of `StanceSignals`."""
    read_as = _READ_AS.take(languages)
    words = TipWords.of(tokens, read_as)
    signals, counted = np.zeros((len(read_as), 1), _SIGNALS), words.is_new.copy()
    cues = np.zeros((len(read_as), len(_KINDS), 2, 2))
    said = words.bounds, words.keys, words.breaks, _kinds_of(words)
    _note_signals(*said, read_as, *word_traits(), cues, signals, counted)
    return Features.of(signals.view(np.float64), words, counted, index), signals[:, 0]


@loop
def _note_signals(
    bounds: Ints,
    keys: Ints,
    breaks: Bytes,
    kinds: Ints,
    languages: Ints,
    trait_rows: Ints,
    is_food: Floats,
    sentiment: Floats,
    cues: Floats,
    table: NDArray[Any],
    counted: Bools,
) -> None:
    """Fill in `table`, and strike out of `counted` the words that must not speak for themselves.

    `cues` is room to count them in, by `[tip, kind, is negated, is after a contrast]`.
    """
    for tip, language in enumerate(languages):
        negated_until, is_after_contrast = -1, False
        positive = negative = foods = 0.0
        for at in range(bounds[tip], bounds[tip + 1]):
            kind, row = kinds[at], value_of(trait_rows, keys[at])
            if kind == _NEGATION:
                negated_until = at + _NEGATED_WORDS
            elif kind == _CONTRAST or breaks[at] != JOINED:
                negated_until = -1
            is_negated, is_after_contrast = (
                at <= negated_until,
                is_after_contrast or kind == _CONTRAST,
            )
            cues[tip, kind, int(is_negated), int(is_after_contrast)] += 1
            foods += is_food[row]
            if kind == _UNLISTED and not is_negated:
                positive += max(sentiment[row], 0.0)
                negative -= min(sentiment[row], 0.0)
            # What "good" has learned must not speak for "not good". That pair has its own weight.
            if kind == _PLAIN or (is_negated and kind != _NEGATION):
                counted[at] = False

        signals = table[tip, 0]
        signals.constant, signals.english = 1, language == ENGLISH
        signals.length = np.log1p(float(bounds[tip + 1] - bounds[tip])) - 2.5
        signals.positive, signals.negative = np.log1p(positive), np.log1p(negative)
        signals.foods = np.log1p(foods)
        _note_cues(cues[tip], signals)


@inlined
def _note_cues(cues: Floats, signals: Any) -> None:
    signals.praise = _logged(cues, _PRAISE, _STATED)
    signals.blame = _logged(cues, _BLAME, _STATED)
    signals.harm = _logged(cues, _HARM, _STATED)
    signals.negation = _logged(cues, _NEGATION, _NEGATED)  # a negation negates itself
    signals.contrast = _logged(cues, _CONTRAST, _STATED)
    signals.negated_praise = _logged(cues, _PRAISE, _NEGATED)
    signals.negated_blame = _logged(cues, _BLAME, _NEGATED) + _logged(cues, _HARM, _NEGATED)
    signals.praise_after_contrast = np.log1p(cues[_PRAISE, _STATED, 1])
    signals.blame_after_contrast = np.log1p(cues[_BLAME, _STATED, 1] + cues[_PRAISE, _NEGATED, 1])
    against = signals.blame + signals.harm + signals.negated_praise
    signals.only_praise = signals.praise > 0 and against + signals.negation + signals.contrast == 0
    signals.only_blame = against > 0 and signals.praise == 0


@loop
def _logged(cues: Floats, kind: int, sense: int) -> float:
    return math.log1p(cues[kind, sense, 0] + cues[kind, sense, 1])


def _kinds_of(words: TipWords) -> Ints:
    """Each word's kind of cue. A pair gives its kind to its first word alone."""
    index, kinds = _cues()
    found = np.empty_like(words.keys)
    _find_kinds(words.keys, words.pair_keys, words.breaks, index.table, kinds, found)
    return found


@loop
def _find_kinds(
    keys: Ints, pair_keys: Ints, breaks: Bytes, table: Ints, kinds: Ints, found: Ints
) -> None:
    for at, key in enumerate(keys):
        found[at] = kinds[value_of(table, key)]
    for at in range(len(keys) - 1):
        of_pair = kinds[value_of(table, pair_keys[at])]
        if of_pair != _UNLISTED and breaks[at + 1] == JOINED:
            found[at], found[at + 1] = of_pair, _PLAIN


@cache
def _cues() -> tuple[WordingIndex, Ints]:
    """The cues, and the kind of each. One more kind at the end serves for `NOT_LISTED`."""
    text = re.sub(r"(?m)^#.*", "", _CUES_FILE.read_text(encoding="utf-8"))
    kinds: dict[Wording, int] = {}
    for tag, kind, body in re.findall(r"\[(\w+) (\w+)\]([^[]*)", text):
        cues = [cue.strip() for cue in body.split(",")]
        cues = [cue.replace("@", ending) for cue in cues for ending in ("o", "a", "os", "as")]
        for cue in dict.fromkeys(cues):
            for spelling in (cue, without_accents(cue)):
                kinds.setdefault(Wording(language_code(tag), spelling), _KINDS.index(kind))
    return WordingIndex(list(kinds)), np.array([*kinds.values(), _UNLISTED])


def without_accents(text: str) -> str:
    """As people often type on a phone."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
