"""What a tip's text says, whatever the time. It is worked out once, and cached."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count, repeat
from sys import getsizeof
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.lookup.matching import Matcher, TipTerms
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.caching.cache import Cache
from timely_tips.model.ranking.caching.rows import bounds_of, join_rows, split_rows
from timely_tips.model.ranking.reasons import LOW_QUALITY, SPAM
from timely_tips.model.ranking.words import Gists, gists_of, marked_words, reads_as_english
from timely_tips.model.stance.model import StanceModel
from timely_tips.model.statements.statement import Statement, statements_in
from timely_tips.model.text.language_codes import LANGUAGES, language_code, language_tag
from timely_tips.model.text.tokens import Tokens, tokenise

_NOWHERE = np.empty(0, np.int64)
_ENTRY_BYTES, _STATEMENT_BYTES = 320, 900  # measured: the objects around an entry's contents
_FACTS = np.dtype(
    [
        ("quality", np.float64),
        ("tiebreak", np.int64),
        ("word_count", np.int16),
        ("gist_count", np.int16),
        ("term_count", np.int16),
        ("language", np.int16),
        ("flaw", np.uint8),
        ("stance", np.uint8),
        ("is_sure", np.bool_),
        ("is_negative", np.bool_),
    ],
    align=True,
)


class Audience(NamedTuple):
    """The hints that settle the language of a tip that does not declare one."""

    country: str | None
    languages: tuple[int, ...]  # those that the user reads


class Reading(Struct, gc=False):
    """One tip, as it is cached. Each string of bytes is this tip's part of an array."""

    tag: str
    statement: Statement | None
    words: bytes
    gist: bytes
    matcher_number: int  # of the matcher that found the terms
    facts: bytes  # one record of `_FACTS`
    term_ids: bytes
    lemmas: bytes


class Readings(Struct):
    """Some tips, as columns."""

    texts: Sequence[str]
    tags: list[str]
    statements: dict[int, Statement]  # of the few tips that make one
    languages: Ints
    are_sure: Bools  # of their language
    flaws: Ints  # see reasons.py
    quality: Floats
    stances: Ints  # index STANCES
    words: list[bytes]  # see `marked_words`
    word_counts: Ints
    gists: Gists
    terms: TipTerms  # without their positions, which only an explanation needs

    @classmethod
    def of(cls, texts: Sequence[str], each: Sequence[Reading]) -> "Readings":
        facts = join_rows([tip.facts for tip in each], _FACTS)
        return cls(
            texts=texts,
            tags=[tip.tag for tip in each],
            statements={at: tip.statement for at, tip in enumerate(each) if tip.statement},
            languages=facts["language"].astype(np.int64),
            are_sure=facts["is_sure"],
            flaws=facts["flaw"],
            quality=facts["quality"],
            stances=facts["stance"],
            words=[tip.words for tip in each],
            word_counts=facts["word_count"],
            gists=Gists(
                words=join_rows([tip.gist for tip in each]),
                bounds=bounds_of(facts["gist_count"]),
                are_negative=facts["is_negative"].copy(),
                tiebreaks=facts["tiebreak"].copy(),
            ),
            terms=TipTerms(
                bounds=bounds_of(facts["term_count"]),
                ids=join_rows([tip.term_ids for tip in each]),
                lemmas=join_rows([tip.lemmas for tip in each]),
                words=_NOWHERE,
            ),
        )


