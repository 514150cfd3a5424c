"""Merge a snapshot and its deltas into one snapshot of the same model, without reading counts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.records import summed_records
from timely_tips.model.estimation.published.stored import Baselines, ModelPiece
from timely_tips.model.estimation.published.table import PhraseTable
from timely_tips.model.sorted_ids import among, distinct


class _Rows(NamedTuple):
    """Rows of several tables, whose records lie in one array."""

    ids: Ints
    mentions: Ints
    is_compound: Bools
    starts: Ints
    ends: Ints


def merged(newest_first: Iterable[ModelPiece]) -> ModelPiece:
    """For each phrase, keep the last row that replaced it, and add the counts of later rows.

    The snapshot comes last. Pieces are large, so only what still holds is kept of each.
    """
    records, replaced = bytearray(), np.empty(0, np.int64)
    rows, hours, weeks, baselines = list[_Rows](), [], [], list[Baselines]()
    for piece in newest_first:
        table = piece.table
        ends = len(records) + table.record_sizes.cumsum()
        records += table.records.data
        holds = (table.mentions > 0) & ~among(replaced, table.ids)
        columns = table.ids, table.mentions, table.is_compound, ends - table.record_sizes, ends
        rows.append(_Rows._make(column[holds] for column in columns))
        hours.append(piece.hours.take(~among(replaced, piece.hours.ids)))
        weeks.append(piece.weeks.take(~among(replaced, piece.weeks.ids)))
        baselines.append(piece.baselines)
        replaced, menus = distinct([replaced, table.ids[table.replaces]]), piece.menus
    del piece, table, columns  # which hold all of the snapshot
    return ModelPiece(
        _summed(rows[::-1], np.frombuffer(records, np.uint8)),
        CurveRows.joined(hours[::-1], HOURS),
        CurveRows.joined(weeks[::-1], WEEKS),
        baselines[0],
        menus,
    )


def _summed(oldest_first: list[_Rows], records: Bytes) -> PhraseTable:
    """One row for each phrase. Its oldest row is the one that replaced all before it."""
    order = np.concatenate([part.ids for part in oldest_first]).argsort(kind="stable")
    rows = _Rows._make(np.concatenate(column)[order] for column in zip(*oldest_first, strict=True))
    firsts = np.flatnonzero(np.diff(rows.ids, prepend=-1))
    sums, sizes = summed_records(records, rows.starts, rows.ends, np.append(firsts, len(order)))
    mentions, replaces = np.add.reduceat(rows.mentions, firsts), np.ones(len(firsts), np.bool_)
    return PhraseTable(rows.ids[firsts], mentions, rows.is_compound[firsts], replaces, sizes, sums)
