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
from timely_tips.model.compiling import kernel
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.quality.features import (
    SIGNAL_COLUMNS,
    SIGNALS,
    Features,
    FeatureVocabulary,
    Term,
)
from timely_tips.model.text.tokens import Tokens

SHIPPED_FILE = Path(__file__).with_name("weights.json")

# Dropping a good tip costs more than ranking a bad one last, so a drop needs more than even odds.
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
    vocabulary: FeatureVocabulary
    weights: Floats  # [column, regression]

    @staticmethod
    @cache
    def shipped() -> "QualityModel":
        return QualityModel.load(SHIPPED_FILE)

    @staticmethod
    def load(path: Path) -> "QualityModel":
        try:
            file = msgspec.json.decode(path.read_bytes(), type=_File)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise TimelyTipsError(f"{path} is not a file of quality weights: {error}") from None
        sections = file.english, file.other_languages
        if any(set(section.signals) != set(SIGNALS) for section in sections):
            raise TimelyTipsError(f"{path} must weigh these signals: {', '.join(SIGNALS)}")
        terms = [Term(s is file.english, spelling) for s in sections for spelling in s.terms]
        rows = [section.signals[name] for section in sections for name in SIGNALS]
        rows += [weights for section in sections for weights in section.terms.values()]
        return QualityModel(FeatureVocabulary(terms), np.array(rows))

    def to_json(self) -> bytes:
        """What `load` reads, with a line for each weight so that two files can be compared."""
        rows = list(map(tuple, (self.weights.round(2) + 0.0).tolist()))
        english = _Section(dict(zip(SIGNALS, rows, strict=False)), {})
        other = _Section(dict(zip(SIGNALS, rows[len(SIGNALS) :], strict=False)), {})
        for term, weights in sorted(zip(self.vocabulary.terms, rows[SIGNAL_COLUMNS:], strict=True)):
            if any(weights):
                (english if term.english else other).terms[term.spelling] = weights
        encoded = msgspec.json.encode(_File("timely-tips quality 1", english, other))
        return encoded.replace(b'],"', b'],\n"') + b"\n"

    def assess(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
    ) -> Assessment:
        """Judge each tip by itself. `tokens` are `tokenise(texts, languages)`."""
        features = self.vocabulary.features(texts, tokens, languages)
        useful, spam, filler = probability(log_odds(features, self.weights)).T
        is_spam = spam > _SURELY_SPAM
        is_low = (filler > _SURELY_FILLER) & ~(is_spam | features.has_substance)
        return Assessment(useful * (1 - spam), is_spam, is_low)


def log_odds(features: Features, weights: Floats) -> Floats:
    return _weighted_sums(features.bounds, features.columns, features.values, weights)


@kernel
def _weighted_sums(bounds: Ints, columns: Ints, values: Floats, weights: Floats) -> Floats:
    sums = np.empty((len(bounds) - 1, weights.shape[1]))
    for tip in range(len(sums)):
        for regression in range(weights.shape[1]):
            total = 0.0
            for entry in range(bounds[tip], bounds[tip + 1]):
                total += weights[columns[entry], regression] * values[entry]
            sums[tip, regression] = total
    return sums


def probability(odds: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(odds / 2)  # the logistic function, free of overflow
    return chances
