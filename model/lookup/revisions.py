"""Which delta last changed each phrase's curves, so that scores outlive the other deltas."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import loop
from timely_tips.model.text.id_index import Index, find
from timely_tips.model.text.phrases import LANGUAGE_MASK

_MOST_CHANGES = 1 << 16  # chosen: they are indexed again for each delta, in about 2 ms
_NO_CHANGES = Index.of(np.empty(0, np.int64), np.empty(0, np.int64))


class Revisions(NamedTuple):
    """If two models give some phrases the same `latest`, they have the same curves for them.

    >>> tea, pie = np.array([1 << 40]), np.array([2 << 40])
    >>> before = Revisions.first()
    >>> after = before.changing(tea)
    >>> after.latest(tea) is before.latest(tea), after.latest(pie) is before.latest(pie)
    (False, True)
    """

    # One for the start and one for each delta. Numbers would not tell two models' deltas apart.
    marks: tuple[object, ...]
    # Positions in `marks`, by id. Languages are left out, since a term may take another's curves.
    changes: Index

    @classmethod
    def first(cls) -> "Revisions":
        """It has nothing in common with any other."""
        return cls((object(),), _NO_CHANGES)

    def changing(self, ids: Ints) -> "Revisions":
        if not len(ids):
            return self
        if len(self.changes.ids) + len(ids) > _MOST_CHANGES:
            return Revisions.first()
        numbers = np.append(self.changes.values, np.full(len(ids), len(self.marks)))
        changes = Index.of(np.append(self.changes.ids, ids & ~LANGUAGE_MASK), numbers)
        return Revisions((*self.marks, object()), changes)

    def latest(self, ids: Ints) -> object:
        """The mark of the last delta that changed any of these phrases."""
        return self.marks[_latest(ids, *self.changes)]


@loop
def _latest(wanted: Ints, ids: Ints, numbers: Ints, bins: Ints, shift: int) -> int:
    """Of an id's several numbers, `find` gives the one that was added last."""
    changes, latest = Index(ids, numbers, bins, shift), 0
    for phrase in wanted:
        latest = max(latest, find(changes, phrase & ~LANGUAGE_MASK))
    return latest
