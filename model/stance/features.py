"""What the stance model sees of a tip.

The signals mean the same in every language and share their weights, so that what many English tips
teach about "praise, but then blame" also serves Spanish and Portuguese.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.linear.regression import Features
from timely_tips.model.linear.words import NOT_LISTED, TipWords, Wording, WordingIndex
from timely_tips.model.quality.features import word_traits
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN, language_code
from timely_tips.model.text.tokens import JOINED, Tokens

_CUES_FILE = Path(__file__).with_name("cues.txt")
_KINDS = ("plain", "praise", "blame", "harm", "negation", "contrast")
_PLAIN, _PRAISE, _BLAME, _HARM, _NEGATION, _CONTRAST = range(len(_KINDS))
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

    def amount(values: Bools | Floats) -> Floats:
        return np.log1p(words.total(values))

    is_negation, is_contrast = kinds == _NEGATION, kinds == _CONTRAST
    negation = latest(is_negation)
    clause_start = latest((words.breaks != JOINED) | is_contrast)
    is_negated = (negation >= clause_start) & (position - negation <= _NEGATED_WORDS)
    tip_start = (words.counts.cumsum() - words.counts)[words.tips]
    is_after_contrast = latest(is_contrast) >= tip_start

    praising, blaming, harming = kinds == _PRAISE, kinds == _BLAME, kinds == _HARM
    praises, blames = praising & ~is_negated, blaming & ~is_negated
    negated_praises = praising & is_negated
    praise, blame, harm = amount(praises), amount(blames), amount(harming & ~is_negated)
    negated_praise, negations = amount(negated_praises), amount(is_negation)
    contrast, against = amount(is_contrast), blame + harm + negated_praise
    traits = word_traits()
    rows = traits.words.find(words.keys)
    sentiment = traits.sentiment[rows] * ((kinds == NOT_LISTED) & ~is_negated)
    signals = StanceSignals(
        constant=np.ones(len(read_as)),
        english=read_as == ENGLISH,
        length=np.log1p(words.counts) - 2.5,
        praise=praise,
        blame=blame,
        harm=harm,
        negation=negations,
        contrast=contrast,
        negated_praise=negated_praise,
        negated_blame=amount((blaming | harming) & is_negated),
        praise_after_contrast=amount(praises & is_after_contrast),
        blame_after_contrast=amount((blames | negated_praises) & is_after_contrast),
        only_praise=(praise > 0) & (against + negations + contrast == 0),
        only_blame=(against > 0) & (praise == 0),
        positive=amount(np.maximum(sentiment, 0)),
        negative=amount(np.maximum(-sentiment, 0)),
        foods=amount(traits.is_food[rows]),
    )
    # What "good" has learned must not speak for "not good". Their pair has a weight of its own.
    counted = words.is_new & (is_negation | ~is_negated)
    return Features.of(np.array(signals, np.float64).T, words, counted, index), signals


def _kinds_of(words: TipWords) -> Ints:
    """Each word's kind of cue, or `NOT_LISTED`. A pair gives its kind to its first word alone."""
    index, kinds = _cues()
    of_pair = kinds[index.find(words.pair_keys)]
    of_pair[:-1][words.breaks[1:] != JOINED] = NOT_LISTED
    found = kinds[index.find(words.keys)]
    is_pair = of_pair != NOT_LISTED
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
    return WordingIndex(list(kinds)), np.array([*kinds.values(), NOT_LISTED])


def without_accents(text: str) -> str:
    """As people often type on a phone."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
