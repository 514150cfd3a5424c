"""Pick tips one by one, so that the top ones cover different subjects and none is a copy.

This is maximal marginal relevance (Carbonell and Goldstein, 1998) over an inverted index: a pick
touches only the tips that share a word with it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.ranking.reasons import KEPT, UNTIMELY
from timely_tips.model.ranking.words import GLUE, NEGATIVE, PRACTICAL, ROLE_MASK, SUBJECT

NOBODY = -1

# A tip may be picked at once, only to reach `min_tips`, or never; or it is a pick or a copy of one.
_ELIGIBLE, _RESERVE, _BARRED, _SETTLED = range(4)

NEAR_DUPLICATE = 0.75  # Jaccard similarity of two tips' words
_PRACTICAL_SALIENCE = 3  # a house rule that many mention matters at any hour
_MAX_WORDS = 32  # distinct ones, from the start of a tip
_SMALL_VENUE = 30  # among fewer tips than this, sharing a word says little

# A tip's distinct words are the uses `start:end`. `shared` of them are in the pick `shared_with`.
_TIP = np.dtype(
    [("tiebreak", np.int64)]
    + [(field, np.int32) for field in ("start", "end", "shared", "shared_with", "tier")]
    + [("is_negative", np.bool_)],
    align=True,
)
# Salience is the log of how many tips name a subject, scaled to 1; it is -1 for other words.
_WORD = np.dtype(
    [("key", np.int64), ("salience", np.float64)]
    + [(field, np.int32) for field in ("last_use", "uses", "is_covered")],
    align=True,
)
# One word in one tip. The uses of a word form a chain.
_USE = np.dtype([(field, np.int32) for field in ("word", "tip", "previous")])
_Records = NDArray[Any]


@kernel
def pick(
    scores: Floats,
    reasons: Ints,
    keys: Ints,
    bounds: Ints,
    weight: float,
    min_tips: int,
    variety: Floats,
) -> tuple[Ints, int, Ints]:
    """Order the tips that have no reason to be dropped, and then any that `min_tips` needs.

    Returns the order, how much of it is filled, and for each tip the pick that it repeats.
    `variety` gets that of each tip at the moment it was picked.
    """
    count = len(scores)
    most, size = min(len(keys), count * _MAX_WORDS), 2
    while size < 4 * most:
        size *= 2
    tips, words, uses = np.zeros(count, _TIP), np.empty(most, _WORD), np.empty(most, _USE)
    distinct = _index(keys, bounds, np.zeros(size, np.int32), tips, words, uses)
    _rate(words[:distinct], count)
    for tip, reason in enumerate(reasons):
        is_for_time = reason <= UNTIMELY
        tips[tip].tier = _ELIGIBLE if reason == KEPT else _RESERVE if is_for_time else _BARRED
        variety[tip] = weight * _variety(tips[tip], words, uses)
    order, originals, totals = np.full(count, NOBODY), np.full(count, NOBODY), np.empty(count)
    picked = 0
    for tier in range(_BARRED):
        for tip in range(count):
            totals[tip] = scores[tip] + variety[tip] if tips[tip].tier == tier else -np.inf
        while tier == _ELIGIBLE or picked < min_tips:
            best = _best(totals, tips)
            if best == NOBODY:
                break
            order[picked] = best
            picked += 1
            _take(best, tips, words, uses, scores, weight, variety, totals, originals)
    return order, picked, originals


@loop
def _take(
    best: int,
    tips: _Records,
    words: _Records,
    uses: _Records,
    scores: Floats,
    weight: float,
    variety: Floats,
    totals: Floats,
    originals: Ints,
) -> None:
    """Pick a tip, and update those that share a word with it."""
    taken = tips[best]
    tier, taken.tier, totals[best] = taken.tier, _SETTLED, -np.inf
    for own in range(taken.start, taken.end):
        word = words[uses[own].word]
        is_new, word.is_covered = (word.salience >= 0) & (word.is_covered == 0), True
        use = word.last_use if word.uses > 1 else NOBODY
        while use != NOBODY:
            other, use = uses[use].tip, uses[use].previous
            tip = tips[other]
            if tip.tier == _SETTLED:
                continue
            if is_new:
                variety[other] = weight * _variety(tip, words, uses)
                if tip.tier == tier:
                    totals[other] = scores[other] + variety[other]
            tip.shared = tip.shared * (tip.shared_with == best) + 1
            tip.shared_with = best
            union = tip.end - tip.start + taken.end - taken.start - tip.shared
            if tip.shared >= NEAR_DUPLICATE * union and tip.is_negative == taken.is_negative:
                originals[other], tip.tier, totals[other] = best, _SETTLED, -np.inf


@loop
def _index(
    keys: Ints,
    bounds: Ints,
    table: NDArray[np.int32],
    tips: _Records,
    words: _Records,
    uses: _Records,
) -> int:
    """Number the distinct words, and return how many there are. `table` holds numbers from 1."""
    distinct = used = 0
    for number, tip in enumerate(tips):
        own, is_all_glue = keys[bounds[number] : bounds[number + 1]], True
        for key in own:
            tip.tiebreak += key
            tip.is_negative |= key & ROLE_MASK == NEGATIVE
            is_all_glue &= key & ROLE_MASK == GLUE
        tip.start = used
        for key in own:
            if (key & ROLE_MASK == GLUE and not is_all_glue) or used - tip.start == _MAX_WORDS:
                continue
            slot = key >> 8 & len(table) - 1
            while table[slot] and words[table[slot] - 1].key != key:
                slot = slot + 1 & len(table) - 1
            if not table[slot]:
                word = words[distinct]
                word.key, word.last_use, word.uses, word.is_covered = key, NOBODY, 0, False
                distinct += 1
                table[slot] = distinct
            word, use = words[table[slot] - 1], uses[used]
            if word.last_use < tip.start:
                use.word, use.tip, use.previous = table[slot] - 1, number, word.last_use
                word.last_use, word.uses = used, word.uses + 1
                used += 1
        tip.end = used
    return distinct


@loop
def _rate(words: _Records, tips: int) -> None:
    scale = 1 / np.log(max(tips, _SMALL_VENUE))
    for word in words:
        role = word.key & ROLE_MASK
        salience = np.log(float(word.uses)) * scale if word.uses > 1 else 0.0
        salience *= _PRACTICAL_SALIENCE if role == PRACTICAL else 1
        word.salience = salience if (role == SUBJECT) | (role == PRACTICAL) else -1


@inlined
def _variety(tip: Any, words: _Records, uses: _Records) -> float:
    """A gain for the most salient subject still unsaid, and losses for those already said."""
    fresh = repeated = 0.0
    subjects = repeats = 0
    for use in range(tip.start, tip.end):
        word = words[uses[use].word]
        subjects += word.salience >= 0
        repeats += (word.salience >= 0) & word.is_covered
        repeated = max(repeated, word.salience * word.is_covered)
        fresh = max(fresh, word.salience * (1 - word.is_covered))
    return (fresh - repeated) / 2 - 0.75 * repeats / max(subjects, 1)


@loop
def _best(totals: Floats, tips: _Records) -> int:
    """Equal scores go by the words, so that the order of a request's tips does not matter."""
    highest = -1e300
    for total in totals:
        highest = total if total > highest else highest
    best = NOBODY
    for tip, total in enumerate(totals):
        if total == highest and (best == NOBODY or tips[tip].tiebreak > tips[best].tiebreak):
            best = tip
    return best
