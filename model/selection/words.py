"""The role of each word in a tip: what it is about, and what merely fills it out."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.language.codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import is_glue
from timely_tips.model.text.tokens import Tokens, tokenise

# A marked word is its key, with its role in the two lowest bits.
GLUE, FILLER, SUBJECT, NEGATIVE = range(4)
ROLE_MASK = 3

_GLUE = (
    "in on here up out also really too all one some any when while then because its im ive you'll "
    "you've they're that's there's i'll we're us how where why into over off down their"
)
_FILLER = (
    "good great best better amazing awesome delicious excellent fantastic wonderful perfect nice "
    "yummy yum tasty love loved like liked favorite favourite fave fav incredible outstanding fun "
    "super pretty quite so much many more most less little big huge small lot ever always only "
    "definitely absolutely highly totally must sure well worth try tried get got getting go going "
    "went come came coming make made take order ordered ask eat ate eating recommend recommended "
    "check want need know think see look find give use keep bring grab enjoy say said miss "
    "place spot food restaurant thing stuff way time day today people everything anything "
    "something every each other another first last next new old back again still even now right "
    "around before after about though either both own same real two three few bit else long "
    "town city area world life yes oh ok okay omg wow lol please thank thanks w u ur "
    "can't won't doesn't didn't isn't may might sure being able away through than those"
)
_NEGATIVE = (
    "no not never don't avoid skip worst bad terrible awful horrible overrated disappointing "
    "bland mediocre gross meh sucks"
)
_SHORT_WORD_BYTES = 3  # in other languages, words this short are mostly articles and particles
_DIGITS = (ord("0"), ord("9"))
_EMOJI_LEAD_BYTES = (0xE2, 0xF0)


class WordSet:
    """English words, to be looked up by the thousand."""

    def __init__(self, words: str) -> None:
        self._keys = np.unique(tokenise([words], [ENGLISH]).keys)

    def holds(self, keys: Ints) -> Bools:
        held: Bools = self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys
        return held


@cache
def word_set(words: str) -> WordSet:
    return WordSet(words)


def reads_as_english(languages: Sequence[int]) -> Bools:
    """English rules also serve for texts too short to have a language."""
    return np.array([language in (ENGLISH, UNKNOWN) for language in languages], np.bool_)


def starts_with_digit(tokens: Tokens) -> Bools:
    first = tokens.text[tokens.starts]
    return (first >= _DIGITS[0]) & (first <= _DIGITS[1])


def marked_words(tokens: Tokens, is_english: Bools) -> Ints:
    """Every word of the texts, marked with its role. `is_english` has one flag a text."""
    keys, first = tokens.keys, tokens.text[tokens.starts]
    roles = np.full(len(keys), SUBJECT)
    is_emoji = (first == _EMOJI_LEAD_BYTES[0]) | (first == _EMOJI_LEAD_BYTES[1])
    roles[word_set(_FILLER).holds(keys) | starts_with_digit(tokens) | is_emoji] = FILLER
    roles[word_set(_GLUE).holds(keys) | is_glue(keys)] = GLUE
    roles[word_set(_NEGATIVE).holds(keys)] = NEGATIVE
    if not is_english.all():
        is_short = tokens.ends - tokens.starts <= _SHORT_WORD_BYTES
        roles[is_short & ~np.repeat(is_english, np.diff(tokens.bounds))] = FILLER
    return keys & ~ROLE_MASK | roles
