"""A fixed map from 64-bit hashes to numbers, which kernels can read."""

from collections.abc import Mapping

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import inlined, loop

_KEY, _VALUE = range(2)
_FREE = 0  # so 0 cannot be a key
_CHEAP_SLOTS = 1 << 14  # chosen: these fit in the processor's cache


def word_table(values: Mapping[int, int], default: int) -> Ints:
    """A table in which every other key has the value `default`.

    >>> values_of(word_table({7: 1, 15: 2}, -1), np.array([15, 23])).tolist()
    [2, -1]
    """
    keys, numbers = (np.fromiter(column, np.int64) for column in (values, values.values()))
    return table_of(keys, numbers, default)


def table_of(keys: Ints, values: Ints, default: int) -> Ints:
    """The same from columns. It is open-addressed, and at most half full.

    A small one gets more room, so that most keys that it lacks are ruled out at the first look.
    """
    least = 2 << len(keys).bit_length()
    table = np.tile([_FREE, default], (max(least, min(4 * least, _CHEAP_SLOTS)), 1))
    _insert(table, keys[keys != _FREE], values[keys != _FREE])
    return table


def values_of(table: Ints, keys: Ints) -> Ints:
    values = np.empty(len(keys), np.int64)
    _look_up(table, keys, values)
    return values


@inlined
def value_of(table: Ints, key: int) -> int:
    return int(table[_slot_of(table, key), _VALUE])


@inlined
def _slot_of(table: Ints, key: int) -> np.uint64:
    slot = np.uint64(key & len(table) - 1)
    while (table[slot, _KEY] != key) & (table[slot, _KEY] != _FREE):
        slot = np.uint64(np.int64(slot) + 1 & len(table) - 1)
    return slot


@loop
def _insert(table: Ints, keys: Ints, values: Ints) -> None:
    for at, key in enumerate(keys):
        slot = _slot_of(table, key)
        table[slot, _KEY], table[slot, _VALUE] = key, values[at]


@loop
def _look_up(table: Ints, keys: Ints, values: Ints) -> None:
    for at, key in enumerate(keys):
        values[at] = value_of(table, key)
