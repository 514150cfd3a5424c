"""Move between a string of bytes for each tip and arrays for all of them.

Joining bytes is far quicker than joining arrays.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import kernel, loop


class Columns(NamedTuple):
    """Each tip has some facts, and the parts of `words` and `terms` that lie within its bounds."""

    facts: Ints  # [fact, tip]
    word_bounds: Ints
    words: Ints
    term_bounds: Ints
    terms: Ints


def pack_readings(columns: Columns) -> list[bytes]:
    """A record for each tip: its facts, its numbers of words and of terms, and then those."""
    return split_bytes(*_pack(*columns))


def unpack_readings(records: Sequence[bytes], facts: int) -> Columns:
    packed = np.frombuffer(bytearray().join(records), np.int64)
    return Columns(*_unpack(packed, len(records), facts))


def split_bytes(values: Ints, bounds: Ints) -> list[bytes]:
    """Each tip's part of an array."""
    packed = values.tobytes()
    return [packed[start:end] for start, end in pairwise((bounds * values.itemsize).tolist())]


@kernel
def _pack(
    facts: Ints, word_bounds: Ints, words: Ints, term_bounds: Ints, terms: Ints
) -> tuple[Ints, Ints]:
    head, tips = len(facts) + 2, facts.shape[1]
    packed = np.empty(head * tips + len(words) + len(terms), np.int64)
    bounds = np.zeros(tips + 1, np.int64)
    for tip in range(tips):
        at = bounds[tip]
        for fact in range(len(facts)):
            packed[at + fact] = facts[fact, tip]
        at += head
        word_count = packed[at - 2] = word_bounds[tip + 1] - word_bounds[tip]
        term_count = packed[at - 1] = term_bounds[tip + 1] - term_bounds[tip]
        _copy(words, word_bounds[tip], packed, at, word_count)
        _copy(terms, term_bounds[tip], packed, at + word_count, term_count)
        bounds[tip + 1] = at + word_count + term_count
    return packed, bounds


@kernel
def _unpack(packed: Ints, tips: int, fact_count: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    facts = np.empty((fact_count, tips), np.int64)
    word_bounds, term_bounds = np.zeros(tips + 1, np.int64), np.zeros(tips + 1, np.int64)
    words, terms = np.empty_like(packed), np.empty_like(packed)
    at = 0
    for tip in range(tips):
        for fact in range(fact_count):
            facts[fact, tip] = packed[at + fact]
        at += fact_count + 2
        word_count, term_count = packed[at - 2], packed[at - 1]
        _copy(packed, at, words, word_bounds[tip], word_count)
        _copy(packed, at + word_count, terms, term_bounds[tip], term_count)
        word_bounds[tip + 1] = word_bounds[tip] + word_count
        term_bounds[tip + 1] = term_bounds[tip] + term_count
        at += word_count + term_count
    return facts, word_bounds, words[: word_bounds[-1]], term_bounds, terms[: term_bounds[-1]]


@loop
def _copy(source: Ints, start: int, target: Ints, at: int, count: int) -> None:
    for step in range(count):
        target[np.uint64(at + step)] = source[np.uint64(start + step)]
