"""All that a model has learned from shouts: the one reader of snapshots and deltas."""

from dataclasses import dataclass

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.curves import CurveRows, LearnedCurves
from timely_tips.model.estimation.published.records import RawCounts, raw_counts_in, spelling_in
from timely_tips.model.estimation.published.table import PhraseTable, RecordIndex
from timely_tips.model.sorted_ids import among, distinct, values_at
from timely_tips.model.text.phrases import LANGUAGE_MASK


@dataclass(frozen=True, eq=False)
class LearnedModel:
    """It never changes. It holds no priors: look-ups add them, as far as `say` leaves room."""

    hours: LearnedCurves
    weeks: LearnedCurves
    compounds: Ints  # sorted; the same array until a delta changes them
    menus: tuple[MenuEntry, ...]  # the user's own entries
    _mentioned: Mentioned
    _records: tuple[RecordIndex, ...]  # of the snapshot, and then of each delta
    _baselines: stored.Baselines

    @classmethod
    def empty(cls, menus: tuple[MenuEntry, ...] = ()) -> "LearnedModel":
        """Before any shout."""
        curves = CurveRows.joined([], HOURS), CurveRows.joined([], WEEKS)
        baselines = stored.Baselines(np.empty(0, np.int64), np.empty((0, HOURS)), np.empty(0))
        return cls._of(stored.ModelPiece(PhraseTable.joined([]), *curves, baselines, menus))

    @classmethod
    def from_snapshot(cls, snapshot: bytes) -> "LearnedModel":
        return cls._of(stored.decode(stored.SNAPSHOT, snapshot))

    @classmethod
    def _of(cls, contents: stored.ModelPiece) -> "LearnedModel":
        table, says = contents.table, _unheard_says(contents.baselines)
        return cls(
            LearnedCurves(contents.hours, says),
            LearnedCurves(contents.weeks, np.zeros_like(says)),
            np.sort(table.ids[table.is_compound]),
            contents.menus,
            Mentioned.total([Mentioned(table.ids, table.mentions)]).at_least(1),
            (RecordIndex(table),),
            contents.baselines,
        )

    def with_delta(self, delta: bytes) -> "LearnedModel":
        contents = stored.decode(stored.DELTA, delta)
        table, (ids, mentions) = contents.table, self._mentioned
        replaced = np.sort(table.ids[table.replaces])
        kept = Mentioned(ids, np.where(among(replaced, ids), 0, mentions))
        others = self.compounds[~among(replaced, self.compounds)]
        compounds = distinct([others, table.ids[table.is_compound]])
        says = _unheard_says(contents.baselines)
        return LearnedModel(
            self.hours.updated(replaced, contents.hours, says),
            self.weeks.updated(replaced, contents.weeks, np.zeros_like(says)),
            self.compounds if np.array_equal(compounds, self.compounds) else compounds,
            self.menus,
            Mentioned.total([kept, Mentioned(table.ids, table.mentions)]).at_least(1),
            (*self._records, RecordIndex(table)),
            contents.baselines,
        )

    def __len__(self) -> int:
        """The number of phrases."""
        return len(self._mentioned.ids)

    def baseline(self, language: int) -> Floats:
        """A language's share of shouts in each hour."""
        return self._baselines.of(language)

    def mentions(self, ids: Ints) -> Ints:
        """How many shouts hold each phrase; 0 for one that must not be listed or shown."""
        return values_at(*self._mentioned, ids)

    def spelling(self, phrase: int) -> str:
        """Readable; empty for a phrase that the model does not hold."""
        records = self._records_of(phrase)
        return spelling_in(records[-1]) if records else ""

    def raw_counts(self, phrase: int) -> RawCounts:
        """Zeros for a phrase that the model does not hold."""
        return raw_counts_in(self._records_of(phrase))

    def _records_of(self, phrase: int) -> list[bytes]:
        """Newest first, back to the one that replaced all before it."""
        records = []
        for index in reversed(self._records):
            record, replaces = index.find(phrase)
            records += [record] if record else []
            if replaces:
                break
        return records


def _unheard_says(baselines: stored.Baselines) -> Floats:
    """By the number of a language."""
    says = np.zeros(LANGUAGE_MASK + 1, np.float32)
    says[baselines.languages] = baselines.unheard_says
    return says
