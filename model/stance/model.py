"""The stance model: logistic regressions for recommending and for warning, as plain weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.linear.words import Wording, WordingIndex
from timely_tips.model.stance.features import StanceSignals, stance_features
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.text.language_codes import LANGUAGES, language_code
from timely_tips.model.text.tokens import Tokens

STANCE_FILE = Path(__file__).with_name("weights.json")

_INFO, _RECOMMENDS, _WARNS = range(len(STANCES))
_IS_TRAINED = np.isin(LANGUAGES, ["und", "en", "es", "pt"])  # by language code


class StanceThresholds(NamedTuple):
    """On the two probabilities. Fitted by tools/stance/build.py, and kept with the weights."""

    recommends: float  # a tip recommends if it is at least this likely to
    doubt: float  # and at most this likely to warn
    warns: float

    def stances(self, recommends: Floats, warns: Floats) -> Ints:
        is_praise = (recommends >= self.recommends) & (warns <= self.doubt)
        return np.where(warns >= self.warns, _WARNS, np.where(is_praise, _RECOMMENDS, _INFO))


class _File(msgspec.Struct):
    thresholds: dict[str, float]
    signals: dict[str, tuple[float, float]]
    terms: dict[str, dict[str, tuple[float, float]]]  # by language


@dataclass(frozen=True, eq=False)
class StanceModel:
    index: WordingIndex
    weights: Floats  # [column, regression]
    thresholds: StanceThresholds

    @staticmethod
    @cache
    def shipped() -> "StanceModel":
        file = msgspec.json.decode(STANCE_FILE.read_bytes(), type=_File)
        wordings = [
            Wording(language_code(tag), term) for tag, terms in file.terms.items() for term in terms
        ]
        rows = [file.signals[name] for name in StanceSignals._fields]
        rows += [weights for terms in file.terms.values() for weights in terms.values()]
        return StanceModel(
            WordingIndex(wordings), np.array(rows), StanceThresholds(**file.thresholds)
        )

    def to_json(self) -> bytes:
        """What `shipped` reads, with a line for each weight so that two files can be compared."""
        rows = list(map(tuple, (self.weights.round(2) + 0.0).tolist()))
        signals = dict(zip(StanceSignals._fields, rows, strict=False))
        file = _File(self.thresholds._asdict(), signals, {})
        for wording, weights in sorted(zip(self.index.wordings, rows[len(signals) :], strict=True)):
            if any(weights):
                file.terms.setdefault(LANGUAGES[wording.language], {})[wording.spelling] = weights
        return msgspec.json.encode(file).replace(b'],"', b'],\n"') + b"\n"

    def judge(self, tokens: Tokens, languages: Sequence[int] | Ints) -> Ints:
        """Each tip's position in `STANCES`. One that reports harm never recommends.

        >>> from timely_tips.model.text.tokens import tokenise
        >>> texts = ["The tacos are to die for", "Great tacos, but I got sick", "Cash only"]
        >>> stances = StanceModel.shipped().judge(tokenise(texts, [1, 1, 1]), [1, 1, 1])
        >>> [STANCES[stance] for stance in stances]
        ['recommends', 'warns', 'info']
        """
        features, signals = stance_features(tokens, languages, self.index)
        stances = self.thresholds.stances(*features.probabilities(self.weights))
        if False in (is_trained := _IS_TRAINED.take(languages).tolist()):
            # With no tips to learn from, only cues that all point one way are sure enough.
            if_blame = np.where(signals["only_blame"], _WARNS, _INFO)
            if_sure = np.where(signals["only_praise"], _RECOMMENDS, if_blame)
            stances = np.where(is_trained, stances, if_sure)
        stances[signals["harm"] > 0] = _WARNS
        return stances
