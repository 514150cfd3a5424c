"""How much each signal counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from timely_tips.model.arrays import Floats
from timely_tips.model.selection.request import WeightChanges

_TIME_CEILING = 2.0  # a pile of timely phrases must not outweigh everything else
_HALF_LIKES = 2.0  # in log units: about six likes earn half the weight
_HALF_AGE_DAYS = 3 * 365


class Weights(NamedTuple):
    timeliness: float = 1.0
    seasonality: float = 1.0
    quality: float = 2.0
    personal: float = 2.0
    likes: float = 1.0
    age: float = 0.5
    variety: float = 2.0

    def changed(self, changes: WeightChanges | None) -> "Weights":
        if changes is None:
            return self
        given = structs.asdict(changes).items()
        return self._replace(**{name: weight for name, weight in given if weight is not None})


def weighted_signals(
    weights: Weights,
    timeliness: Floats,
    seasonality: Floats,
    quality: Sequence[float],
    personal: Floats,
    likes: Sequence[float],
    days_old: Sequence[float],
) -> Floats:
    """A row for each weight but `variety`, and a column for each tip."""
    signals = np.array([timeliness, seasonality, quality, personal, likes, days_old], np.float64)
    signals[:2] = _TIME_CEILING * np.tanh(signals[:2] / _TIME_CEILING)
    liked, age = np.log1p(signals[4]), np.maximum(signals[5], 0)
    signals[4], signals[5] = liked / (liked + _HALF_LIKES), age / (-_HALF_AGE_DAYS - age)
    signals *= np.array(weights[:-1])[:, None]
    return signals
