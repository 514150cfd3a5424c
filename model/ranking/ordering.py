"""From the signals of a request's tips to their scores, their order and their reasons."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.ranking.reasons import DUPLICATE, KEPT, LIMIT
from timely_tips.model.ranking.reply import DECIMALS
from timely_tips.model.ranking.variety import NOBODY, pick
from timely_tips.model.ranking.weights import weigh

_SCALE = 10.0**DECIMALS
_SIGNALS, _SHOWN = 6, 4  # a reply shows the first few unweighted
_LIKES, _AGE, _VARIETY, _REFILL = range(_SHOWN, _SIGNALS + 2)


@kernel
def arrange(
    timeliness: Floats,
    seasonality: Floats,
    quality: Floats,
    others: Floats,
    word_bounds: Ints,
    words: Ints,
    reasons: Ints,
    weights: tuple[float, ...],
    today: float,
    min_tips: int,
    limit: int,
) -> tuple[Floats, Floats, Ints, int, Ints]:
    """Weigh, pick and cut to the limit. `reasons` are brought up to date.

    `others` holds every tip's personal signal, then their likes, then their days written. Returns
    the numbers of `ScoredTip` and those of `Parts`, with a column for each tip; the tips in order;
    how many of them are kept; and for each duplicate the tip that it repeats.
    """
    count = len(reasons)
    numbers, parts = np.empty((1 + _SHOWN, count)), np.zeros((_REFILL + 1, count))
    for tip in range(count):
        signals = (timeliness[tip], seasonality[tip], quality[tip], others[tip])
        for row, signal in enumerate(signals):
            numbers[1 + row, tip], parts[row, tip] = _printed(signal), signal
        parts[_LIKES, tip], parts[_AGE, tip] = others[count + tip], others[2 * count + tip]
    scores, variety = numbers[0], parts[_VARIETY]
    weigh(parts[:_SIGNALS], word_bounds, today, weights, scores)
    order, picked, originals = pick(
        scores, reasons, words, word_bounds, weights[_VARIETY], min_tips, variety
    )
    for tip in range(count):
        scores[tip] = _printed(scores[tip] + variety[tip])
    _refill(order[: min(picked, min_tips)], reasons, scores, parts[_REFILL])
    _list_the_rest(order, picked, limit, originals, reasons)
    for row in range(len(parts)):
        for tip in range(count):
            parts[row, tip] = _printed(parts[row, tip])
    return numbers, parts, order, min(picked, limit), originals


@loop
def _refill(first: Ints, reasons: Ints, scores: Floats, cuts: Floats) -> None:
    """Take back the picks that were dropped for time, scoring no higher than the tip above."""
    ceiling = np.inf
    for tip in first:
        ceiling = min(scores[tip], ceiling)
        reasons[tip], cuts[tip], scores[tip] = KEPT, ceiling - scores[tip], ceiling


@loop
def _list_the_rest(order: Ints, picked: int, limit: int, originals: Ints, reasons: Ints) -> None:
    """After the picks come all other tips, in the order of the request."""
    listed = picked
    for tip in range(len(reasons)):
        if reasons[tip] == KEPT and originals[tip] != NOBODY:
            reasons[tip] = DUPLICATE
        if reasons[tip] != KEPT:
            order[listed] = tip
            listed += 1
    for tip in order[limit:picked]:
        reasons[tip] = LIMIT


@inlined
def _printed(value: float) -> float:
    return float(np.rint(value * _SCALE)) / _SCALE + 0.0  # adding zero turns -0.0 into 0.0
