"""What is left of a season where the weather is different."""

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS

_LONGEST_HOLIDAY = 6  # weeks
_PEAK = 2.5  # times the weeks around it, and the average week
_AROUND = (np.arange(WEEKS)[:, None] + np.arange(-_LONGEST_HOLIDAY, _LONGEST_HOLIDAY + 1)) % WEEKS


def calendar_part(ratios: Floats) -> Floats:
    """Keep the peaks that are too sharp to be weather, and level the rest of the year."""
    surroundings = np.sort(ratios[:, _AROUND], axis=2)[:, :, _LONGEST_HOLIDAY]
    peaks = ratios > _PEAK * np.maximum(surroundings, 1)
    rest = ratios.mean(axis=1, keepdims=True, where=~peaks)
    return np.where(peaks, ratios, np.where(peaks.any(axis=1, keepdims=True), rest, 1))
