"""What a tip's text says, whatever the time. It is worked out once, and cached."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, count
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
from timely_tips.model.ranking.caching.rows import bounds_of, counts_of, join_rows, split_rows
from timely_tips.model.ranking.reasons import LOW_QUALITY, SPAM
from timely_tips.model.ranking.words import marked_words, reads_as_english
from timely_tips.model.stance.model import StanceModel
from timely_tips.model.statements.statement import Statement, statements_in
from timely_tips.model.text.language_codes import LANGUAGES, language_code, language_tag
from timely_tips.model.text.tokens import Tokens, tokenise

_NOWHERE = np.empty(0, np.int64)
_ENTRY_BYTES, _STATEMENT_BYTES = 320, 900  # measured: the objects around an entry's contents
_FACTS = np.dtype(  # the columns of `Readings`, in their order
    [
        ("languages", np.int16),
        ("are_sure", np.bool_),
        ("flaws", np.uint8),
        ("quality", np.float64),
        ("stances", np.uint8),
        ("word_counts", np.int16),
        ("term_counts", np.int16),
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
    origin: object  # see `Matcher.origins`
    facts: bytes  # one record of `_FACTS`
    term_ids: bytes
    lemmas: bytes
    runs: bytes


class Readings(Struct):
    """What weighing needs of some tips, as columns."""

    statements: dict[int, Statement]  # of the few tips that make one
    terms: TipTerms  # without their positions, which only an explanation needs
    languages: Ints
    are_sure: Bools  # of their language
    flaws: Ints  # see reasons.py
    quality: Floats
    stances: Ints  # index STANCES
    word_counts: Ints
    term_counts: Ints

    @classmethod
    def of(cls, each: Sequence[Reading]) -> "Readings":
        facts = join_rows([tip.facts for tip in each], _FACTS)
        columns = [facts[name] for name in _FACTS.names or ()]
        ids, lemmas = [tip.term_ids for tip in each], [tip.lemmas for tip in each]
        terms = _terms(columns[-1], join_rows(ids), join_rows(lemmas))
        statements = {at: tip.statement for at, tip in enumerate(each) if tip.statement}
        return cls(statements, terms, *columns)

    @classmethod
    def joined(cls, parts: Sequence["Readings"]) -> "Readings":
        if len(parts) == 1:
            return parts[0]
        names = _FACTS.names or ()
        columns = [np.concatenate([getattr(part, name) for part in parts]) for name in names]
        ids, lemmas = [part.terms.ids for part in parts], [part.terms.lemmas for part in parts]
        terms = _terms(columns[-1], np.concatenate(ids), np.concatenate(lemmas))
        starts = accumulate((len(part.quality) for part in parts), initial=0)
        statements = {
            start + at: statement
            for start, part in zip(starts, parts, strict=False)
            for at, statement in part.statements.items()
        }
        return cls(statements, terms, *columns)


class Reader:
    """Only a tip's terms depend on the model, and most of its versions leave them alone."""

    def __init__(self, quality: QualityModel, cache_bytes: int) -> None:
        self._quality, self._stance = quality, StanceModel.shipped()
        self._cache = Cache[str, Reading](cache_bytes, _size)

    def read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
    ) -> Readings:
        return Readings.of(self.read_each(texts, langs, audience, matcher))

    def read_each(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
    ) -> list[Reading]:
        """All the texts that are not in the cache are read together, which is much faster."""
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
            return self._read(new_texts, new_langs, audience, matcher)

        each = self._cache.get_all(keys, read_new)
        if outdated := _outdated(each, matcher):
            again = _matched_again([(texts[at], each[at]) for at in outdated], matcher)
            for at, tip in zip(outdated, again, strict=True):
                each[at] = tip
            self._cache.keep({keys[at]: each[at] for at in outdated})
        return each

    def _read(
        self,
        texts: Sequence[str],
        langs: Sequence[str | None],
        audience: Audience,
        matcher: Matcher,
    ) -> list[Reading]:
        declared = [lang and language_tag(lang) for lang in langs]
        languages, are_sure = _languages(texts, declared, audience)
        tokens = tokenise(texts, languages)
        quality, is_spam, is_low = self._quality.assess(texts, tokens, languages)
        statements = statements_in(texts, tokens, languages)
        words = marked_words(tokens, reads_as_english(languages))

        facts = np.zeros(len(texts), _FACTS)
        facts["languages"], facts["are_sure"] = languages, are_sure
        facts["quality"] = quality
        facts["flaws"] = np.where(is_spam, SPAM, is_low * LOW_QUALITY)
        facts["stances"] = self._stance.judge(tokens, languages)
        facts["word_counts"] = counts_of(tokens.bounds)
        # A declared language need not be one that has a code.
        tags = [tag or LANGUAGES[at] for tag, at in zip(declared, languages.tolist(), strict=True)]
        return list(
            map(
                Reading,
                tags,
                map(statements.get, count()),
                split_rows(words, tokens.bounds),
                *_with_terms(facts, texts, tokens, matcher),
            )
        )


def traces_of(each: Sequence[Reading]) -> tuple[set[object], Ints]:
    """What `Matcher.agrees_on` takes."""
    return {tip.origin for tip in each}, join_rows([tip.runs for tip in each])


def _terms(counts: Ints, ids: Ints, lemmas: Ints) -> TipTerms:
    return TipTerms(bounds_of(counts), ids, lemmas, _NOWHERE, _NOWHERE, _NOWHERE)


def _outdated(each: list[Reading], matcher: Matcher) -> list[int]:
    """The positions of the tips in which this matcher may find other terms."""
    if matcher.agrees_on(*traces_of(each)):
        return []
    return [at for at, tip in enumerate(each) if not matcher.agrees_on(*traces_of([tip]))]


def _matched_again(tips: list[tuple[str, Reading]], matcher: Matcher) -> list[Reading]:
    texts, each = zip(*tips, strict=True)
    facts = join_rows([tip.facts for tip in each], _FACTS)
    tokens = tokenise(texts, facts["languages"].astype(np.int64))
    return [
        Reading(tip.tag, tip.statement, tip.words, *matched)
        for tip, *matched in zip(each, *_with_terms(facts, texts, tokens, matcher), strict=True)
    ]


def _with_terms(
    facts: NDArray[Any], texts: Sequence[str], tokens: Tokens, matcher: Matcher
) -> tuple[list[Any], ...]:
    """The fields of `Reading` that depend on the matcher, from `origin` on."""
    languages = facts["languages"].astype(np.int64)
    terms = matcher.match(tokens, languages, texts)
    facts["term_counts"] = counts_of(terms.bounds)
    return (
        matcher.origins(languages),
        facts.view(f"V{facts.itemsize}").tolist(),
        split_rows(terms.ids, terms.bounds),
        split_rows(terms.lemmas, terms.bounds),
        split_rows(terms.runs, terms.run_bounds),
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
    contents = len(tip.words) + len(tip.runs) + 2 * len(tip.term_ids)
    return _ENTRY_BYTES + getsizeof(key) + contents + (_STATEMENT_BYTES if tip.statement else 0)
