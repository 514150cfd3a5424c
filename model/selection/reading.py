"""What a tip's text says, whatever the time. It is worked out once, and cached."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress, count
from sys import getsizeof
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.terms import Terms, Vocabulary
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.columns import columns_of, split_bytes
from timely_tips.model.selection.reply import Reason
from timely_tips.model.selection.statements.statement import Statement, statements_in
from timely_tips.model.selection.words import WORD_BYTES, marked_words, reads_as_english
from timely_tips.model.text.tokens import Tokens, tokenise

Text = tuple[str, int]  # with the code of its language

_NOWHERE = np.empty(0, np.int64)
_UNDECLARED = "?"
_TAG = re.compile(r"(?!und|zxx|mul)([a-z]{2,3})(?:[-_]|$)")
_ENTRY_BYTES, _STATEMENT_BYTES = 500, 600  # of the objects around the text and words


class Audience(NamedTuple):
    """The hints that settle the language of a tip that does not declare one."""

    country: str | None
    languages: tuple[int, ...]  # those that the user reads


class Readings(NamedTuple):
    """The tips of one request, as columns."""

    texts: Sequence[Text]
    languages: Sequence[int]
    tags: Sequence[str]
    are_sure: Sequence[bool]  # of their language
    quality: Sequence[float]
    flaws: Sequence[Reason | None]
    statements: dict[int, Statement]  # of the few tips that make one
    words: bytes  # see `marked_words`; all tips, end to end
    lengths: Ints  # in words
    terms: Terms


# A text, and its declared language or else the audience.
_Key = tuple[str, str]
# One tip's row of `Readings`, then the number of the vocabulary that gave its terms.
_Row = tuple[Text, int, str, bool, float, Reason | None, Statement | None, bytes, bytes, int]


class Reader:
    """Only a tip's terms depend on the model, and they change only when a compound is learned."""

    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality = quality
        self._cache = Cache[_Key, _Row](cache_bytes, _size)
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
        # The audience is a string in the key, because a string remembers its hash.
        hints = f"{_UNDECLARED}{audience.country}{audience.languages}"
        tags = {lang: (lang and tag_of(lang)) or hints for lang in set(langs)}
        keys = list(zip(texts, map(tags.__getitem__, langs), strict=True))
        rows = self._cache.get_all(keys, lambda new: self._rows(new, audience, vocabulary, number))
        *columns, statements, words, terms, numbers = columns_of(rows, len(rows[0]))
        if numbers.count(number) < len(rows):
            terms = _packed(match(columns[0], vocabulary)[1])
            renewed = zip(keys, rows, terms, strict=True)
            self._cache.keep({key: (*row[:-2], ids, number) for key, row, ids in renewed})
        stating = dict(compress(enumerate(statements), statements))
        lengths = np.fromiter(map(len, words), np.int64, len(words)) // WORD_BYTES
        return Readings._make((*columns, stating, b"".join(words), lengths, _unpacked(terms)))

    def _rows(
        self, keys: list[_Key], audience: Audience, vocabulary: Vocabulary, number: int
    ) -> list[_Row]:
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
            quality.tolist(),
            flaws,
            statements_in(texts, tokens, is_english),
            split_bytes(marked_words(tokens, is_english), tokens.bounds),
            _packed(vocabulary.match(tokens, languages)),
            [number] * len(keys),
        )
        return list(zip(*columns, strict=True))


def match(texts: Sequence[Text], vocabulary: Vocabulary) -> tuple[Tokens, Terms]:
    languages = [language for _, language in texts]
    tokens = tokenise([text for text, _ in texts], languages)
    return tokens, vocabulary.match(tokens, languages)


def languages_named(langs: Sequence[str]) -> tuple[int, ...]:
    return tuple(map(language_code, filter(tag_of, langs)))


@lru_cache(maxsize=1024)
def tag_of(lang: str) -> str | None:
    """The language that `en`, `EN` or `en_GB` names; None for `und` and for what is no tag."""
    if code := language_code(lang):
        return LANGUAGES[code]
    found = _TAG.match(lang.strip().lower())
    return found[1] if found else None


def _languages(keys: list[_Key], audience: Audience) -> tuple[list[int], list[str], list[bool]]:
    tags = ["" if tag[0] == _UNDECLARED else tag for _, tag in keys]
    languages, sure = list(map(language_code, tags)), [True] * len(keys)
    if undeclared := [index for index, tag in enumerate(tags) if not tag]:
        guesses = tip_languages([keys[index][0] for index in undeclared], *audience)
        found = zip(undeclared, guesses.languages.tolist(), guesses.sure.tolist(), strict=True)
        for index, language, is_sure in found:
            languages[index], tags[index], sure[index] = language, LANGUAGES[language], is_sure
    return languages, tags, sure


def _packed(terms: Terms) -> list[bytes]:
    return split_bytes(terms.ids, terms.bounds)


def _unpacked(terms: list[bytes]) -> Terms:
    """Without the terms' positions, which only an explanation needs."""
    ends = np.fromiter(accumulate(map(len, terms), initial=0), np.int64, len(terms) + 1)
    return Terms(ends // WORD_BYTES, np.frombuffer(bytearray().join(terms), np.int64), _NOWHERE)


def _size(key: _Key, row: _Row) -> int:
    statement, words, terms, _ = row[-4:]
    extra = _STATEMENT_BYTES if statement else 0
    return _ENTRY_BYTES + getsizeof(key[0]) + len(words) + len(terms) + extra
