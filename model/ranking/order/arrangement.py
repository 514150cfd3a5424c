"""From the base scores of a venue's tips to their scores, their order and their last reasons."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.ranking.order.variety import NOBODY, pick
from timely_tips.model.ranking.reasons import DUPLICATE, KEPT, LIMIT
from timely_tips.model.ranking.reply import DECIMALS
from timely_tips.model.ranking.words import Gists

_SCALE = 10.0**DECIMALS


class Arrangement(NamedTuple):
    shown: Ints  # best first
    dropped: Ints  # those over the limit, best first, and then the rest as they came
    # The others have a value for each tip.
    scores: Floats
    variety: Floats
    refill: Floats
    reasons: Ints
    originals: Ints  # the tip that a duplicate repeats


def arrange(
    base_scores: Floats,
    reasons: Ints,
    gists: Gists,
    variety_weight: float,
    min_tips: int,
    limit: int,
) -> Arrangement:
    """Pick, refill and cut to the limit. Scores never rise down the list of those shown."""
    order, variety, originals = pick(base_scores, reasons, gists, variety_weight, min_tips)
    scores, refill = rounded(base_scores + variety), np.zeros(len(reasons))
    reasons = reasons.copy()
    reasons[(originals != NOBODY) & (reasons == KEPT)] = DUPLICATE

    # A pick that had been dropped for time comes back, scoring no higher than the tip above it.
    first = order[:min_tips]
    if len(first) and reasons[first[-1]] != KEPT:
        capped = np.minimum.accumulate(scores[first])
        reasons[first], refill[first], scores[first] = KEPT, capped - scores[first], capped

    shown, over_limit = order[:limit], order[limit:]
    dropped = np.concatenate((over_limit, reasons.nonzero()[0]))
    reasons[over_limit] = LIMIT
    return Arrangement(shown, dropped, scores, variety, refill, reasons, originals)


def rounded(values: Floats) -> Floats:
    """As a reply shows them. Adding zero turns -0.0 into 0.0."""
    shown: Floats = np.rint(values * _SCALE) / _SCALE + 0.0
    return shown
