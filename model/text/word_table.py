"""A number for each of some words' keys, in a form that kernels can read."""

from collections.abc import Mapping

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined

_KEY, _VALUE = range(2)


def word_table(values: Mapping[int, int], default: int) -> Ints:
    """An open-addressed table, so sparse that most look-ups are a single read."""
    size = 4 << len(values).bit_length()
    taken: dict[int, int] = {}
    for key in filter(None, values):  # the key 0 marks an empty slot
        slot = key % size
        while taken.setdefault(slot, key) != key:
            slot = (slot + 1) % size
    table = np.tile([0, default], (size, 1))
    table[list(taken), _KEY] = list(taken.values())
    table[list(taken), _VALUE] = [values[key] for key in taken.values()]
    return table


@inlined
def value_of(table: Ints, key: int) -> int:
    slot = key & len(table) - 1
    while (table[slot, _KEY] != key) & (table[slot, _KEY] != 0):
        slot = slot + 1 & len(table) - 1
    return int(table[slot, _VALUE])
