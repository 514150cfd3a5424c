"""Every place where a batch of shouts holds a phrase."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrases_in
from timely_tips.model.text.tokens import Tokens, tokenise
from timely_tips.model.text.utf8 import Texts

SIZE_BITS = 16
SIZE_MASK = (1 << SIZE_BITS) - 1


class Mentions(NamedTuple):
    """In the order of the shouts. Each shout starts with its baseline."""

    ids: Ints
    spans: Ints  # where the spelling starts in `text`, and in the low `SIZE_BITS` its size
    text: Bytes


def mentions_in(texts: Texts, languages: Ints) -> Mentions:
    tokens = tokenise(texts, languages)
    table = phrases_in(tokens, languages)
    ids, spans = (np.empty(table.size + len(tokens.bounds), np.int64) for _ in range(2))
    found = _list(tokens, table, languages, ids, spans)
    return Mentions(ids[:found], spans[:found], tokens.text)


@loop
def _list(tokens: Tokens, table: Ints, languages: Ints, ids: Ints, spans: Ints) -> int:
    found, last_word = 0, len(table) - 1
    for shout, language in enumerate(languages):
        ids[found], spans[found] = language, 0
        found += 1
        for word in range(tokens.bounds[shout], tokens.bounds[shout + 1]):
            start = tokens.starts[np.uint64(word)]
            for extra in range(MAX_WORDS):
                # Written in any case, and kept or not: a branch would be a coin toss.
                phrase = table[np.uint64(word), extra]
                size = tokens.ends[np.uint64(min(word + extra, last_word))] - start
                ids[np.uint64(found)] = phrase
                spans[np.uint64(found)] = start << SIZE_BITS | size
                found += phrase != NO_PHRASE
    return found
