"""Bring a text to the one spelling that the scanner reads: composed, lower case, spaced."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from icu4py.breakers import WordBreaker

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.text.characters import WORD_GAP, character_at
from timely_tips.model.text.companions import without_companions
from timely_tips.model.text.language_codes import ENGLISH, TURKISH, language_code
from timely_tips.model.text.markup import without_markup
from timely_tips.model.text.utf8 import Texts

_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+)"  # kana, Han
)
# ICU loads a dictionary at the first letter of its script, and splits "ー" differently before that.
_LOADS_DICTIONARY = "日本"
_HAS_LETTERS_TO_FOLD = re.compile("[\u00ad-\u200f\u2060\ufeff]")
_SPELLED_OUT = re.compile("[™℠\ufdfa\ufdfb]")  # signs that NFKC would turn into letters
_MAY_BE_MARKS = re.compile(r"(?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){32}")  # more than fit in a word
_RUNS_AT_A_TIME = 500  # chosen: their words stay in the processor's cache
_SHORT_TEXT = 200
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
# Apostrophes that stand between two words: "l'apéro", "İstanbul'da".
_ELISION = re.compile(r"(?i)\b(?:[cdjlmnst]|qu|un|(?:a|da|de|ne|su)ll)['’](?=\w)")
_SPLIT_AFTER = {
    **dict.fromkeys(map(language_code, ("fr", "it", "ca")), _ELISION),
    TURKISH: re.compile(r"['’](?=\w)"),
}
_WITH_OWN_RULES = tuple(_SPLIT_AFTER)
_CAMEL_CASE_HASHTAG = re.compile(r"(?<![A-Za-z0-9/])#[A-Z0-9]*[a-z]+[A-Z]\w*")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_HASH, _HYPHEN = b"#-"
_WITH = tuple(b" wi")
_CAPITALS, _DASHES = tuple(b"AZ"), tuple(map(ord, "-–—"))
_AMPERSAND, _LESS_THAN, _SPACE = b"&< "


def normalise_all(texts: Texts, languages: Sequence[int] | Ints) -> tuple[Bytes, Ints, Ints]:
    """The texts in lower-case UTF-8, and where each starts and ends."""
    utf8, starts, ends = bytearray(texts.utf8), texts.starts, texts.ends
    languages = np.asarray(languages, np.int64)
    changing = _may_change(np.frombuffer(utf8, np.uint8), starts, ends, languages)
    if len(changing):
        changed = Texts.of(normalise(texts.strings(changing), languages[changing].tolist()))
        starts, ends = starts.copy(), ends.copy()
        starts[changing], ends[changing] = changed.starts + len(utf8), changed.ends + len(utf8)
        utf8 += changed.utf8
    text = np.frombuffer(utf8, np.uint8)
    _fold_case(text)
    return text, starts, ends


def normalise(texts: Sequence[str], languages: Sequence[int]) -> list[str]:
    """Texts in which only the case of ASCII letters is still to be folded."""
    return _with_word_gaps(list(map(_folded, texts, languages)))


def readable(spelling: str) -> str:
    """A stored spelling as people write it."""
    return " ".join(spelling.replace(WORD_GAP, "").split())


def _folded(text: str, language: int) -> str:
    text = without_companions(without_markup(text))
    if "#" in text:
        text = _CAMEL_CASE_HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]) + ",", text)
    if language == TURKISH:
        text = _composed("NFC", text).replace("I", "ı")
    if language in _SPLIT_AFTER:
        text = _SPLIT_AFTER[language].sub(rf"\g<0>{WORD_GAP}", text)
    if text.isascii():
        return text
    text = _composed("NFKC", _SPELLED_OUT.sub(" ", text)).lower()
    if _HAS_LETTERS_TO_FOLD.search(text):
        text = _FOLDABLE.sub(lambda found: _FOLDS[found[0]], text)
        if language == ENGLISH:
            text = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
    return text


def _composed(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Sorting a letter's marks takes time as their square, so long runs are taken in pieces."""
    if len(text) <= _SHORT_TEXT:
        return unicodedata.normalize(form, text)
    cuts = [0, *(run.end() for run in _MAY_BE_MARKS.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def _with_word_gaps(texts: list[str]) -> list[str]:
    cut = {at: _UNSPACED.split(text) for at, text in enumerate(texts) if not text.isascii()}
    cut = {at: parts for at, parts in cut.items() if len(parts) > 1}
    runs = list(dict.fromkeys(run for parts in cut.values() for run in parts[1::2]))
    spaced = dict(zip(runs, _spaced(runs), strict=True))
    for at, parts in cut.items():
        parts[1::2] = map(spaced.__getitem__, parts[1::2])
        texts[at] = "".join(parts)
    return texts


def _spaced(runs: list[str]) -> Iterator[str]:
    """ICU gets many runs at once, since starting it costs more than splitting one."""
    for start in range(0, len(runs), _RUNS_AT_A_TIME):
        lines = "\n".join([_LOADS_DICTIONARY, *runs[start : start + _RUNS_AT_A_TIME], ""])
        yield from WORD_GAP.join(WordBreaker(lines, "und")).split("\n")[1:-1]


@loop
def _fold_case(text: Bytes) -> None:
    """Ten times as fast as `bytes.lower`."""
    for at in range(len(text)):
        text[at] |= (_CAPITALS[0] <= text[at] <= _CAPITALS[1]) * 0x20


@kernel
def _may_change(text: Bytes, starts: Ints, ends: Ints, languages: Ints) -> Ints:
    """The texts that are worth a call of `normalise`. Most are plain, and looking is quicker."""
    found = np.empty(len(ends), np.int64)
    count = 0
    for index, end in enumerate(ends):
        may_change = languages[index] in _WITH_OWN_RULES
        signs = False
        for at in range(starts[index], end):  # with no branch, this takes many bytes at a time
            signs |= _is_sign(text[np.uint64(at)])
        for at in range(starts[index], end * signs):
            if _is_sign(text[np.uint64(at)]):
                may_change = may_change or _matters(text, at, end)
        found[count] = index
        count += may_change
    return found[:count]


@inlined
def _is_sign(byte: int) -> bool:
    is_markup = (byte == _AMPERSAND) | (byte == _LESS_THAN)
    return (byte >= 0xC0) | (byte == _HYPHEN) | (byte == _HASH) | is_markup


@inlined
def _matters(text: Bytes, at: int, end: int) -> bool:
    point, size = character_at(text, at)
    at += size
    if point == _HASH:  # does a capital follow the first small letters?
        while at < end and _HASH < text[at] <= _CAPITALS[1]:
            at += 1
        while at < end and _CAPITALS[1] < text[at] < 0x80:
            at += 1
        return bool(at < end and _CAPITALS[0] <= text[at] <= _CAPITALS[1])
    if point in (_AMPERSAND, _LESS_THAN):
        return bool(at < end and text[at] != _SPACE)
    if point in _DASHES:  # does " wi" follow?
        return bool(at + 2 < end and (text[at], text[at + 1], text[at + 2]) == _WITH)
    is_emoji = 0x1F300 <= point <= 0x1FAFF or 0x2600 <= point <= 0x27BF or point == 0xFE0F
    return not (is_emoji or 0x2018 <= point <= 0x2022)  # quotation marks and bullets
