"""The phrases that a snapshot or a delta holds, as columns."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.published.records import pack_records
from timely_tips.model.sorted_ids import ABSENT, positions


class PhraseTable(NamedTuple):
    """Rows in no particular order."""

    ids: Ints
    mentions: Ints
    is_compound: Bools
    # In a delta, a row either replaces all that was said of its phrase, or adds to its counts.
    # One that replaces it with no mentions takes it out of the model.
    replaces: Bools
    record_sizes: Ints
    records: Bytes  # see `records`

    @classmethod
    def of(cls, rows: Tally, is_compound: Bools | bool, replaces: bool) -> "PhraseTable":
        records, sizes = pack_records(rows)
        flags = np.full(len(rows), is_compound), np.full(len(rows), replaces)
        return cls(rows.ids, rows.mentions(), *flags, sizes, records)

    @classmethod
    def removing(cls, ids: Ints) -> "PhraseTable":
        none, yes = np.zeros_like(ids), np.ones(len(ids), np.bool_)
        return cls(ids, none, ~yes, yes, none, np.empty(0, np.uint8))

    @classmethod
    def joined(cls, parts: Iterable["PhraseTable"]) -> "PhraseTable":
        empty = cls.removing(np.empty(0, np.int64))
        return cls._make(map(np.concatenate, zip(empty, *parts, strict=True)))


class RecordIndex:
    """Finds a phrase's record in a table. Scoring needs none, so it is built on first use."""

    def __init__(self, table: PhraseTable) -> None:
        self._table = table

    def find(self, phrase: int) -> tuple[bytes, bool]:
        """The record, empty if there is none, and whether it replaces older ones."""
        ids, rows, ends = self._sorted
        if (at := positions(ids, np.array([phrase]))[0]) == ABSENT:
            return b"", False
        table, row = self._table, rows[at]
        record = table.records[ends[row] - table.record_sizes[row] : ends[row]]
        return record.tobytes(), bool(table.replaces[row])

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints, Ints]:
        rows = self._table.ids.argsort(kind="stable")
        return self._table.ids[rows], rows, self._table.record_sizes.cumsum()
