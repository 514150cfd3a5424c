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
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.linear.regression import Features
from timely_tips.model.linear.words import TipWords, Wording, WordingIndex
from timely_tips.model.quality.features import word_traits
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN, language_code
from timely_tips.model.text.tokens import JOINED, Tokens

_CUES_FILE = Path(__file__).with_name("cues.txt")
_KINDS = ("unlisted", "plain", "praise", "blame", "harm", "negation", "contrast")
_UNLISTED, _PLAIN, _PRAISE, _BLAME, _HARM, _NEGATION, _CONTRAST = range(len(_KINDS))
_NEGATED_WORDS = 4  # chosen: enough for "not all that very good"


class StanceSignals(NamedTuple):
    """One value for each tip. Counts of words are on a log scale, and 0 for none."""

    constant: Floats
    english: Bools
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
    only_praise: Bools  # and no word of doubt
    only_blame: Bools
    positive: Floats  # these three are from the English traits of the quality model
    negative: Floats
    foods: Floats


def stance_features(
    tokens: Tokens, languages: Sequence[int] | Ints, index: WordingIndex
) -> tuple[Features, StanceSignals]:
    # A text too short to have a language is read as English.
    read_as = np.where(np.equal(languages, UNKNOWN), ENGLISH, languages).astype(np.int64)
    words = TipWords.of(tokens, read_as)
    kinds = _kinds_of(words)
    position = np.arange(len(kinds))

    def latest(marked: Bools) -> Ints:
        """For each word, the position of the last marked one up to it, or -1."""
        return np.maximum.accumulate(np.where(marked, position, -1))

    is_negation, is_contrast = kinds == _NEGATION, kinds == _CONTRAST
    last_negation = latest(is_negation)
    clause_start = latest((words.breaks != JOINED) | is_contrast)
    is_negated = (last_negation >= clause_start) & (position - last_negation <= _NEGATED_WORDS)
    tip_start = (words.counts.cumsum() - words.counts)[words.tips]
    is_after_contrast = latest(is_contrast) >= tip_start

    # How many cues each tip has, by [kind, is negated, is after a contrast, tip].
    shape = (len(_KINDS), 2, 2, len(read_as))
    cells = np.ravel_multi_index((kinds, is_negated, is_after_contrast, words.tips), shape)
    cues = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    stated, negated = np.log1p(cues.sum(axis=2)).swapaxes(0, 1)
    late, late_negated = cues[:, :, 1].swapaxes(0, 1)
    against = stated[_BLAME] + stated[_HARM] + negated[_PRAISE]
    negation, contrast = negated[_NEGATION], stated[_CONTRAST]  # a negation counts as negated
    traits = word_traits()
    rows = traits.words.find(words.keys)
    sentiment = traits.sentiment[rows] * ((kinds == _UNLISTED) & ~is_negated)
    signals = StanceSignals(
        constant=np.ones(len(read_as)),
        english=read_as == ENGLISH,
        length=np.log1p(words.counts) - 2.5,
        praise=stated[_PRAISE],
        blame=stated[_BLAME],
        harm=stated[_HARM],
        negation=negation,
        contrast=contrast,
        negated_praise=negated[_PRAISE],
        negated_blame=negated[_BLAME] + negated[_HARM],
        praise_after_contrast=np.log1p(late[_PRAISE]),
        blame_after_contrast=np.log1p(late[_BLAME] + late_negated[_PRAISE]),
        only_praise=(stated[_PRAISE] > 0) & (against + negation + contrast == 0),
        only_blame=(against > 0) & (stated[_PRAISE] == 0),
        positive=np.log1p(words.total(np.maximum(sentiment, 0))),
        negative=np.log1p(words.total(np.maximum(-sentiment, 0))),
        foods=np.log1p(words.total(traits.is_food[rows])),
    )
    # What "good" has learned must not speak for "not good". Their pair has a weight of its own.
    counted = words.is_new & (is_negation | ~is_negated) & (kinds != _PLAIN)
    values = np.concatenate(signals, dtype=np.float64).reshape(len(signals), len(read_as)).T
    return Features.of(values, words, counted, index), signals


def _kinds_of(words: TipWords) -> Ints:
    """Each word's kind of cue. A pair gives its kind to its first word alone."""
    index, kinds = _cues()
    of_pair = kinds[index.find(words.pair_keys)]
    of_pair[:-1][words.breaks[1:] != JOINED] = _UNLISTED
    found = kinds[index.find(words.keys)]
    is_pair = of_pair != _UNLISTED
    found[1:][is_pair[:-1]] = _PLAIN
    return np.where(is_pair, of_pair, found)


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
