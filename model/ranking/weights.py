"""How much each signal counts."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.ranking.request import WeightChanges

_TIME_CEILING = 2.0  # a pile of timely phrases must not outweigh everything else
_FOCUSED_WORDS = 16  # in a longer tip, a timely phrase is less of what the tip is about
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


@loop
def weigh(
    signals: Floats, word_bounds: Ints, today: float, weights: tuple[float, ...], totals: Floats
) -> None:
    """Turn raw signals into the parts of a score, in place, and fill in each tip's total.

    `signals` has a column for each tip, and rows for timeliness, seasonality, quality, personal,
    likes and the day written. The last may be NaN.
    """
    for tip in range(len(totals)):
        focus = min(1.0, np.sqrt(_FOCUSED_WORDS / (word_bounds[tip + 1] - word_bounds[tip] + 1)))
        for row in range(2):
            share = focus * signals[row, tip] / _TIME_CEILING
            signals[row, tip] = _TIME_CEILING * np.tanh(share) if share else 0.0
        liked = np.log1p(signals[4, tip]) if signals[4, tip] > 0 else 0.0
        age = today - signals[5, tip] if signals[5, tip] < today else 0.0
        signals[4, tip] = liked / (liked + _HALF_LIKES)
        signals[5, tip] = -age / (age + _HALF_AGE_DAYS)
        totals[tip] = 0
        for row in range(len(signals)):
            signals[row, tip] *= weights[row]
            totals[tip] += signals[row, tip]
