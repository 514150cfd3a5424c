"""Find phrase ids quickly."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import LANGUAGE_MASK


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
