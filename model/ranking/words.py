"""The role of each word in a tip: what it is about, and what merely fills it out."""

from functools import cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.columns import holds
from timely_tips.model.compiling import kernel
from timely_tips.model.ranking.request import MAX_TIPS
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import is_glue
from timely_tips.model.text.tokens import Tokens, tokenise
from timely_tips.model.text.word_table import value_of, word_table

# A marked word is its key, with its role in the three lowest bits.
GLUE, FILLER, SUBJECT, NEGATIVE = range(4)
ROLE_MASK = 7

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
# Numbers and emoji, by their first byte.
_IS_SYMBOL = np.isin(np.arange(256), list(b"0123456789\xe2\xf0"))
GIST_WORDS = 32  # chosen: it bounds variety's work, and few tips have more
POSITION_MASK = (1 << (MAX_TIPS * GIST_WORDS).bit_length()) - 1


class Gists(NamedTuple):
    """What variety compares: each tip's first distinct words, without glue such as "the"."""

    are_subjects: Bools  # by word
    bounds: Ints  # tip `i` has the words `bounds[i]:bounds[i + 1]`
    are_negative: Bools  # whether a tip has a word such as "skip"
    tiebreaks: Ints  # a hash of all a tip's words, which settles equal scores
    by_word: Ints  # the words' keys, sorted, each with its position in the bits of `POSITION_MASK`


def gists_of(words: Ints, bounds: Ints) -> Gists:
    """`words` are marked. A tip that is nothing but glue keeps its glue."""
    kept, kept_bounds, are_negative, tiebreaks = _gists(words, bounds)
    # Sorting brings each word's uses together. Their positions ride along in the low bits, since
    # numpy sorts values several times as fast as it finds their order.
    by_word = kept & ~POSITION_MASK | np.arange(len(kept))
    by_word.sort()
    return Gists(kept & ROLE_MASK == SUBJECT, kept_bounds, are_negative, tiebreaks, by_word)


@kernel
def _gists(words: Ints, word_bounds: Ints) -> tuple[Ints, Ints, Bools, Ints]:
    tips, used = len(word_bounds) - 1, 0
    kept, bounds = np.zeros(len(words), np.int64), np.zeros(tips + 1, np.int64)
    are_negative, tiebreaks = np.zeros(tips, np.bool_), np.zeros(tips, np.int64)
    for tip in range(tips):
        own, has_content = words[word_bounds[tip] : word_bounds[tip + 1]], False
        for word in own:
            has_content |= word & ROLE_MASK != GLUE
            are_negative[tip] |= word & ROLE_MASK == NEGATIVE
            tiebreaks[tip] += word
        for word in own:
            is_wanted = word & ROLE_MASK != GLUE or not has_content
            if (
                is_wanted
                and used - bounds[tip] < GIST_WORDS
                and not holds(kept, bounds[tip], used, word)
            ):
                kept[used], used = word, used + 1
        bounds[tip + 1] = used
    return kept[:used], bounds, are_negative, tiebreaks


def reads_as_english(languages: Ints) -> Bools:
    """English rules also serve for texts too short to have a language."""
    is_english: Bools = (languages == ENGLISH) | (languages == UNKNOWN)
    return is_english


def marked_words(tokens: Tokens, is_english: Bools) -> Ints:
    """Every word of the texts, marked with its role. `is_english` has one flag a text."""
    words = tokens.text, tokens.bounds, tokens.keys, tokens.starts, tokens.ends
    return _marked(*words, is_glue(tokens.keys), is_english, _roles())


@kernel
def _marked(
    text: Bytes,
    bounds: Ints,
    keys: Ints,
    starts: Ints,
    ends: Ints,
    glue: Bools,
    is_english: Bools,
    roles: Ints,
) -> Ints:
    marked = np.empty_like(keys)
    for index, english in enumerate(is_english):
        for word in range(bounds[index], bounds[index + 1]):
            role = FILLER if _IS_SYMBOL[text[starts[word]]] else value_of(roles, keys[word])
            if glue[word] and role != NEGATIVE:
                role = GLUE
            if not english and ends[word] - starts[word] <= _SHORT_WORD_BYTES:
                role = FILLER
            marked[word] = keys[word] & ~ROLE_MASK | role
    return marked


@cache
def _roles() -> Ints:
    lists = {FILLER: _FILLER, GLUE: _GLUE, NEGATIVE: _NEGATIVE}
    keys = {role: tokenise([words], [ENGLISH]).keys.tolist() for role, words in lists.items()}
    return word_table({key: role for role in keys for key in keys[role]}, SUBJECT)
