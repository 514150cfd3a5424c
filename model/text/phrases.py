"""Phrases of one to three words, and their stable ids.

An id is a positive 64-bit number: 53 bits of hash, 2 of length and 8 of language. The baseline,
which every shout of a language holds, has no words, so its id is the language's code.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.compiling import inlined, kernel
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import JOINED, Tokens, tokenise
from timely_tips.model.text.words import mix

MAX_WORDS = 3
NO_PHRASE = -1
LANGUAGE_MASK = 0xFF
LENGTH_SHIFT = 8
_HASH_MASK = (1 << 63) - (1 << 10)

# "Mac and cheese" is a phrase; "and cheese" and "the mac" only repeat their words, at great cost.
_GLUE = (
    "a an the and or but if as so than that this these those of to for with from by at about "
    "i i'm i've i'd me my you you're your he him his she her it it's its we our they them their "
    "is are was were be been am do does did don't have has had will would can could should "
    "not just very what which who there"
)
_GLUE_TABLE_SIZE = 1 << 14  # the smallest in which no two of them collide


def languages_of(ids: Ints) -> Ints:
    return ids & LANGUAGE_MASK


def lengths_of(ids: Ints) -> Ints:
    """The number of words in each phrase; 0 for a baseline."""
    return ids >> LENGTH_SHIFT & 3


def phrases_in(tokens: Tokens, languages: Sequence[int] | Ints) -> Ints:
    """A table whose `[word, n - 1]` is the id of the n words from `word` on, or `NO_PHRASE`."""
    return _phrases_in(tokens, np.asarray(languages, np.int64), _glue_table())


def phrase_ids(texts: Sequence[str], languages: Sequence[int]) -> Ints:
    """The id of each whole text as one phrase, or `NO_PHRASE` if it is not one."""
    tokens = tokenise(texts, languages)
    lengths = np.diff(tokens.bounds)
    fits = (lengths >= 1) & (lengths <= MAX_WORDS)
    ids = np.full(len(texts), NO_PHRASE)
    ids[fits] = phrases_in(tokens, languages)[tokens.bounds[:-1][fits], lengths[fits] - 1]
    return ids


def is_glue(keys: Ints) -> Bools:
    """Which words are English articles, pronouns and the like, which cannot edge a phrase."""
    glue: Bools = _glue_table()[keys % _GLUE_TABLE_SIZE] == keys
    return glue


@cache
def _glue_table() -> Ints:
    keys = tokenise([_GLUE], [ENGLISH]).keys
    table = np.zeros(_GLUE_TABLE_SIZE, np.int64)
    table[keys % _GLUE_TABLE_SIZE] = keys
    return table


@inlined
def _phrase_id(key: int, length: int, language: int) -> int:
    return key & _HASH_MASK | length << LENGTH_SHIFT | language


@kernel
def _phrases_in(tokens: Tokens, languages: Ints, glue: Ints) -> Ints:
    keys, breaks, bounds = tokens.keys, tokens.breaks, tokens.bounds
    ids = np.empty((len(keys), MAX_WORDS), np.int64)
    for text, language in enumerate(languages):
        english, end = language == ENGLISH, bounds[text + 1]
        for first in range(bounds[text], end):
            key = keys[np.uint64(first)]
            ids[np.uint64(first), 0] = _phrase_id(key, 1, language)
            # Every id is worked out, then struck out or not: a branch would be a coin toss.
            is_broken = english & _is_in(glue, key)
            for extra in range(1, MAX_WORDS):
                last = np.uint64(min(first + extra, end - 1))
                key = mix(mix(key, 1), keys[last])
                is_broken |= (first + extra >= end) | (breaks[last] != JOINED)
                struck = NO_PHRASE * (is_broken | english & _is_in(glue, keys[last]))
                ids[np.uint64(first), extra] = _phrase_id(key, extra + 1, language) | struck
    return ids


@inlined
def _is_in(glue: Ints, key: int) -> bool:
    return bool(glue[np.uint64(key & _GLUE_TABLE_SIZE - 1)] == key)
