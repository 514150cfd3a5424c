"""Searches and unions of sorted ids."""

from collections.abc import Sequence

import numpy as np

from timely_tips.model.arrays import Bools, Ints

ABSENT = -1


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


def values_at(sorted_ids: Ints, values: Ints, wanted: Ints) -> Ints:
    """The value of each wanted id, or 0."""
    at = positions(sorted_ids, wanted)
    found = np.zeros(wanted.shape, np.int64)
    found[at != ABSENT] = values[at[at != ABSENT]]
    return found
