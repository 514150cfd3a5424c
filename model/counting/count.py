"""Count a batch of shouts: each once for its baseline, and once for each phrase it holds."""

import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import kernel, loop
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.mentions import SIZE_BITS, SIZE_MASK, mentions_in
from timely_tips.model.counting.numbering import ID, SPAN, Numbered, number_phrases
from timely_tips.model.counting.rows import HEADER, copy, head_size, row_size, sizes_of
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.slots import NO_SLOT, SLOT_SHIFT
from timely_tips.model.counting.tally import Tally

_MOST_BYTES = 5_000_000  # of text at a time, which bounds memory however long the shouts are


def count(shouts: Shouts, sketch: AdmissionSketch | None) -> Tally:
    """Baselines and words are exact. So are longer phrases, if there is no `sketch` to pass."""
    if len(shouts.texts) > 1 and len(shouts.texts.utf8) > _MOST_BYTES:
        half = len(shouts.texts) // 2
        first = count(shouts.part(slice(half)), sketch)
        return first + count(shouts.part(slice(half, None)), sketch)

    ids, spans, text = mentions_in(shouts.texts, shouts.languages)
    if sketch:
        sketch.thin_out(ids)
    numbered = number_phrases(ids, spans, len(shouts.texts))
    rows = numbered.phrases[:, ID].argsort()

    data, row_starts, cursors = _lay_out(numbered, rows, text)
    for slots in (shouts.hour_slots, shouts.week_slots):
        _fill(data, cursors, numbered, slots, slots.argsort())
    data.resize(_close_up(data, row_starts, cursors[rows]), refcheck=False)
    return Tally(data)


def _lay_out(numbered: Numbered, rows: Ints, text: Bytes) -> tuple[Ints, Ints, Ints]:
    """Start each row, with room for two cells a shout and a blank cell before them."""
    spellings = (numbered.phrases[:, SPAN] & SIZE_MASK) + 7 >> 3
    room = (HEADER + spellings + 1 + 2 * numbered.shouts)[rows]
    row_starts = room.cumsum() - room
    data = np.empty(room.sum(), np.int64)
    cursors = _write_heads(data, data.view(np.uint8), row_starts, numbered.phrases, rows, text)
    return data, row_starts, cursors


@kernel
def _write_heads(
    data: Ints, data_bytes: Bytes, row_starts: Ints, phrases: Ints, rows: Ints, text: Bytes
) -> Ints:
    """Return each phrase's cursor: the position of its last cell."""
    cursors = np.empty(len(phrases), np.int64)
    for row, number in enumerate(rows):
        at, span = row_starts[row], phrases[number, SPAN]
        start, size = span >> SIZE_BITS, span & SIZE_MASK
        cursors[number] = blank = at + head_size(size)
        data[blank - 1], data[blank] = 0, NO_SLOT << SLOT_SHIFT
        data[at], data[at + 1] = phrases[number, ID], size
        for step in range(size):
            data_bytes[np.uint64((at + HEADER) * 8 + step)] = text[np.uint64(start + step)]
    return cursors


@loop
def _fill(data: Ints, cursors: Ints, numbered: Numbered, slots: Ints, by_slot: Ints) -> None:
    """Visit the shouts in order of slot, so that every row's cells come out sorted."""
    held, bounds = numbered.held, numbered.bounds
    for shout in by_slot:
        if slots[shout] == NO_SLOT:
            continue
        empty_cell = slots[shout] << SLOT_SHIFT
        for holding in range(bounds[shout], bounds[shout + 1]):
            number = held[np.uint64(holding)]
            last = data[np.uint64(cursors[number])]
            cursors[number] += last < empty_cell
            data[np.uint64(cursors[number])] = max(last, empty_cell) + 1


@loop
def _close_up(data: Ints, row_starts: Ints, last_cells: Ints) -> int:
    """Squeeze out the unused room, and return the size that is left."""
    at = 0
    for row, start in enumerate(row_starts):
        blank = start + head_size(data[start + 1])
        data[start + 1] = sizes_of(last_cells[row] - blank, data[start + 1])
        end = at + row_size(data[start + 1])
        copy(data, blank + 1, last_cells[row] + 1, data, copy(data, start, blank, data, at))
        at = end
    return at
