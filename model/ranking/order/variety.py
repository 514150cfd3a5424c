"""Pick tips one by one, so that the top ones cover different subjects and none is a copy.

This is maximal marginal relevance (Carbonell and Goldstein, 1998) over an inverted index: a pick
touches only the tips that share a word with it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.ranking.reasons import KEPT, WRONG_HOUR
from timely_tips.model.ranking.words import POSITION_MASK, Gists

NOBODY = -1

# All chosen, by reading real venues' rankings.
NEAR_DUPLICATE = 0.75  # Jaccard similarity of two tips' gists
_SMALL_VENUE = 30  # among fewer tips than this, sharing a word says little
_REPEAT_COST = 0.75  # for a tip all of whose subjects have been covered

# A tip may be picked at once, only to reach `min_tips`, or never; or it is a pick or a copy of one.
_ELIGIBLE, _RESERVE, _BARRED, _SETTLED = range(4)

_TIP = np.dtype(
    [
        ("score", np.float64),
        ("variety", np.float64),  # weighted; it stops changing once the tip is settled
        ("tiebreak", np.int64),
        ("start", np.int32),  # its words are the uses `start:end`
        ("end", np.int32),
        ("shared", np.int32),  # how many of them are in the pick `shared_with`
        ("shared_with", np.int32),
        ("original", np.int32),
        ("state", np.int8),
        ("is_negative", np.bool_),
    ],
    align=True,
)
_WORD = np.dtype(
    [
        ("salience", np.float64),  # the log of how many tips name it, scaled to at most 1
        ("last_use", np.int32),
        ("uses", np.int32),
        ("is_subject", np.bool_),
        ("is_covered", np.bool_),
    ],
    align=True,
)
# One word in one tip. The uses of a word form a chain.
_USE = np.dtype([("word", np.int32), ("tip", np.int32), ("previous", np.int32)])
_Records = NDArray[Any]


class Picks(NamedTuple):
    order: Ints  # the tips that were picked, best first
    variety: Floats  # by tip: its weighted variety when it was picked, or else at the end
    originals: Ints  # by tip: the pick that it repeats, or NOBODY


def pick(scores: Floats, reasons: Ints, gists: Gists, weight: float, min_tips: int) -> Picks:
    """Order the tips that have no reason to be dropped, and then any that `min_tips` needs.

    Each pick has the highest score plus variety among the tips left, no pick is a near copy of an
    earlier one, and the order in which the tips came makes no difference.

    >>> from timely_tips.model.ranking.words import SUBJECT, gists_of
    >>> soup, pie = 1 << 40 | SUBJECT, 2 << 40 | SUBJECT
    >>> gists = gists_of(np.array([soup, soup, pie]), np.arange(4))
    >>> picks = pick(np.array([3.0, 2.0, 1.0]), np.full(3, KEPT), gists, 2.0, 0)
    >>> picks.order.tolist(), picks.originals.tolist()
    ([0, 2], [-1, 0, -1])
    """
    picks = Picks(np.empty_like(reasons), np.empty_like(scores), np.empty_like(reasons))
    picked = _pick(scores, reasons, *gists, float(weight), min_tips, *picks)
    return Picks(picks.order[:picked], picks.variety, picks.originals)


@kernel
def _pick(
    scores: Floats,
    reasons: Ints,
    are_subjects: Bools,
    bounds: Ints,
    are_negative: Bools,
    tiebreaks: Ints,
    by_word: Ints,
    weight: float,
    min_tips: int,
    order: Ints,
    variety: Floats,
    originals: Ints,
) -> int:
    """Fills in the last three, and returns how much of `order` is filled."""
    tips: _Records = np.zeros(len(scores), _TIP)
    words, uses = np.zeros(len(by_word), _WORD), np.empty(len(by_word), _USE)
    for at, tip in enumerate(tips):
        tip.score, tip.tiebreak, tip.is_negative = scores[at], tiebreaks[at], are_negative[at]
        tip.start, tip.end = bounds[at], bounds[at + 1]
        reason, tip.original = reasons[at], NOBODY
        tip.state = _ELIGIBLE if reason == KEPT else _RESERVE if reason <= WRONG_HOUR else _BARRED
    _index(are_subjects, by_word, tips, words, uses)
    for tip in tips:
        tip.variety = weight * _variety(tip, words, uses)
    picked = 0
    for state in (_ELIGIBLE, _RESERVE):
        while state == _ELIGIBLE or picked < min_tips:
            best = _best(tips, state)
            if best == NOBODY:
                break
            order[picked] = best
            picked += 1
            _take(best, tips, words, uses, weight)
    for at, tip in enumerate(tips):
        variety[at], originals[at] = tip.variety, tip.original
    return picked


@loop
def _index(
    are_subjects: Bools, by_word: Ints, tips: _Records, words: _Records, uses: _Records
) -> None:
    """Number the words, chain each one's uses, and rate it by how many they are."""
    for position, tip in enumerate(tips):
        for at in range(tip.start, tip.end):
            uses[at].tip = position
    number, latest = -1, 0
    for entry in by_word:
        key, at = entry & ~POSITION_MASK, entry & POSITION_MASK
        number, latest = number + (number < 0 or key != latest), key
        word, use = words[number], uses[at]
        use.word, use.previous = number, word.last_use if word.uses else NOBODY
        word.last_use, word.uses = at, word.uses + 1
        word.is_subject = are_subjects[at]
    scale = 1 / np.log(max(len(tips), _SMALL_VENUE))
    for word in words[: number + 1]:
        if word.is_subject and word.uses > 1:
            word.salience = np.log(float(word.uses)) * scale


@loop
def _best(tips: _Records, state: int) -> int:
    best, highest, tiebreak = NOBODY, -np.inf, 0
    for position, tip in enumerate(tips):
        total = tip.score + tip.variety if tip.state == state else np.nan
        if total > highest or (total == highest and tip.tiebreak > tiebreak):
            best, highest, tiebreak = position, total, tip.tiebreak
    return best


@loop
def _take(best: int, tips: _Records, words: _Records, uses: _Records, weight: float) -> None:
    """Pick a tip, and update those that share a word with it."""
    taken = tips[best]
    taken.state = _SETTLED
    for own in range(taken.start, taken.end):
        word = words[uses[own].word]
        is_new_subject, word.is_covered = word.is_subject and not word.is_covered, True
        at = word.last_use
        while at != NOBODY:
            tip, at = tips[uses[at].tip], uses[at].previous
            if tip.state == _SETTLED:
                continue
            if is_new_subject:
                tip.variety = weight * _variety(tip, words, uses)
            tip.shared = tip.shared + 1 if tip.shared_with == best else 1
            tip.shared_with = best
            union = tip.end - tip.start + taken.end - taken.start - tip.shared
            if tip.shared >= NEAR_DUPLICATE * union and tip.is_negative == taken.is_negative:
                tip.original, tip.state = best, _SETTLED


@inlined
def _variety(tip: Any, words: _Records, uses: _Records) -> float:
    """A gain for the most salient subject still unsaid, and losses for those already said."""
    fresh = repeated = 0.0
    subjects = repeats = 0
    for at in range(tip.start, tip.end):
        word = words[uses[at].word]
        subjects += word.is_subject
        repeats += word.is_subject & word.is_covered
        repeated = max(repeated, word.salience * word.is_covered)
        fresh = max(fresh, word.salience * (1 - word.is_covered))
    return (fresh - repeated) / 2 - _REPEAT_COST * repeats / max(subjects, 1)
