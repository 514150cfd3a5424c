"""What shouts taught of phrases' hours, or of their weeks: a few curves each, by place."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.estimation.published.scopes import address_of
from timely_tips.model.places.regions import country_of
from timely_tips.model.sorted_ids import ABSENT, among
from timely_tips.model.text.id_index import Index, fallback
from timely_tips.model.text.phrases import LANGUAGE_MASK

_MOST_STEPS = np.iinfo(np.int8).max
_ALWAYS = 1e6  # a firmness at which every score counts in full
# What a look-up needs of a row, side by side, since its time goes in waiting for memory.
_TRAITS = ("step", "say", "refuted", "firmness", "from_shouts", "spread", "overlap")
_ROW = np.dtype(
    [("ids", np.int64), ("masks", np.int32), ("values", np.int32)]
    + [(name, np.float32) for name in _TRAITS],
    align=True,
)
# The rows of a table of `Lessons` for one bucket.
SAY, REFUTED, FROM_SHOUTS, LEARNED, FIRM = LESSON_ROWS = range(5)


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
        self.ids = rows.ids[np.diff(rows.ids, append=ABSENT) != 0]  # with a curve anywhere; sorted
        _, _, self._bins, self._shift = Index.of(rows.ids, rows.ids)
        # Of curves that were `updated`, the phrases in which they differ. None if any may.
        self.changed: Ints | None = None
        self._records = np.zeros(len(rows.ids), _ROW)
        for name in _ROW.names or ():
            self._records[name] = getattr(rows, name)

    def updated(self, ids: Ints, newer: CurveRows, unheard_says: Floats) -> "LearnedCurves":
        """These curves with none for the sorted `ids`, and with the newer ones."""
        kept = self.rows.take(~among(ids, self.rows.ids))
        rows = CurveRows.joined([kept, newer], self.rows.steps.shape[1])
        curves = LearnedCurves(rows, unheard_says)
        if np.array_equal(curves._unheard_says, self._unheard_says):
            curves.changed = np.append(ids, newer.ids)
        return curves

    def at(self, ids: Ints, bucket: int, region: int, bounds: Ints | None = None) -> Floats:
        """The `Lessons` of one hour or week, as a table of `LESSON_ROWS` that kernels can read."""
        return self._look_up(ids, region, bounds, bucket, 1)[1]

    def whole(self, ids: Ints, region: int, bounds: Ints | None = None) -> Lessons:
        """In every hour or week."""
        _, table = self._look_up(ids, region, bounds, 0, self.rows.steps.shape[1])
        learned, firm = np.split(table[LEARNED:], 2)
        return Lessons(learned.T, table[SAY], firm.T, table[REFUTED], table[FROM_SHOUTS] > 0)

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
        table = np.zeros((LEARNED + 2 * buckets, len(ids)), np.float32)
        bounds = np.arange(len(ids) + 1) if bounds is None else bounds
        _find(ids, address_of(region), self._records, self._bins, self._shift, found)
        _teach(ids, found, bounds, self.rows.steps, self._records, self._unheard_says, first, table)
        return found, table


@loop
def _find(
    wanted: Ints, address: int, rows: NDArray[Any], bins: Ints, shift: int, found: Ints
) -> None:
    """`bins` and `shift` are those of an `Index` of the rows."""
    # A loop of its own, so that the waits for memory overlap.
    for term, own in enumerate(wanted):
        found[term] = bins[own >> shift]
    for term, own in enumerate(wanted):
        # The two ids differ only in their language, so they share a bin.
        other, own_row, other_row, has_own = fallback(own), ABSENT, ABSENT, False
        for at in range(found[term], bins[(own >> shift) + 1]):
            row = rows[at]
            holds = address & row.masks == row.values
            has_own |= row.ids == own
            own_row = at if holds & (row.ids == own) else own_row
            other_row = at if holds & (row.ids == other) else other_row
        found[term] = own_row if has_own else other_row


@loop
def _teach(
    ids: Ints,
    found: Ints,
    bounds: Ints,
    steps: NDArray[np.int8],
    rows: NDArray[Any],
    unheard_says: Floats,
    first: int,
    table: Floats,
) -> None:
    buckets = (len(table) - LEARNED) // 2
    # The steps are fetched in a loop of their own, so that the waits for memory overlap.
    for bucket in range(buckets if len(rows) else 0):
        for term, at in enumerate(found):
            table[LEARNED + bucket, term] = steps[at, first + bucket] * (at != ABSENT)
    for tip in range(len(bounds) - 1):
        # A tip's terms repeat one another, so `n` of equal weight count as less than `n`.
        total = squares = 0.0
        for at in found[bounds[tip] : bounds[tip + 1]]:
            spread = rows[at].spread if at != ABSENT else 0.0
            total, squares = total + spread, squares + spread**2
        others = max(total**2 / (squares + 1e-9) - 1, 0.0)
        for term in range(bounds[tip], bounds[tip + 1]):
            if found[term] == ABSENT:
                table[SAY, term] = unheard_says[ids[term] & LANGUAGE_MASK]
                continue
            row = rows[found[term]]
            damping = 1 / (1 + row.overlap * others)
            # A prior that the stream has scaled is damped too.
            table[SAY, term] = 1 - (1 - row.say) * damping if row.say > 0 else 0.0
            table[REFUTED, term], table[FROM_SHOUTS, term] = row.refuted, row.from_shouts
            for bucket in range(buckets):
                learned = table[LEARNED + bucket, term] * row.step * damping
                firmness = min(max(abs(learned) * row.firmness - 1, 0.0), 1.0)
                table[LEARNED + bucket, term] = learned
                table[LEARNED + buckets + bucket, term] = learned * firmness
