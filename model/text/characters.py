"""What each character means to the scanner."""

import unicodedata
from functools import cache

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined

PUNCTUATION, LETTER, DIGIT, MARK, APOSTROPHE, SPACE, FULL_STOP, EMOJI, MODIFIER = range(9)
WORD_GAP = "\x1f"  # put between the words of a script that is written without spaces
ZERO_WIDTH_JOINER = 0x200D
FLAG_LETTERS = (0x1F1E6, 0x1F1FF)

_TABLE_SIZE = 0x20000


@cache
def character_kinds() -> Bytes:
    """The kind of each code point of Unicode's first two planes."""
    by_category = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": SPACE}
    categories = "".join(map(unicodedata.category, map(chr, range(_TABLE_SIZE))))
    major: Ints = np.frombuffer(categories.encode(), np.uint8)[::2].astype(np.int64)
    kinds = np.zeros(_TABLE_SIZE, np.uint8)
    for letter, kind in by_category.items():
        kinds[major == ord(letter)] = kind
    for first, last, kind in (
        (0x231A, 0x23FF, EMOJI),
        (0x2600, 0x27BF, EMOJI),
        (0x2B50, 0x2B55, EMOJI),
        (0x1F000, 0x1FAFF, EMOJI),
        (0x1F3FB, 0x1F3FF, MODIFIER),  # skin tones
        (0xFE00, 0xFE0F, MODIFIER),  # variation selectors
        (0x200C, 0x200D, MARK),  # joiners inside Persian and Indic words
    ):
        kinds[first : last + 1] = kind
    for characters, kind in (
        ("'’", APOSTROPHE),
        (" \t\x1f-‐\u200b", SPACE),
        (".!?;\n\r。؟।\u2028\u2029", FULL_STOP),
    ):
        kinds[[ord(character) for character in characters]] = kind
    return kinds


@inlined
def character_at(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at a position of valid UTF-8, and its length in bytes."""
    point = int(text[np.uint64(at)])
    size = 1
    if point >= 0x80:
        size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
        point &= 0x7F >> size
        for following in range(at + 1, at + size):
            point = point << 6 | text[following] & 0x3F
    return point, size


@inlined
def kind_of(kinds: Bytes, point: int) -> int:
    # The higher planes hold rare Han characters, then the tags of regional flags.
    return (
        int(kinds[np.uint64(point)])
        if point < _TABLE_SIZE
        else LETTER
        if point < 0xE0000
        else MODIFIER
    )
