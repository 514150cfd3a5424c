"""Find phrase ids quickly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.compiling import inlined
from timely_tips.model.language.codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import LANGUAGE_MASK

ABSENT = -1


class Index(NamedTuple):
    """Ids are hashes, so their top bits deal them evenly into bins of about one each."""

    ids: Ints  # sorted
    values: Ints
    bins: Ints  # bin `b` is `ids[bins[b]:bins[b + 1]]`
    shift: int

    @classmethod
    def of(cls, ids: Ints, values: Ints) -> "Index":
        order = ids.argsort(kind="stable")
        shift = 62 - len(ids).bit_length()
        sizes = np.bincount(ids >> shift, minlength=1 << 63 - shift)
        return cls(ids[order], values[order], np.append(0, sizes.cumsum()), shift)


@inlined
def find(index: Index, phrase: int) -> int:
    """A phrase's value, or `ABSENT`."""
    found = ABSENT
    for at in range(index.bins[phrase >> index.shift], index.bins[(phrase >> index.shift) + 1]):
        if index.ids[at] == phrase:
            found = index.values[at]
    return found


@inlined
def fallback(phrase: int) -> int:
    """The id to try next: short shouts often count under `und`, and the lexicon is English."""
    language = phrase & LANGUAGE_MASK
    return phrase - language + (ENGLISH if language == UNKNOWN else UNKNOWN)


def positions(sorted_ids: Ints, wanted: Ints) -> Ints:
    """Where each wanted id stands among the sorted ones, or `ABSENT`."""
    if not len(sorted_ids):
        return np.full(wanted.shape, ABSENT)
    at = sorted_ids.searchsorted(wanted).clip(max=len(sorted_ids) - 1)
    return np.where(sorted_ids[at] == wanted, at, ABSENT)


def distinct(id_lists: Sequence[Ints]) -> Ints:
    """Like `np.unique` of them all, which is many times slower."""
    ids = np.sort(np.concatenate([np.empty(0, np.int64), *id_lists]), kind="stable")  # merges runs
    return ids.compress(np.diff(ids, prepend=-1))


def among(sorted_ids: Ints, wanted: Ints) -> Bools:
    """Like `np.isin`, in time that hardly grows with the sorted ids."""
    return np.asarray(positions(sorted_ids, wanted) != ABSENT)
