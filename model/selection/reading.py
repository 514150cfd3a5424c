"""What a tip's text says, whatever the time. It is worked out once, and cached."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count, repeat
from operator import add
from sys import getsizeof
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.terms import Terms, Vocabulary
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.columns import Columns, pack, unpack
from timely_tips.model.selection.reasons import LOW_QUALITY, SPAM
from timely_tips.model.selection.statements.statement import Statement, statements_in
from timely_tips.model.selection.words import marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

_NOWHERE = np.empty(0, np.int64)
_UNDECLARED = "?"
_TAG = re.compile(r"(?!und|zxx|mul)([a-z]{2,3})(?:[-_]|$)")
_ENTRY_BYTES, _STATEMENT_BYTES = 200, 600  # of the objects around the key and record
_FACTS = 4


class Audience(NamedTuple):
    """The hints that settle the language of a tip that does not declare one."""

    country: str | None
    languages: tuple[int, ...]  # those that the user reads


class Readings(NamedTuple):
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


# A tip's record (see `pack`), tag and statement, and the number of the vocabulary of its terms.
_Row = tuple[bytes, str, Statement | None, int]


class Reader:
    """Only a tip's terms depend on the model, and they change only when a compound is learned."""

    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality = quality
        self._cache = Cache[str, _Row](cache_bytes, _size)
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
        keys = _keys(texts, langs, audience)
        rows = self._cache.get_all(keys, lambda new: self._rows(new, audience, vocabulary, number))
        records, tags, statements, numbers = zip(*rows, strict=True)
        columns = unpack(records, _FACTS)
        facts = columns.facts
        languages, are_sure, flaws, quality = facts[0], facts[1], facts[2], facts[3]
        if numbers.count(number) < len(rows):
            terms = vocabulary.match(tokenise(texts, languages), languages)
            columns = columns._replace(term_bounds=terms.bounds, terms=terms.ids)
            renewed = zip(pack(columns), tags, statements, repeat(number))
            self._cache.keep(dict(zip(keys, renewed, strict=True)))
        return Readings(
            texts,
            tags,
            dict(compress(enumerate(statements), statements)),
            languages,
            are_sure,
            flaws,
            quality.view(np.float64),
            columns.word_bounds,
            columns.words,
            Terms(columns.term_bounds, columns.terms, _NOWHERE),
        )

    def _rows(
        self, keys: list[str], audience: Audience, vocabulary: Vocabulary, number: int
    ) -> list[_Row]:
        headings, _, texts = zip(*[key.partition("\n") for key in keys], strict=True)
        languages, tags, are_sure = _languages(texts, headings, audience)
        tokens = tokenise(texts, languages)
        quality, is_spam, is_low = self._quality.assess(texts, tokens, languages)
        flaws = is_spam * SPAM + is_low * LOW_QUALITY
        facts = np.array([languages, are_sure, flaws, quality.view(np.int64)])
        is_english = reads_as_english(languages)
        words, terms = marked_words(tokens, is_english), vocabulary.match(tokens, languages)
        records = pack(Columns(facts, tokens.bounds, words, terms.bounds, terms.ids))
        return list(zip(records, tags, statements_in(texts, tokens, is_english), repeat(number)))


def languages_named(langs: Sequence[str]) -> tuple[int, ...]:
    return tuple(map(language_code, filter(tag_of, langs)))


@lru_cache(maxsize=1024)
def tag_of(lang: str) -> str | None:
    """The language that `en`, `EN` or `en_GB` names; None for `und` and for what is no tag."""
    if code := language_code(lang):
        return LANGUAGES[code]
    found = _TAG.match(lang.strip().lower())
    return found[1] if found else None


def _keys(texts: Sequence[str], langs: Sequence[str | None], audience: Audience) -> list[str]:
    """Each text under a heading: its declared language, or else the audience."""
    hints = f"{_UNDECLARED}{audience.country}{audience.languages}"
    headings = {lang: f"{(lang and tag_of(lang)) or hints}\n" for lang in set(langs)}
    return list(map(add, map(headings.__getitem__, langs), texts))


def _languages(
    texts: Sequence[str], headings: Sequence[str], audience: Audience
) -> tuple[Ints, list[str], Ints]:
    """Each tip's language, its tag, and whether it is sure."""
    tags = ["" if heading[0] == _UNDECLARED else heading for heading in headings]
    languages = np.fromiter(map(language_code, tags), np.int64, len(tags))
    are_sure = np.ones_like(languages)
    if undeclared := [index for index, tag in enumerate(tags) if not tag]:
        guessed = np.array(undeclared)
        guesses = tip_languages([texts[index] for index in undeclared], *audience)
        languages[guessed], are_sure[guessed] = guesses
        tags = [tag or LANGUAGES[code] for tag, code in zip(tags, languages.tolist(), strict=True)]
    return languages, tags, are_sure


def _size(key: str, row: _Row) -> int:
    record, _, statement, _ = row
    return _ENTRY_BYTES + getsizeof(key) + len(record) + (_STATEMENT_BYTES if statement else 0)
