"""What shouts taught of phrases' hours, or of their weeks: a few curves each, by place."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.estimation.published.scopes import address_of
from timely_tips.model.places.regions import country_of
from timely_tips.model.sorted_ids import ABSENT, among
from timely_tips.model.text.id_index import Index, fallback, find
from timely_tips.model.text.phrases import LANGUAGE_MASK

_MOST_STEPS = np.iinfo(np.int8).max
_ALWAYS = 1e6  # a firmness at which every score counts in full
_ID, _MASK, _VALUE = range(3)
_TRAITS = ("step", "say", "refuted", "firmness", "from_shouts", "spread", "overlap")
_STEP, _SAY, _REFUTED, _FIRMNESS, _FROM_SHOUTS, _SPREAD, _OVERLAP = range(len(_TRAITS))


class CurveRows(NamedTuple):
    """Columns, with a row for each curve. Of a phrase's rows, the last that holds a region wins."""

    ids: Ints
    masks: Ints  # with `values`, the regions where it holds (see `scopes`)
    values: Ints
    steps: NDArray[np.int8]  # [row, bucket]: the learned score, in units of `step`
    step: Floats
    say: Floats  # from 0 to 1: how much of the prior it replaces in a score
    refuted: Floats  # and in a verdict
    firmness: Floats  # a score counts in verdicts from the inverse of this, and fully from twice it
    patterned: Bools  # the shouts show a pattern beyond chance
    from_shouts: Bools  # only a model of format 1 has other rows: its menu's
    origins: Ints  # the region that most of its shouts came from
    spread: Floats  # the standard deviation of its scores, which weighs it among a tip's terms
    overlap: Floats  # from 0 to 1: how far the terms of a tip say the same thing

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
                column("refuted", 1, np.float32),
                column("firmness", _ALWAYS, np.float32),
                column("patterned", True, np.bool_),
                column("from_shouts", True, np.bool_),
                column("origins", 0, np.int64),
                column("spread", 0, np.float32),
                column("overlap", 0, np.float32),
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
    """Columns by term.

    A term's score is `(1 - say) * prior + learned`: how much likelier the stream is to say it.
    Verdicts rest only on what is beyond doubt, which is `(1 - refuted) * prior + firm`.
    """

    learned: Floats  # by term, or by term and bucket
    say: Floats
    firm: Floats  # `learned`, where it is strong and beyond chance
    refuted: Floats
    from_shouts: Bools


