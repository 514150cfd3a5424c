"""The tables of characters: each one's script, plain lower-case form and vote."""

import unicodedata

import numpy as np

from timely_tips.model.arrays import Bytes, Floats
from timely_tips.model.language.evidence import CJK

PLANE = 0x10000
# A script's number is its position. "other" stands for every script of no supported language.
SCRIPTS = (  # noqa: SIM905
    "none latin cjk other cyrillic arabic devanagari hangul thai greek hebrew bengali tamil telugu "
    "gujarati kannada malayalam gurmukhi sinhala georgian armenian khmer lao myanmar ethiopic"
).split()
_FIRST_WORDS = {"hiragana": "cjk", "katakana": "cjk", "katakana-hiragana": "cjk"}
_DRAWINGS = "ツ彡ノ灬艸ーｰ々ºªµ"  # parts of faces, signs and units, more often than of words
_UNWRITTEN = range(0x064B, 0x0653)  # Arabic vowel points, which most text leaves out


def character_tables() -> tuple[Bytes, np.typing.NDArray[np.uint32], Floats]:
    scripts = np.zeros(PLANE, np.uint8)
    folded = np.zeros(PLANE, np.uint32)
    votes = np.zeros(PLANE, np.float32)
    for point in range(PLANE):
        if unicodedata.category(chr(point))[0] in "LM" and chr(point) not in _DRAWINGS:
            letter = unicodedata.normalize("NFKC", chr(point)).lower()[0]
            scripts[point] = _script_of(letter)
            folded[point] = 0 if point in _UNWRITTEN else int.from_bytes(letter.encode(), "little")
            votes[point] = _vote_of(letter, scripts[point])
    return scripts, folded, votes


def is_kana(letter: str) -> bool:
    return "\u3041" <= letter <= "\u30ff"


def _script_of(letter: str) -> int:
    name = unicodedata.name(letter, "other").partition(" ")[0].lower()
    name = _FIRST_WORDS.get(name, name)
    if name in SCRIPTS:
        return SCRIPTS.index(name)
    return SCRIPTS.index("other" if unicodedata.category(letter) == "Lo" else "none")


def _vote_of(letter: str, script: int) -> float:
    """On the scale of Latin script, where a word has 1 and a known word 2."""
    if script == CJK:
        # Hiragana is grammar, whereas a name or a dish is quoted in Han characters or katakana.
        return 4.0 if "\u3041" <= letter <= "\u3096" else 1.0
    if script == SCRIPTS.index("hangul"):
        return 1.2
    return 0.0 if letter.isascii() else 0.5
