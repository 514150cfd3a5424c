"""The quality model: plain weights over a tip's signals."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.text.tokens import Tokens


class Assessment(NamedTuple):
    quality: Floats  # 0 to 1
    is_spam: Bools
    is_low: Bools


@dataclass(frozen=True)
class QualityModel:
    bias: float
    length: float

    @staticmethod
    @cache
    def shipped() -> "QualityModel":
        return QualityModel.load(Path(__file__).with_name("weights.json"))

    @staticmethod
    def load(path: Path) -> "QualityModel":
        return QualityModel(**json.loads(path.read_bytes()))

    def assess(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
    ) -> Assessment:
        words = np.diff(tokens.bounds)
        quality = 1 / (1 + np.exp(-self.bias - self.length * np.log1p(words)))
        has_link = np.array(["://" in text for text in texts], np.bool_)
        return Assessment(quality, has_link & (words < 6), words == 0)
