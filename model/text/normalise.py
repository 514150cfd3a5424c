"""Bring a text to the one spelling that the scanner reads: composed, lower case, spaced."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from icu4py.breakers import WordBreaker

from timely_tips.model.arrays import Bytes, Ints, inlined, kernel
from timely_tips.model.language.codes import ENGLISH, TURKISH
from timely_tips.model.text.characters import character_at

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
_HASH, _HYPHEN, _SPACE, _W = b"#- w"
_CAPITALS, _DASHES = tuple(b"AZ"), tuple(map(ord, "-–—"))
_COMPANIONS = re.compile(r"[-–—] with (?![a-z]).*")


def normalise_all(texts: Sequence[str], languages: Sequence[int]) -> tuple[Bytes, Ints]:
    """The texts in lower-case UTF-8, end to end, and where each ends."""
    encoded = [text.encode("utf-8", "replace") for text in texts]
    text, ends = _end_to_end(encoded)
    if changing := _may_change(text, ends, np.asarray(languages, np.int64)).tolist():
        for index in changing:
            encoded[index] = normalise(texts[index], languages[index])
        text, ends = _end_to_end(encoded)
    return np.frombuffer(text.tobytes().lower(), np.uint8), ends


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


def _end_to_end(encoded: list[bytes]) -> tuple[Bytes, Ints]:
    ends = np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
    return np.frombuffer(b"".join(encoded), np.uint8), ends


@kernel
def _may_change(text: Bytes, ends: Ints, languages: Ints) -> Ints:
    """The texts that are worth a call of `normalise`. Most are plain, and looking is quicker."""
    found = np.empty(len(ends), np.int64)
    count = start = 0
    for index, end in enumerate(ends):
        may_change = languages[index] == TURKISH
        for at in range(start, end):
            byte = text[np.uint64(at)]
            if byte >= 0xC0 or byte in (_HYPHEN, _HASH):
                may_change = may_change or _matters(text, at, end)
        found[count] = index
        count += may_change
        start = end
    return found[:count]


@inlined
def _matters(text: Bytes, at: int, end: int) -> bool:
    point, size = character_at(text, at)
    at += size
    if point == _HASH:  # is there a capital after its first letter?
        at += 1
        while at < end and text[at] > _SPACE and not _CAPITALS[0] <= text[at] <= _CAPITALS[1]:
            at += 1
        return bool(at < end and text[at] > _SPACE)
    if point in _DASHES:  # does " with" follow?
        return bool(at + 1 < end and text[at] == _SPACE and text[at + 1] == _W)
    is_quote, is_emoji = 0x2018 <= point <= 0x201F, 0x1F300 <= point <= 0x1FAFF
    return not (is_quote or is_emoji)


def _space_words(run: re.Match[str]) -> str:
    return WORD_GAP + WORD_GAP.join(WordBreaker(run[0], "und")) + WORD_GAP