class Reader:
    """Only a tip's terms depend on the model, and they change only when its matcher does."""

    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality, self._stance = quality, StanceModel.shipped()
        self._cache = Cache[str, Reading](cache_bytes, _size)
        # Entries hold a matcher's number, so that they do not keep an old one in memory.
        self._numbers = count()
        self._latest: tuple[Matcher | None, int] = (None, 0)

    def read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
    ) -> Readings:
        return Readings.of(texts, self.read_each(texts, langs, audience, matcher))

    def read_each(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
    ) -> list[Reading]:
        """All the texts that are not in the cache are read together, which is much faster."""
        latest, number = self._latest
        if matcher is not latest:
            _, number = self._latest = matcher, next(self._numbers)
        # A key is a text under a heading: its declared language, or else the audience.
        hints = _heading_for(audience)
        keys = [
            ((lang and _heading_of(lang)) or hints) + text
            for text, lang in zip(texts, langs, strict=True)
        ]

        def read_new(new_keys: list[str]) -> list[Reading]:
            position = dict(zip(keys, count()))
            new = [position[key] for key in new_keys]
            new_texts, new_langs = [texts[at] for at in new], [langs[at] for at in new]
            return self._read(new_texts, new_langs, audience, matcher, number)

        each = self._cache.get_all(keys, read_new)
        if any(tip.matcher_number != number for tip in each):
            each = _matched_again(texts, each, matcher, number)
            self._cache.keep(dict(zip(keys, each, strict=True)))
        return each

    def _read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
        number: int,
    ) -> list[Reading]:
        declared = [lang and language_tag(lang) for lang in langs]
        languages, are_sure = _languages(texts, declared, audience)
        tokens = tokenise(texts, languages)
        quality, is_spam, is_low = self._quality.assess(texts, tokens, languages)
        statements = statements_in(texts, tokens, languages)
        words = marked_words(tokens, reads_as_english(languages))
        gists = gists_of(words, tokens.bounds)

        facts = np.zeros(len(texts), _FACTS)
        facts["language"], facts["is_sure"] = languages, are_sure
        facts["quality"] = quality
        facts["flaw"] = np.where(is_spam, SPAM, is_low * LOW_QUALITY)
        facts["stance"] = self._stance.judge(tokens, languages)
        facts["word_count"], facts["gist_count"] = np.diff(tokens.bounds), np.diff(gists.bounds)
        facts["is_negative"], facts["tiebreak"] = gists.are_negative, gists.tiebreaks
        # A declared language need not be one that has a code.
        tags = [tag or LANGUAGES[at] for tag, at in zip(declared, languages.tolist(), strict=True)]
        return list(
            map(
                Reading,
                tags,
                map(statements.get, count()),
                split_rows(words, tokens.bounds),
                split_rows(gists.words, gists.bounds),
                repeat(number),
                *_with_terms(facts, texts, tokens, matcher),
            )
        )


def _matched_again(
    texts: Sequence[str], each: list[Reading], matcher: Matcher, number: int
) -> list[Reading]:
    facts = join_rows([tip.facts for tip in each], _FACTS)
    tokens = tokenise(texts, facts["language"].astype(np.int64))
    return [
        Reading(tip.tag, tip.statement, tip.words, tip.gist, number, *matched)
        for tip, *matched in zip(each, *_with_terms(facts, texts, tokens, matcher), strict=True)
    ]


def _with_terms(
    facts: NDArray[Any], texts: Sequence[str], tokens: Tokens, matcher: Matcher
) -> tuple[list[bytes], list[bytes], list[bytes]]:
    """The fields of `Reading` that depend on the matcher: `facts`, `term_ids` and `lemmas`."""
    terms = matcher.match(tokens, facts["language"].astype(np.int64), texts)
    facts["term_count"] = np.diff(terms.bounds)
    return (
        split_rows(facts, np.arange(len(facts) + 1)),
        split_rows(terms.ids, terms.bounds),
        split_rows(terms.lemmas, terms.bounds),
    )


def languages_named(langs: Sequence[str]) -> tuple[int, ...]:
    return tuple(map(language_code, filter(language_tag, langs)))


@lru_cache(maxsize=1024)
def _heading_of(lang: str) -> str | None:
    return (tag := language_tag(lang)) and f"{tag}\n"


@lru_cache(maxsize=1024)
def _heading_for(audience: Audience) -> str:
    return f"?{audience.country}{audience.languages}\n"


def _languages(
    texts: Sequence[str], declared: Sequence[str | None], audience: Audience
) -> tuple[Ints, Bools]:
    """Each tip's language, and whether it is sure."""
    if not any(declared):
        return tip_languages(texts, *audience)
    languages = np.array([language_code(tag or "") for tag in declared])
    are_sure = np.ones(len(declared), np.bool_)
    if undeclared := [at for at, tag in enumerate(declared) if not tag]:
        guesses = tip_languages([texts[at] for at in undeclared], *audience)
        languages[undeclared], are_sure[undeclared] = guesses
    return languages, are_sure


def _size(key: str, tip: Reading) -> int:
    contents = len(tip.words) + len(tip.gist) + 2 * len(tip.term_ids)
    return _ENTRY_BYTES + getsizeof(key) + contents + (_STATEMENT_BYTES if tip.statement else 0)
