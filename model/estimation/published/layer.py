"""A table of phrases with the indexes that scoring and look-ups need."""

from functools import cached_property

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.published.table import (
    HAS_CURVE,
    HAS_SEASON,
    STEPS_PER_NAT,
    PhraseTable,
)
from timely_tips.model.sorted_ids import ABSENT, among, positions
from timely_tips.model.text.id_index import Index

CURVE_SHIFT = 8  # an indexed value is a phrase's curve number, and below it its flags


class ModelLayer:
    """`overrides` says that its phrases hide an older tier's, even those with no score."""

    def __init__(self, table: PhraseTable, seasons: SeasonRows, overrides: bool) -> None:
        self.table, self.seasons = table, seasons
        self._curve_numbers = table.flagged(HAS_CURVE).cumsum() - 1
        indexed = table.flagged(HAS_CURVE | HAS_SEASON) | overrides
        values = self._curve_numbers.clip(0) << CURVE_SHIFT | table.flags
        self.arrays = (*Index.of(table.ids[indexed], values[indexed]), table.curves)

    def updated(self, table: PhraseTable, seasons: SeasonRows) -> "ModelLayer":
        """This tier with newer rows in place of its own."""
        kept = self.table.keeping(~among(np.sort(table.ids), self.table.ids))
        merged = PhraseTable.concatenate([kept, table])
        return ModelLayer(merged, self.seasons.replaced(table.ids, seasons), overrides=True)

    def rows(self, ids: Ints) -> Ints:
        """The row of each phrase, or `ABSENT`."""
        sorted_ids, rows = self._by_id
        return rows[positions(sorted_ids, ids)]

    def record(self, row: int) -> bytes:
        end = self._record_ends[row]
        return self.table.records[end - self.table.record_sizes[row] : end].tobytes()

    def curves(self, rows: Ints) -> Floats:
        """The timeliness of each row at every hour."""
        curves = np.zeros((len(rows), HOURS), np.float32)
        scored = self.table.flags[rows] & HAS_CURVE != 0
        curves[scored] = self.table.curves[self._curve_numbers[rows[scored]]]
        return curves / STEPS_PER_NAT

    @cached_property
    def _record_ends(self) -> Ints:
        return self.table.record_sizes.cumsum()

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        order = self.table.ids.argsort(kind="stable")
        return self.table.ids[order], np.append(order, ABSENT)
