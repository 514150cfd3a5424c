"""Mark off the words of scripts that are written without spaces, by ICU's dictionaries."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

import numpy as np
from icu4py.breakers import WordBreaker

from timely_tips.model.arrays import Bools
from timely_tips.model.text.characters import WORD_GAP
from timely_tips.model.text.code_points import LINE_END, CodePoints, string_of

_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai and Lao
    (0x1000, 0x109F),  # Burmese
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3005),  # the sign that repeats a Han character
    (0x3041, 0x30FA),  # kana, less the middle dot
    (0x30FC, 0x30FF),
    (0x3400, 0x9FFF),  # Han
    (0x20000, 0x3134F),
)
# ICU loads a dictionary at the first letter of its script, and splits "ー" differently before that.
_LOADS_DICTIONARY = "日本\n"


def with_word_gaps(texts: Sequence[str]) -> Sequence[str]:
    """Put a `WORD_GAP` at each edge of such a word. Each run of these scripts is split by itself.

    >>> [text.replace(WORD_GAP, "|") for text in with_word_gaps(["at 花火大会!", "plain"])]
    ['at |花火|大会|!', 'plain']
    """
    if all(map(str.isascii, texts)):
        return texts
    points, ends = CodePoints.of(texts)
    in_run = _is_unspaced().take(points, mode="clip")
    if not in_run.any():
        return texts
    # ICU gets all runs at once, a line each, since starting it costs more than splitting one.
    places = (in_run | np.append(False, in_run[:-1])).nonzero()[0]
    lines = np.where(in_run[places], points[places], LINE_END)
    segments = WordBreaker(_LOADS_DICTIONARY + string_of(lines), "und").segments()
    starts = np.fromiter(map(itemgetter(0), segments), np.int64) - len(_LOADS_DICTIONARY)
    place_of_unit = places.repeat(1 + (lines > 0xFFFF))  # ICU counts in UTF-16
    gaps = place_of_unit[starts[starts >= 0]]
    copies = np.ones(len(points), np.int64)
    copies[gaps] = 2
    spaced = points.repeat(copies)
    spaced[gaps + np.arange(len(gaps))] = ord(WORD_GAP)
    return CodePoints(spaced, ends + gaps.searchsorted(ends, "right")).strings()


@cache
def _is_unspaced() -> Bools:
    """By code point. The last entry stands for all that are higher."""
    table = np.zeros(_UNSPACED[-1][1] + 2, np.bool_)
    for first, last in _UNSPACED:
        table[first : last + 1] = True
    return table
