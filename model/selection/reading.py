"""What a tip's text says at any time and to any model. It is worked out once, and cached."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from sys import getsizeof
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.reply import DECIMALS, Reason
from timely_tips.model.selection.request import Tip
from timely_tips.model.selection.statements.statement import Statement, statements_in
from timely_tips.model.selection.words import marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

Text = tuple[str, int]  # with the code of its language

_TAG = re.compile(r"(?!und|zxx|mul)([a-z]{2,3})(?:[-_]|$)")
_ENTRY_BYTES, _STATEMENT_BYTES = 450, 600  # of the objects around the text and words


class Audience(NamedTuple):
    """The hints that settle the language of a tip that does not declare one."""

    country: str | None
    languages: tuple[int, ...]  # those that the user reads


class Reading(NamedTuple):
    text: Text
    language: int
    tag: str
    is_sure: bool  # of its language
    quality: float
    flaw: Reason | None
    words: bytes  # see `marked_words`
    statement: Statement | None


_Key = tuple[str, str | Audience]  # a text, and its declared language or the hints


class Reader:
    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality = quality
        self._cache = Cache[_Key, Reading](cache_bytes, _size)

    def read(self, tips: Sequence[Tip], audience: Audience) -> list[Reading]:
        keys = [(tip.text, (tip.lang and tag_of(tip.lang)) or audience) for tip in tips]
        return self._cache.get_all(keys, lambda missing: self._read(missing, audience))

    def _read(self, keys: list[_Key], audience: Audience) -> list[Reading]:
        texts = [text for text, _ in keys]
        languages, tags, sure = _languages(keys, audience)
        tokens = tokenise(texts, languages)
        quality, is_spam, is_low = self._quality.assess(texts, tokens, languages)
        flaws: list[Reason | None] = [
            "spam" if spam else "low_quality" if low else None
            for spam, low in zip(is_spam.tolist(), is_low.tolist(), strict=True)
        ]
        is_english = reads_as_english(languages)
        columns = (
            zip(texts, languages, strict=True),
            languages,
            tags,
            sure,
            quality.astype(np.float64).round(DECIMALS).tolist(),
            flaws,
            split_bytes(marked_words(tokens, is_english), tokens.bounds),
            statements_in(texts, tokens, is_english),
        )
        return list(map(Reading._make, zip(*columns, strict=True)))


@lru_cache(maxsize=1024)
def tag_of(lang: str) -> str | None:
    """The language that `en`, `EN` or `en_GB` names; None for `und` and for what is no tag."""
    if code := language_code(lang):
        return LANGUAGES[code]
    found = _TAG.match(lang.strip().lower())
    return found[1] if found else None


def split_bytes(values: Ints, bounds: Ints) -> list[bytes]:
    """Each tip's part of a column. Joining bytes is far quicker than joining arrays."""
    packed = values.tobytes()
    return [packed[start:end] for start, end in pairwise((bounds * values.itemsize).tolist())]


def _languages(keys: list[_Key], audience: Audience) -> tuple[list[int], list[str], list[bool]]:
    tags = [tag if isinstance(tag, str) else "" for _, tag in keys]
    languages, sure = list(map(language_code, tags)), [True] * len(keys)
    if undeclared := [index for index, tag in enumerate(tags) if not tag]:
        guesses = tip_languages([keys[index][0] for index in undeclared], *audience)
        found = zip(undeclared, guesses.languages.tolist(), guesses.sure.tolist(), strict=True)
        for index, language, is_sure in found:
            languages[index], tags[index], sure[index] = language, LANGUAGES[language], is_sure
    return languages, tags, sure


def _size(key: _Key, reading: Reading) -> int:
    statement = _STATEMENT_BYTES if reading.statement else 0
    return _ENTRY_BYTES + getsizeof(key[0]) + len(reading.words) + statement
