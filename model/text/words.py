"""A word's key: a stable hash that its singular, plural and possessive share."""

from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.text.word_table import value_of, word_table

_C, _E, _H, _I, _O, _S, _X, _Y = b"cehiosxy"
_APOSTROPHE = ord("'")
_CURLY_APOSTROPHE = (0xE2, 0x80, 0x99)
_NEWS = tuple(b"news")


@inlined
def mix(key: int, value: int) -> int:
    """Fold a value into a 64-bit hash. Stored ids depend on it: never change it."""
    key = (key ^ value) * 0x2545F4914F6CDD1D
    return key ^ (key >> 32 & 0xFFFFFFFF)


@cache
def distinct_words() -> Ints:
    """A table of the words that the plural rule would merge with a commoner, unrelated one."""
    lines = Path(__file__).with_name("distinct_words.txt").read_text("utf-8").splitlines()
    own_keys = {}
    for forms in (line.encode().split() for line in lines if not line.startswith("#")):
        for form in forms:
            text = np.frombuffer(bytearray(form), np.uint8)
            own_keys[_form_key(text, 0, len(text))] = xxh3_64_intdigest(forms[0]) >> 1
    return word_table(own_keys, 0)


@loop
def word_key(text: Bytes, start: int, end: int, distinct: Ints) -> int:
    """A lower-case word's key, given the table of `distinct_words`."""
    key = folded_key(text, start, end)
    own_key = value_of(distinct, _with_ending(key, text, start, end))
    return own_key if own_key else key


@loop
def _form_key(text: Bytes, start: int, end: int) -> int:
    return _with_ending(folded_key(text, start, end), text, start, end)


@inlined
def _with_ending(key: int, text: Bytes, start: int, end: int) -> int:
    """Words that share a folded key differ in their length or their last letter."""
    return key + (end - start << 8 | int(text[np.uint64(end - 1)]))


@loop
def folded_key(text: Bytes, start: int, end: int) -> int:
    """Hash a lower-case word without its apostrophes and its plural ending."""
    end, last_letter = _singular(text, start, end)
    key = 0x1F3D5B79
    at = start
    while at < end - 1:
        byte = text[np.uint64(at)]
        if (
            byte == 0xE2
            and at + 2 < end
            and (byte, text[at + 1], text[at + 2]) == _CURLY_APOSTROPHE
        ):
            at += 2
        elif byte != _APOSTROPHE:
            key = (key ^ int(byte)) * 0x100000001B3
        at += 1
    return mix(mix(key, last_letter), 0)


@inlined
def _singular(text: Bytes, start: int, end: int) -> tuple[int, int]:
    """Where the stem ends, and its last letter.

    Only endings of number are folded. A full stemmer would merge "evening" with "even", and
    "fries" with "fried" and "Fri".
    """
    if text[end - 1] == _S and end - start >= 3:
        if text[end - 2] == _APOSTROPHE:
            end -= 2
        elif (
            end - start >= 5 and (text[end - 4], text[end - 3], text[end - 2]) == _CURLY_APOSTROPHE
        ):
            end -= 4
    if text[end - 1] == _S and end - start >= 4 and text[end - 2] != _S:
        word = (text[start], text[start + 1], text[start + 2], text[start + 3])
        if end - start > 4 or word != _NEWS:
            end -= 1
    last = int(text[end - 1])
    if last == _E and end - start >= 5:  # cookie, tomatoe(s), boxe(s), lunche(s), glasse(s)
        before, earlier = text[end - 2], text[end - 3]
        hissing = (before == _H and earlier in (_C, _S)) or (before == _S and earlier == _S)
        if hissing or before in (_I, _O, _X):
            end -= 1
            last = int(before)
    elif last == _Y and end - start >= 4:  # berry, to meet berri(es)
        last = _I
    return end, last
