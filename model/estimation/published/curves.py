"""What shouts taught of phrases' hours, or of their weeks: a few curves each, by place."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.estimation.published.scopes import address_of
from timely_tips.model.places.regions import country_of
from timely_tips.model.sorted_ids import ABSENT, among
from timely_tips.model.text.id_index import Index, fallback, find
from timely_tips.model.text.phrases import languages_of

_MOST_STEPS = np.iinfo(np.int8).max
_ALWAYS = 1e6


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

    def take(self, which: Ints | Bools | slice) -> "CurveRows":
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
        self._unheard_says = unheard_says
        self._buckets = rows.steps.shape[1]
        # A blank row at the end answers for `ABSENT`.
        blank = CurveRows.of(
            np.array([ABSENT]),
            np.zeros((1, self._buckets)),
            say=0,
            refuted=0,
            patterned=False,
            from_shouts=False,
        )
        self._padded = CurveRows._make(map(np.concatenate, zip(rows, blank, strict=True)))
        self.rows: CurveRows = self._padded.take(slice(-1))
        lasts = np.flatnonzero(np.diff(rows.ids, append=ABSENT))
        self._index = Index.of(rows.ids[lasts], lasts)

    def updated(self, ids: Ints, newer: CurveRows) -> "LearnedCurves":
        """These curves with none for the sorted `ids`, and with the newer ones."""
        kept = self.rows.take(~among(ids, self.rows.ids))
        return LearnedCurves(CurveRows.joined([kept, newer], self._buckets), self._unheard_says)

    def at(self, ids: Ints, bucket: int, region: int, bounds: Ints | None = None) -> Lessons:
        """In one hour of the week, or one week of the year."""
        found = self._find(ids, region)
        return self._lessons(ids, found, self._padded.steps[found, bucket], bounds)

    def whole(self, ids: Ints, region: int, bounds: Ints | None = None) -> Lessons:
        """In every hour or week."""
        found = self._find(ids, region)
        lessons = self._lessons(ids, found, self._padded.steps[found].T, bounds)
        return lessons._replace(learned=lessons.learned.T, firm=lessons.firm.T)

    def patterned(self, ids: Ints, region: int) -> Bools:
        """Whether each term's shouts show a pattern beyond chance."""
        return self._padded.patterned[self._find(ids, region)]

    def inherited_from(self, phrase: int, region: int) -> str | None:
        """The country whose shouts gave most of a curve, if that is not the region's own."""
        origin = country_of(int(self._padded.origins[self._find(np.array([phrase]), region)[0]]))
        return None if country_of(region) in (None, origin) else origin

    @property
    def ids(self) -> Ints:
        """The phrases that have a curve anywhere, sorted."""
        return self._index.ids

    def _lessons(
        self, ids: Ints, found: Ints, steps: NDArray[np.int8], bounds: Ints | None
    ) -> Lessons:
        rows = self._padded
        damping = 1.0 if bounds is None else self._damping(found, bounds)
        say = np.where(found == ABSENT, self._unheard_says[languages_of(ids)], rows.say[found])
        say += (
            (say > 0) * (1 - say) * (1 - damping)
        )  # a prior that the stream has scaled is damped too
        learned = steps * (rows.step[found] * damping)
        firm = learned * (abs(learned) * rows.firmness[found] - 1).clip(0, 1)
        return Lessons(learned, say, firm, rows.refuted[found], rows.from_shouts[found])

    def _damping(self, found: Ints, bounds: Ints) -> Floats:
        """A tip's terms repeat one another, so `n` of equal weight count as less than `n`."""
        tips = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        spread = self._padded.spread[found]
        alike = np.bincount(tips, spread) ** 2 / (np.bincount(tips, spread**2) + 1e-9)
        return np.asarray(1 / (1 + self._padded.overlap[found] * (alike - 1).clip(0)[tips]))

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
