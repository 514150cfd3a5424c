"""What shouts taught of phrases' hours, or of their weeks: a few curves each, by place."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.estimation.published.scopes import address_of
from timely_tips.model.places.regions import country_of
from timely_tips.model.sorted_ids import ABSENT, among
from timely_tips.model.text.id_index import Index, fallback, find

_MOST_STEPS = np.iinfo(np.int8).max


class CurveRows(NamedTuple):
    """Columns, with a row for each curve. Of a phrase's rows, the last that holds a region wins."""

    ids: Ints
    masks: Ints  # with `values`, the regions where it holds (see `scopes`)
    values: Ints
    steps: NDArray[np.int8]  # [row, bucket]: the learned score, in units of `step`
    step: Floats
    say: Floats  # from 0 to 1: how much of the prior it replaces
    patterned: Bools  # the shouts show a pattern beyond chance
    from_shouts: Bools  # only a model of format 1 has other rows: its menu's
    origins: Ints  # the region that most of its shouts came from

    @classmethod
    def of(cls, ids: Ints, scores: Floats, **columns: object) -> "CurveRows":
        """Rows with these scores. By default they hold everywhere, and replace the prior."""
        step = np.maximum(abs(scores).max(axis=1, initial=0) / _MOST_STEPS, 1 / 100)
        step = step.astype(np.float32)

        def column(name: str, default: object, dtype: type) -> NDArray[np.generic]:
            return np.broadcast_to(np.asarray(columns.pop(name, default)), len(ids)).astype(dtype)

        return cls._make(
            (
                ids,
                column("masks", 0, np.int64),
                column("values", 0, np.int64),
                np.rint(scores / step[:, None]).astype(np.int8),
                step,
                column("say", 1, np.float32),
                column("patterned", True, np.bool_),
                column("from_shouts", True, np.bool_),
                column("origins", 0, np.int64),
            )
        )

    @classmethod
    def joined(cls, parts: Iterable["CurveRows"], buckets: int) -> "CurveRows":
        """In order of id. Where scopes overlap, later parts win."""
        empty = cls.of(np.empty(0, np.int64), np.empty((0, buckets)))
        rows = cls._make(map(np.concatenate, zip(empty, *parts, strict=True)))
        return rows.take(rows.ids.argsort(kind="stable"))

    def take(self, which: Ints | Bools) -> "CurveRows":
        return CurveRows._make(column[which] for column in self)


class Lessons(NamedTuple):
    """Columns by term. A term's whole score is `(1 - say) * prior + learned`."""

    learned: Floats  # by term, or by term and bucket
    say: Floats
    from_shouts: Bools


class LearnedCurves:
    """The curves of one kind. A term with none in its language takes those under `und`.

    `bounds` groups terms into tips, as in `Terms`. Without it each term stands alone.
    """

    def __init__(self, rows: CurveRows) -> None:
        """`rows` are in order of id."""
        self._buckets = rows.steps.shape[1]
        # A blank row at the end answers for `ABSENT`.
        blank = CurveRows.of(
            np.array([ABSENT]),
            np.zeros((1, self._buckets)),
            say=0,
            patterned=False,
            from_shouts=False,
        )
        self._padded = CurveRows._make(map(np.concatenate, zip(rows, blank, strict=True)))
        self.rows = CurveRows._make(column[:-1] for column in self._padded)
        lasts = np.flatnonzero(np.diff(rows.ids, append=ABSENT))
        self._index = Index.of(rows.ids[lasts], lasts)

    def updated(self, ids: Ints, newer: CurveRows) -> "LearnedCurves":
        """These curves with none for the sorted `ids`, and with the newer ones."""
        kept = self.rows.take(~among(ids, self.rows.ids))
        return LearnedCurves(CurveRows.joined([kept, newer], self._buckets))

    def at(self, ids: Ints, bucket: int, region: int, bounds: Ints | None = None) -> Lessons:
        """In one hour of the week, or one week of the year."""
        found, rows = self._find(ids, region), self._padded
        learned = rows.steps[found, bucket] * rows.step[found]
        return Lessons(learned, rows.say[found], rows.from_shouts[found])

    def whole(self, ids: Ints, region: int, bounds: Ints | None = None) -> Lessons:
        """In every hour or week."""
        found, rows = self._find(ids, region), self._padded
        learned = rows.steps[found] * rows.step[found, None]
        return Lessons(learned, rows.say[found], rows.from_shouts[found])

    def patterned(self, ids: Ints, region: int) -> Bools:
        """Whether each term's shouts show a pattern beyond chance."""
        return self._padded.patterned[self._find(ids, region)]

    def inherited_from(self, phrase: int, region: int) -> str | None:
        """The country whose shouts gave most of a curve, if that is not the region's own."""
        origin = country_of(int(self._padded.origins[self._find(np.array([phrase]), region)[0]]))
        return None if country_of(region) in (None, origin) else origin

    @cached_property
    def ids(self) -> Ints:
        """The phrases that have a curve anywhere, sorted."""
        return np.unique(self.rows.ids)

    def _find(self, ids: Ints, region: int) -> Ints:
        rows = self.rows
        return _find(ids, address_of(region), rows.ids, rows.masks, rows.values, *self._index)


@kernel
def _find(
    wanted: Ints,
    address: int,
    ids: Ints,
    masks: Ints,
    values: Ints,
    indexed: Ints,
    last_rows: Ints,
    bins: Ints,
    shift: int,
) -> Ints:
    index = Index(indexed, last_rows, bins, shift)
    found = np.full(len(wanted), ABSENT)
    for term, phrase in enumerate(wanted):
        last = find(index, phrase)
        if last == ABSENT:
            last = find(index, fallback(phrase))
        row = last
        while row >= 0 and ids[row] == ids[last]:
            if address & masks[row] == values[row]:
                found[term] = row
                break
            row -= 1
    return found
