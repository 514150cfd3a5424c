"""Bring a text to the one spelling that the scanner reads: composed, lower case, spaced."""

import re
from collections.abc import Sequence

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.text.characters import WORD_GAP, character_at
from timely_tips.model.text.companions import without_companions
from timely_tips.model.text.folding import all_folded, composed, without_accents
from timely_tips.model.text.language_codes import ENGLISH, TURKISH, language_code
from timely_tips.model.text.markup import without_markup
from timely_tips.model.text.utf8 import Texts
from timely_tips.model.text.word_gaps import with_word_gaps

_TEXTS_AT_A_TIME = 4096  # chosen: their code points stay in the processor's cache
# Apostrophes that stand between two words: "l'apéro", "İstanbul'da".
_ELIDED = ("[cdjlmnst]", "qu|un", "all", "dall|dell|nell|sull")  # a look back has one length
_ELISION = re.compile("['’](?i:{})(?=\\w)".format("|".join(rf"(?<=\b(?:{e}).)" for e in _ELIDED)))
_SPLIT_AFTER = {
    **dict.fromkeys(map(language_code, ("fr", "it", "ca")), _ELISION),
    TURKISH: re.compile(r"['’](?=\w)"),
}
_WITH_OWN_RULES = tuple(_SPLIT_AFTER)
_CAMEL_CASE_HASHTAG = re.compile(r"#(?<![A-Za-z0-9/]#)[A-Z0-9]*[a-z]+[A-Z]\w*")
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
    """
    >>> normalise(["Café &amp; #LateNight"] * 2, [ENGLISH, language_code("fr")])
    ['cafe & #late night,', 'café & #late night,']
    """
    normalised: list[str] = []
    for start in range(0, len(texts), _TEXTS_AT_A_TIME):
        some = slice(start, start + _TEXTS_AT_A_TIME)
        normalised += with_word_gaps(all_folded(list(map(_tidied, texts[some], languages[some]))))
    pairs = zip(normalised, languages, strict=True)
    return [
        without_accents(text) if language == ENGLISH and not text.isascii() else text
        for text, language in pairs
    ]


def readable(spelling: str) -> str:
    """A stored spelling as people write it."""
    return " ".join(spelling.replace(WORD_GAP, "").split())


def _tidied(text: str, language: int) -> str:
    """The steps that need the text's capitals, or its language."""
    text = without_companions(without_markup(text))
    if "#" in text:
        text = _CAMEL_CASE_HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]) + ",", text)
    if language in _SPLIT_AFTER:
        if language == TURKISH:
            text = composed("NFC", text).replace("I", "ı")
        text = _SPLIT_AFTER[language].sub(lambda apostrophe: apostrophe[0] + WORD_GAP, text)
    return text


@loop
def _fold_case(text: Bytes) -> None:
    """Ten times as fast as `bytes.lower`."""
    for at in range(len(text)):
        text[at] |= int(_CAPITALS[0] <= text[at] <= _CAPITALS[1]) * 0x20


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
                if may_change:
                    break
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
