"""Merge a snapshot and its deltas into one snapshot of the same model, without reading counts."""

from collections.abc import Iterable

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.records import summed_records
from timely_tips.model.estimation.published.stored import ModelPiece
from timely_tips.model.estimation.published.table import PhraseTable
from timely_tips.model.sorted_ids import values_at


def merged(snapshot_and_deltas: Iterable[ModelPiece]) -> ModelPiece:
    """For each phrase, keep the last row that replaced it, and add the counts of later rows."""
    records, pieces = bytearray(), []
    for piece in snapshot_and_deltas:  # the records are large, so each piece's are held only once
        records += piece.table.records.data
        pieces.append(piece._replace(table=piece.table._replace(records=np.empty(0, np.uint8))))
    table = PhraseTable.joined(piece.table for piece in pieces)
    table = table._replace(records=np.frombuffer(records, np.uint8))
    numbers = np.arange(len(pieces)).repeat([len(piece.table.ids) for piece in pieces])
    order = table.ids.argsort(kind="stable")
    firsts = _firsts(table.ids[order])
    ids = table.ids[order[firsts]]
    replaced_in = np.maximum.reduceat((numbers * table.replaces)[order], firsts)

    def curves(of_pieces: list[CurveRows]) -> CurveRows:
        current = (
            rows.take(values_at(ids, replaced_in, rows.ids) <= number)
            for number, rows in enumerate(of_pieces)
        )
        return CurveRows.joined(current, of_pieces[0].steps.shape[1])

    is_current = numbers[order] >= replaced_in.repeat(np.diff(firsts, append=len(order)))
    return ModelPiece(
        _summed(table, order[is_current & (table.mentions[order] > 0)]),
        curves([piece.hours for piece in pieces]),
        curves([piece.weeks for piece in pieces]),
        pieces[-1].baselines,
        pieces[0].menus,
    )


def _summed(table: PhraseTable, rows: Ints) -> PhraseTable:
    """One row for each phrase. `rows` are in order of id, and each phrase's replacing row first."""
    firsts, ends = _firsts(table.ids[rows]), table.record_sizes.cumsum()[rows]
    bounds = np.append(firsts, len(rows))
    records, sizes = summed_records(table.records, ends - table.record_sizes[rows], ends, bounds)
    ids, mentions = Mentioned.total([Mentioned(table.ids[rows], table.mentions[rows])])
    replaces = np.ones(len(ids), np.bool_)
    return PhraseTable(ids, mentions, table.is_compound[rows[firsts]], replaces, sizes, records)


def _firsts(sorted_ids: Ints) -> Ints:
    return np.flatnonzero(np.diff(sorted_ids, prepend=-1))
