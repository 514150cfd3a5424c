"""What a tip's text says, whatever the time. It is worked out once, and cached."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from sys import getsizeof
from typing import NamedTuple, cast

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.cache import Cache
from timely_tips.model.ranking.columns import Columns, pack_readings, unpack_readings
from timely_tips.model.ranking.reasons import LOW_QUALITY, SPAM
from timely_tips.model.ranking.words import marked_words, reads_as_english
from timely_tips.model.statements.statement import Statement, statements_in
from timely_tips.model.text.language_codes import LANGUAGES, language_code
from timely_tips.model.text.terms import Terms, Vocabulary
from timely_tips.model.text.tokens import tokenise

_NOWHERE = np.empty(0, np.int64)
_TAG = re.compile(r"(?!und|zxx|mul)([a-z]{2,3})(?:[-_]|$)")
_ENTRY_BYTES, _STATEMENT_BYTES = 150, 900  # of the objects around the key and record
_TAGS = np.array(LANGUAGES, object)
# `_STATES` says that the record is `_Stating`; `_VOCABULARY` numbers the one that gave its terms.
_FACTS = _LANGUAGE, _IS_SURE, _FLAW, _QUALITY, _STATES, _VOCABULARY = range(6)


class Audience(NamedTuple):
    """The hints that settle the language of a tip that does not declare one."""

    country: str | None
    languages: tuple[int, ...]  # those that the user reads


class Readings(Struct):
    """The tips of one request, as columns."""

    texts: Sequence[str]
    tags: Sequence[str]
    statements: dict[int, Statement]  # of the few tips that make one
    languages: Ints
    are_sure: Ints  # of their language
    flaws: Ints  # see `reasons`
    quality: Floats
    word_bounds: Ints
    words: Ints  # see `marked_words`
    terms: Terms  # without their positions, which only an explanation needs


class _Stating(bytes):
    """The record of a tip that makes a statement."""

    statement: Statement


class Reader:
    """Only a tip's terms depend on the model, and they change only when a compound is learned."""

    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality = quality
        self._cache = Cache[str, bytes](cache_bytes, _size)
        self._numbers = count()
        self._latest: tuple[Vocabulary | None, int] = (None, 0)

    def read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        vocabulary: Vocabulary,
    ) -> Readings:
        latest, number = self._latest
        if vocabulary is not latest:
            _, number = self._latest = vocabulary, next(self._numbers)
        # A key is a text under a heading: its declared language, or else the audience.
        hints = _heading_for(audience)
        keys = [
            ((lang and _heading_of(lang)) or hints) + text
            for text, lang in zip(texts, langs, strict=True)
        ]

        def read_new(new: list[str]) -> list[bytes]:
            if len(new) == len(keys):
                return self._read(texts, langs, audience, vocabulary, number)
            tips = dict(zip(keys, zip(texts, langs, strict=True), strict=True))
            new_texts, new_langs = zip(*map(tips.__getitem__, new), strict=True)
            return self._read(new_texts, new_langs, audience, vocabulary, number)

        records = self._cache.get_all(keys, read_new)
        columns = unpack_readings(records, len(_FACTS))
        facts, languages = columns.facts, columns.facts[_LANGUAGE]
        stating = facts[_STATES].nonzero()[0].tolist()
        statements = {tip: cast(_Stating, records[tip]).statement for tip in stating}
        if facts[_VOCABULARY].tolist().count(number) < len(keys):
            terms = vocabulary.match(tokenise(texts, languages), languages)
            columns = columns._replace(term_bounds=terms.bounds, terms=terms.ids)
            facts[_VOCABULARY] = number
            self._cache.keep(dict(zip(keys, _records(columns, statements), strict=True)))
        tags = _TAGS.take(languages).tolist()
        if any(langs):  # a declared language need not be one that has a code
            tags = [(lang and tag_of(lang)) or tag for lang, tag in zip(langs, tags, strict=True)]
        return Readings(
            texts,
            tags,
            statements,
            languages,
            facts[_IS_SURE],
            facts[_FLAW],
            facts[_QUALITY].view(np.float64),
            columns.word_bounds,
            columns.words,
            Terms(columns.term_bounds, columns.terms, _NOWHERE),
        )

    def _read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        vocabulary: Vocabulary,
        number: int,
    ) -> list[bytes]:
        """A record for each tip: see `pack`."""
        facts = np.zeros((len(_FACTS), len(texts)), np.int64)
        languages, facts[_IS_SURE] = _languages(texts, langs, audience)
        tokens, is_english = tokenise(texts, languages), reads_as_english(languages)
        quality, is_spam, is_low = self._quality.assess(texts, tokens, languages)
        statements = statements_in(texts, tokens, is_english)
        facts[_LANGUAGE], facts[_VOCABULARY] = languages, number
        facts[_QUALITY] = quality.view(np.int64)
        facts[_FLAW] = is_spam * SPAM + is_low * LOW_QUALITY
        facts[_STATES, list(statements)] = True
        words, terms = marked_words(tokens, is_english), vocabulary.match(tokens, languages)
        return _records(Columns(facts, tokens.bounds, words, terms.bounds, terms.ids), statements)


def languages_named(langs: Sequence[str]) -> tuple[int, ...]:
    return tuple(map(language_code, filter(tag_of, langs)))


@lru_cache(maxsize=1024)
def tag_of(lang: str) -> str | None:
    """The language that `en`, `EN` or `en_GB` names; None for `und` and for what is no tag."""
    if code := language_code(lang):
        return LANGUAGES[code]
    found = _TAG.match(lang.strip().lower())
    return found[1] if found else None


@lru_cache(maxsize=1024)
def _heading_of(lang: str) -> str | None:
    return (tag := tag_of(lang)) and f"{tag}\n"


@lru_cache(maxsize=1024)
def _heading_for(audience: Audience) -> str:
    return f"?{audience.country}{audience.languages}\n"


def _languages(
    texts: Sequence[str], langs: Sequence[str | None], audience: Audience
) -> tuple[Ints, Bools]:
    """Each tip's language, and whether it is sure."""
    if not any(langs):
        return tip_languages(texts, *audience)
    tags = [(lang and tag_of(lang)) or "" for lang in langs]
    languages = np.fromiter(map(language_code, tags), np.int64, len(tags))
    are_sure = np.ones(len(tags), np.bool_)
    if undeclared := [index for index, tag in enumerate(tags) if not tag]:
        guessed = np.array(undeclared)
        guesses = tip_languages([texts[index] for index in undeclared], *audience)
        languages[guessed], are_sure[guessed] = guesses
    return languages, are_sure


def _records(columns: Columns, statements: dict[int, Statement]) -> list[bytes]:
    records = pack_readings(columns)
    for tip, statement in statements.items():
        record = records[tip] = _Stating(records[tip])
        record.statement = statement
    return records


def _size(key: str, record: bytes) -> int:
    extra = _STATEMENT_BYTES if isinstance(record, _Stating) else 0
    return _ENTRY_BYTES + getsizeof(key) + len(record) + extra
