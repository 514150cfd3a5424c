"""Number a batch's distinct phrases, and find the numbers that each shout holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined, kernel
from timely_tips.model.counting.mentions import SIZE_MASK
from timely_tips.model.text.phrases import LANGUAGE_MASK, NO_PHRASE

# Columns of the table of phrases. A row is half of a cache line.
ID, SPAN, _LAST_SHOUT, _VOTES = range(4)
_COLUMNS = 4


class Numbered(NamedTuple):
    phrases: Ints
    held: NDArray[np.uint32]  # shout `i` holds `held[bounds[i]:bounds[i + 1]]`, each phrase once
    bounds: Ints
    shouts: NDArray[np.int32]  # how many hold each phrase


@kernel
def number_phrases(ids: Ints, spans: Ints, shouts: int) -> Numbered:
    """This uses up the columns of `Mentions`."""
    found = _drop_struck_out(ids, spans)
    mask = 1
    while mask <= found:
        mask = mask * 2 + 1
    table = np.zeros(mask + 1, np.uint32)  # open-addressed; it holds rows, which start at 1
    phrases = np.empty((found + 1, _COLUMNS), np.int64)
    held, bounds = np.empty(found, np.uint32), np.zeros(shouts + 1, np.int64)
    distinct = holdings = shout = 0
    for at in range(found):
        phrase, place = ids[at], _place(ids[at], mask)
        row = table[np.uint64(place)]
        while row and phrases[row, ID] != phrase:
            place = place + 1 & mask
            row = table[np.uint64(place)]
        if not row:
            distinct += 1
            row = table[np.uint64(place)] = np.uint32(distinct)
            phrases[row, ID] = phrase
            phrases[row, SPAN] = phrases[row, _LAST_SHOUT] = phrases[row, _VOTES] = 0
        _vote(phrases, row, spans[at])
        shout += phrase <= LANGUAGE_MASK  # a baseline
        held[np.uint64(holdings)] = row - 1
        holdings += phrases[row, _LAST_SHOUT] != shout
        phrases[row, _LAST_SHOUT], bounds[np.uint64(shout)] = shout, holdings

    holders = np.zeros(distinct, np.int32)
    for number in held[:holdings]:
        holders[number] += 1
    return Numbered(phrases[1 : distinct + 1], held[:holdings], bounds, holders)


@inlined
def _drop_struck_out(ids: Ints, spans: Ints) -> int:
    kept = 0
    for at in range(len(ids)):
        phrase = ids[at]
        ids[np.uint64(kept)], spans[np.uint64(kept)] = phrase, spans[at]
        kept += phrase != NO_PHRASE
    return kept


@inlined
def _place(phrase: int, mask: int) -> int:
    return (phrase >> 10 ^ phrase) & mask


@inlined
def _vote(phrases: Ints, row: int, span: int) -> None:
    """A majority vote on the spelling's length tells "fireworks" from "firework"."""
    votes = phrases[row, _VOTES]
    leader = phrases[row, SPAN] + (span - phrases[row, SPAN]) * (votes == 0)
    agrees = (leader ^ span) & SIZE_MASK == 0
    phrases[row, SPAN], phrases[row, _VOTES] = leader, votes - 1 + 2 * agrees