class LearnedCurves:
    """The curves of one kind. A term with none in its language takes those under `und`.

    `bounds` groups terms into tips, as in `Terms`. Without it each term stands alone.
    """

    def __init__(self, rows: CurveRows, unheard_says: Floats) -> None:
        """`rows` are in order of id. A term with no curve has the say of its language."""
        self.rows, self._unheard_says = rows, np.asarray(unheard_says, np.float32)
        lasts = np.flatnonzero(np.diff(rows.ids, append=ABSENT))
        self._index = Index.of(rows.ids[lasts], lasts)
        # Each array that a kernel is given costs time, so columns go in two tables.
        self._scopes = np.column_stack((rows.ids, rows.masks, rows.values))
        self._traits = np.column_stack([getattr(rows, name) for name in _TRAITS]).astype(np.float32)

    @property
    def ids(self) -> Ints:
        """The phrases that have a curve anywhere, sorted."""
        return self._index.ids

    def updated(self, ids: Ints, newer: CurveRows) -> "LearnedCurves":
        """These curves with none for the sorted `ids`, and with the newer ones."""
        kept = self.rows.take(~among(ids, self.rows.ids))
        rows = CurveRows.joined([kept, newer], self.rows.steps.shape[1])
        return LearnedCurves(rows, self._unheard_says)

    def at(self, ids: Ints, bucket: int, region: int, bounds: Ints | None = None) -> Lessons:
        """In one hour of the week, or one week of the year."""
        _, table = self._look_up(ids, region, bounds, bucket, 1)
        return Lessons(table[3], table[0], table[4], table[1], table[2] > 0)

    def whole(self, ids: Ints, region: int, bounds: Ints | None = None) -> Lessons:
        """In every hour or week."""
        _, table = self._look_up(ids, region, bounds, 0, self.rows.steps.shape[1])
        learned, firm = np.split(table[3:], 2)
        return Lessons(learned.T, table[0], firm.T, table[1], table[2] > 0)

    def patterned(self, ids: Ints, region: int) -> Bools:
        """Whether each term's shouts show a pattern beyond chance."""
        found, _ = self._look_up(ids, region, None, 0, 0)
        return np.asarray(np.append(self.rows.patterned, False)[found])

    def inherited_from(self, phrase: int, region: int) -> str | None:
        """The country whose shouts gave most of a curve, if that is not the region's own."""
        (row,), _ = self._look_up(np.array([phrase]), region, None, 0, 0)
        origin = None if row == ABSENT else country_of(self.rows.origins.item(row))
        return None if country_of(region) in (None, origin) else origin

    def _look_up(
        self, ids: Ints, region: int, bounds: Ints | None, first: int, buckets: int
    ) -> tuple[Ints, Floats]:
        """Each term's row, and a table of say, refuted, from_shouts, all learned and all firm."""
        found = np.empty(len(ids), np.int64)
        table = np.zeros((3 + 2 * buckets, len(ids)), np.float32)
        bounds = np.arange(len(ids) + 1) if bounds is None else bounds
        _find(ids, address_of(region), self._scopes, *self._index, found)
        _teach(ids, found, bounds, self.rows.steps, self._traits, self._unheard_says, first, table)
        return found, table


@loop
def _find(
    wanted: Ints,
    address: int,
    scopes: Ints,
    indexed: Ints,
    last_rows: Ints,
    bins: Ints,
    shift: int,
    found: Ints,
) -> None:
    index = Index(indexed, last_rows, bins, shift)
    for term, phrase in enumerate(wanted):
        last = find(index, phrase)
        if last == ABSENT:
            last = find(index, fallback(phrase))
        row, found[term] = last, ABSENT
        while row >= 0 and scopes[row, _ID] == scopes[last, _ID]:
            if address & scopes[row, _MASK] == scopes[row, _VALUE]:
                found[term] = row
                break
            row -= 1


@loop
def _teach(
    ids: Ints,
    found: Ints,
    bounds: Ints,
    steps: NDArray[np.int8],
    traits: Floats,
    unheard_says: Floats,
    first: int,
    table: Floats,
) -> None:
    buckets = (len(table) - 3) // 2
    for tip in range(len(bounds) - 1):
        # A tip's terms repeat one another, so `n` of equal weight count as less than `n`.
        total = squares = 0.0
        for row in found[bounds[tip] : bounds[tip + 1]]:
            spread = traits[row, _SPREAD] if row != ABSENT else 0.0
            total, squares = total + spread, squares + spread**2
        others = max(total**2 / (squares + 1e-9) - 1, 0.0)
        for term in range(bounds[tip], bounds[tip + 1]):
            row = found[term]
            if row == ABSENT:
                table[0, term] = unheard_says[ids[term] & LANGUAGE_MASK]
                continue
            damping, say = 1 / (1 + traits[row, _OVERLAP] * others), traits[row, _SAY]
            # A prior that the stream has scaled is damped too.
            table[0, term] = 1 - (1 - say) * damping if say > 0 else 0.0
            table[1, term], table[2, term] = traits[row, _REFUTED], traits[row, _FROM_SHOUTS]
            for bucket in range(buckets):
                learned = steps[row, first + bucket] * traits[row, _STEP] * damping
                firmness = min(max(abs(learned) * traits[row, _FIRMNESS] - 1, 0.0), 1.0)
                table[3 + bucket, term] = learned
                table[3 + buckets + bucket, term] = learned * firmness
