"""Bring a text to the one spelling that the scanner reads: composed, lower case, spaced."""

import re
import unicodedata

from icu4py.breakers import WordBreaker

from timely_tips.model.language.codes import ENGLISH, TURKISH

# Stands between the words of a script that is written without spaces.
WORD_GAP = "\x1f"

_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+"  # kana, Han
)
_NEEDS_FOLDING = re.compile("[\u00ad-\u200f\u2060\ufeff]")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
# Soft hyphens, direction marks, and the vowel points and stretching of Hebrew and Arabic.
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u2060\ufeff\u05b0-\u05bd\u0640\u064b-\u0652]")
_CAMEL_CASE_HASHTAG = re.compile(r"#[A-Z0-9]*[a-z]+[A-Z]\w*")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_COMPANIONS = re.compile(r"[-–—] with (?![a-z]).*")


def normalise(text: str, language: int) -> bytes:
    """UTF-8 in which only the case of ASCII letters is still to be folded."""
    if " with " in text:
        text = _COMPANIONS.sub("", text)
    if "#" in text:
        text = _CAMEL_CASE_HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]) + ",", text)
    if language == TURKISH:
        text = unicodedata.normalize("NFC", text).replace("I", "ı")
    if text.isascii():
        return text.encode()
    text = unicodedata.normalize("NFKC", text)
    if _NEEDS_FOLDING.search(text):
        # NFKC splits the vowel am, which the Thai dictionary and keyboards keep whole.
        text = _INVISIBLE.sub("", text).replace("İ", "i").replace("\u0e4d\u0e32", "\u0e33")
        if language == ENGLISH:
            text = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
    return _UNSPACED.sub(_space_words, text.lower()).encode(errors="replace")


def readable(spelling: str) -> str:
    """A stored spelling as people write it."""
    return " ".join(spelling.replace(WORD_GAP, "").split())


def _space_words(run: re.Match[str]) -> str:
    return WORD_GAP + WORD_GAP.join(WordBreaker(run[0], "und")) + WORD_GAP
