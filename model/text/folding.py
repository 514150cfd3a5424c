"""Fold away the differences of case, width and form that do not make another word."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from timely_tips.model.text.code_points import CodePoints

_SPELLED_OUT = re.compile("[™℠\ufdfa\ufdfb]")  # signs that NFKC would turn into letters
_MAY_BE_MARKS = re.compile(r"(?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){32}")  # more than fit in a word
_SHORT_TEXT = 200  # chosen: up to this length, even a text of nothing but marks is sorted quickly
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
# What writers leave out or replace at will.
_FOLDS = {
    **dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", ""),  # soft hyphens and direction marks
    **dict.fromkeys(map(chr, range(0x5B0, 0x5BE)), ""),  # Hebrew vowel points
    **dict.fromkeys(map(chr, [0x640, *range(0x64B, 0x653)]), ""),  # Arabic ones, and stretching
    **dict(zip("άέήίόύώ", "αεηιουω", strict=True)),  # Greek capitals have no accents
    "i\u0307": "i",  # the lower case of İ
    "ß": "ss",
    "ё": "е",
    "ʼ": "'",
    "ๆ": " ",  # Thai: say the word again
    "\u0e4d\u0e32": "\u0e33",  # NFKC splits the Thai vowel am, which dictionaries keep whole
}
_FOLDABLE = re.compile("|".join(_FOLDS))
# Beside marks: the letters that join the one before, in Korean and Kirat Rai, and the capital
# sigma, which has another lower case at the end of a word.
_DEPENDS_ON_NEIGHBOURS = re.compile("[\u1160-\u11ff\U00016d67Σ]")
_EMOJI_STYLE = "\ufe0f"  # a mark, but one that joins nothing

# What `folded` makes of each character, filled in as they are met.
_NOT_MET, _NEEDS_WHOLE_TEXT = 0, 1
_known = np.zeros(sys.maxunicode + 1, np.uint32)


def folded(text: str) -> str:
    """
    >>> folded("Ｓtraße, ΚΑΦΈΣ")
    'strasse, καφες'
    """
    text = composed("NFKC", _SPELLED_OUT.sub(" ", text)).lower()
    return _FOLDABLE.sub(lambda found: _FOLDS[found[0]], text)


def all_folded(texts: Sequence[str]) -> list[str]:
    """`folded` of each text. Most characters fold alike anywhere, so their folds are remembered."""
    # A remembered fold is one character. The ellipsis is by far the commonest that makes several.
    points, ends = CodePoints.of([text.replace("…", "...") for text in texts])
    folds = _known.take(points)
    if not folds.all():
        new = list(set(points[folds == _NOT_MET].tolist()))
        _known[new] = [_fold_of(chr(point)) for point in new]
        folds = _known.take(points)
    results = CodePoints(folds, ends).strings()
    for at in set(ends.searchsorted((folds == _NEEDS_WHOLE_TEXT).nonzero()[0]).tolist()):
        results[at] = folded(texts[at])
    return results


def composed(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Sorting a letter's marks takes time as their square, so long runs are taken in pieces."""
    if len(text) <= _SHORT_TEXT:
        return unicodedata.normalize(form, text)
    cuts = [0, *(run.end() for run in _MAY_BE_MARKS.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def without_accents(text: str) -> str:
    return _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)


def _fold_of(character: str) -> int:
    fold, first = folded(character), unicodedata.normalize("NFKD", character)[0]
    is_mark = unicodedata.category(first).startswith("M") and first != _EMOJI_STYLE
    if len(fold) != 1 or is_mark or _DEPENDS_ON_NEIGHBOURS.match(first):
        return _NEEDS_WHOLE_TEXT
    return max(ord(fold), _NEEDS_WHOLE_TEXT)  # the characters 0 and 1 cannot stand for themselves
