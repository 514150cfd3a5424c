"""The quality model, kept as plain weights.

Three logistic regressions share one set of features: how useful a tip is, whether it is spam, and
whether it is filler that says nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.linear.words import Wording, WordingIndex
from timely_tips.model.quality.features import QUALITY_SIGNALS, SIGNAL_COLUMNS, quality_features
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.tokens import Tokens

SHIPPED_FILE = Path(__file__).with_name("weights.json")

# Chosen: dropping a good tip costs more than ranking a bad one last, so it needs long odds.
_SURELY_SPAM = 0.8
_SURELY_FILLER = 0.88

_Weight = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
_Weights = dict[str, tuple[_Weight, _Weight, _Weight]]


class _Section(msgspec.Struct):
    signals: _Weights
    terms: _Weights


class _File(msgspec.Struct):
    format: Literal["timely-tips quality 1"]
    english: _Section
    other_languages: _Section


class Assessment(NamedTuple):
    quality: Floats  # 0 to 1
    is_spam: Bools
    is_low: Bools


@dataclass(frozen=True, eq=False)
class QualityModel:
    index: WordingIndex
    weights: Floats  # [column, regression]

    @staticmethod
    @cache
    def shipped() -> "QualityModel":
        return QualityModel.load(SHIPPED_FILE)

    @staticmethod
    def load(path: Path) -> "QualityModel":
        return QualityModel.from_json(path.read_bytes(), str(path))

    @staticmethod
    def from_json(data: bytes, name: str) -> "QualityModel":
        """`name` says in an error where the data came from."""
        try:
            file = msgspec.json.decode(data, type=_File)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise TimelyTipsError(f"{name} is not a file of quality weights: {error}") from None
        sections = file.english, file.other_languages
        if any(set(section.signals) != set(QUALITY_SIGNALS) for section in sections):
            raise TimelyTipsError(f"{name} must weigh these signals: {', '.join(QUALITY_SIGNALS)}")
        wordings = [Wording(ENGLISH, spelling) for spelling in file.english.terms]
        wordings += [Wording(UNKNOWN, spelling) for spelling in file.other_languages.terms]
        rows = [section.signals[signal] for section in sections for signal in QUALITY_SIGNALS]
        rows += [weights for section in sections for weights in section.terms.values()]
        return QualityModel(WordingIndex(wordings), np.array(rows))

    def to_json(self) -> bytes:
        """What `load` reads, with a line for each weight so that two files can be compared."""
        rows = list(map(tuple, (self.weights.round(2) + 0.0).tolist()))
        english = _Section(dict(zip(QUALITY_SIGNALS, rows, strict=False)), {})
        other = _Section(dict(zip(QUALITY_SIGNALS, rows[len(QUALITY_SIGNALS) :], strict=False)), {})
        wordings = zip(self.index.wordings, rows[SIGNAL_COLUMNS:], strict=True)
        for (language, spelling), weights in sorted(wordings):
            if any(weights):
                (english if language == ENGLISH else other).terms[spelling] = weights
        encoded = msgspec.json.encode(_File("timely-tips quality 1", english, other))
        return encoded.replace(b'],"', b'],\n"') + b"\n"

    def assess(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
    ) -> Assessment:
        """Judge each tip by itself, whatever else is in the batch.

        >>> from timely_tips.model.text.tokens import tokenise
        >>> texts, languages = ["Ask for the corner booth", "lol"], [ENGLISH, ENGLISH]
        >>> QualityModel.shipped().assess(texts, tokenise(texts, languages), languages).is_low
        array([False,  True])
        """
        features, has_substance = quality_features(texts, tokens, languages, self.index)
        useful, spam, filler = features.probabilities(self.weights)
        is_spam = spam > _SURELY_SPAM
        is_low = (filler > _SURELY_FILLER) & ~(is_spam | has_substance)
        return Assessment(useful * (1 - spam), is_spam, is_low)
