"""Pick tips one by one, so that the top ones cover different subjects and none is a copy.

This is maximal marginal relevance (Carbonell and Goldstein, 1998) over an inverted index: a pick
touches only the tips that share a word with it.
"""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints, kernel, loop
from timely_tips.model.selection.reading import Readings
from timely_tips.model.selection.reasons import KEPT, UNTIMELY
from timely_tips.model.selection.words import GLUE, NEGATIVE, PRACTICAL, ROLE_MASK, SUBJECT

NOBODY = -1

_ELIGIBLE, _RESERVE, _BARRED = range(3)

NEAR_DUPLICATE = 0.75  # Jaccard similarity of two tips' words
_PRACTICAL_SALIENCE = 3  # a house rule that many mention matters at any hour
_MAX_WORDS = 32  # distinct ones, from the start of a tip
_SMALL_VENUE = 30  # among fewer tips than this, sharing a word says little


class Picks(NamedTuple):
    order: Ints
    variety: Floats  # of each tip, at the moment it was picked
    duplicates: Ints  # pairs of a copy and the pick that it repeats


def pick(scores: Floats, reasons: Ints, readings: Readings, weight: float, min_tips: int) -> Picks:
    """Order the tips that have no reason to be dropped, and then any that `min_tips` needs."""
    words = readings.words, readings.word_bounds
    return Picks(*_pick(scores, reasons, *words, float(weight), min_tips))


@kernel
def _pick(
    scores: Floats, reasons: Ints, words: Ints, word_bounds: Ints, weight: float, min_tips: int
) -> tuple[Ints, Floats, Ints]:
    count = len(scores)
    # A tip may be picked at once, only to reach `min_tips`, or never.
    tiers = np.where(reasons == KEPT, _ELIGIBLE, np.where(reasons <= UNTIMELY, _RESERVE, _BARRED))
    bounds, word_of, tip_of, next_use, first_use, salience, tone, tiebreak = _index(
        words, word_bounds
    )
    covered = np.zeros(len(first_use), np.bool_)
    variety, totals = np.zeros(count), np.zeros(count)
    duplicates, order = np.empty((count, 2), np.int64), np.full(count, NOBODY)
    shared, shared_with = np.full(count, 0), np.full(count, NOBODY)
    settled = np.zeros(count, np.bool_)
    for tip in range(count):
        variety[tip] = weight * _variety(word_of, bounds[tip], bounds[tip + 1], salience, covered)
    picked = copies = 0
    for tier in range(_BARRED):
        for tip in range(count):
            is_open = tiers[tip] == tier and not settled[tip]
            totals[tip] = scores[tip] + variety[tip] if is_open else -np.inf
        while tier == _ELIGIBLE or picked < min_tips:
            best = _best(totals, tiebreak)
            if best == NOBODY:
                break
            order[picked], settled[best], totals[best] = best, True, -np.inf
            picked += 1
            for word in word_of[bounds[best] : bounds[best + 1]]:
                is_new, covered[word] = salience[word] >= 0 and not covered[word], True
                use = first_use[word]
                while use != NOBODY:
                    tip, use = tip_of[use], next_use[use]
                    if settled[tip]:
                        continue
                    start, end = bounds[tip], bounds[tip + 1]
                    if is_new:
                        variety[tip] = weight * _variety(word_of, start, end, salience, covered)
                        if tiers[tip] == tier:
                            totals[tip] = scores[tip] + variety[tip]
                    shared[tip] = shared[tip] + 1 if shared_with[tip] == best else 1
                    shared_with[tip] = best
                    union = end - start + bounds[best + 1] - bounds[best] - shared[tip]
                    if shared[tip] >= NEAR_DUPLICATE * union and tone[tip] == tone[best]:
                        duplicates[copies, 0], duplicates[copies, 1] = tip, best
                        settled[tip], totals[tip] = True, -np.inf
                        copies += 1
    return order[:picked], variety, duplicates[:copies]


@kernel
def _index(
    words: Ints, word_bounds: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints, Floats, Bools, Ints]:
    """Number the distinct words, and chain the uses of each. A use is one word in one tip.

    Salience is the log of how many tips name a subject, scaled to 1; it is -1 for other words.
    """
    count = len(word_bounds) - 1
    most, size = min(len(words), count * _MAX_WORDS), 2
    while size < 2 * most:
        size *= 2
    table, first_use, uses = np.full(size, 0), np.full(size, NOBODY), np.full(size, 0)
    word_of, tip_of, next_use = np.full(most, 0), np.full(most, 0), np.full(most, 0)
    bounds, tiebreak = np.full(count + 1, 0), np.full(count, 0)
    is_negative = np.zeros(count, np.bool_)
    use = 0
    for tip in range(count):
        start, end = word_bounds[tip], word_bounds[tip + 1]
        is_all_glue = True
        for key in words[start:end]:
            tiebreak[tip] += key
            is_negative[tip] |= key & ROLE_MASK == NEGATIVE
            is_all_glue &= key & ROLE_MASK == GLUE
        for key in words[start:end]:
            if (key & ROLE_MASK == GLUE and not is_all_glue) or use - bounds[tip] == _MAX_WORDS:
                continue
            word = key >> 8 & size - 1
            while table[word] != 0 and table[word] != key:
                word = word + 1 & size - 1
            if first_use[word] == NOBODY or tip_of[first_use[word]] != tip:
                word_of[use], tip_of[use], next_use[use] = word, tip, first_use[word]
                table[word], first_use[word] = key, use
                uses[word] += 1
                use += 1
        bounds[tip + 1] = use
    salience, scale = np.zeros(size), 1 / np.log(max(count, _SMALL_VENUE))
    for word in word_of[:use]:
        if table[word] & ROLE_MASK == PRACTICAL:
            salience[word] = np.log(uses[word]) * scale * _PRACTICAL_SALIENCE
        elif table[word] & ROLE_MASK != SUBJECT:
            salience[word] = -1
        elif uses[word] > 1 and salience[word] == 0:
            salience[word] = np.log(uses[word]) * scale
    return bounds, word_of, tip_of, next_use, first_use, salience, is_negative, tiebreak


@loop
def _variety(word_of: Ints, start: int, end: int, salience: Floats, covered: Bools) -> float:
    """A gain for the most salient subject still unsaid, and losses for those already said."""
    fresh = repeated = 0.0
    subjects = repeats = 0
    for word in word_of[start:end]:
        if salience[word] >= 0:
            subjects += 1
            if covered[word]:
                repeated, repeats = max(repeated, salience[word]), repeats + 1
            else:
                fresh = max(fresh, salience[word])
    return (fresh - repeated) / 2 - 0.75 * repeats / max(subjects, 1)


@loop
def _best(totals: Floats, tiebreak: Ints) -> int:
    """Equal scores go by the words, so that the order of a request's tips does not matter."""
    best, highest = NOBODY, -1e300
    for tip in range(len(totals)):
        if totals[tip] >= highest and (totals[tip] > highest or tiebreak[tip] > tiebreak[best]):
            best, highest = tip, totals[tip]
    return best
