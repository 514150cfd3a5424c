"""Count a batch of shouts: each once for its baseline, and once for each phrase it holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Ints, inlined, kernel, loop
from timely_tips.model.counting.gate import Gate
from timely_tips.model.counting.slots import NO_SLOT, SLOT_SHIFT
from timely_tips.model.counting.tally import HEADER, Tally, copy, head_size, row_size
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrases_in
from timely_tips.model.text.tokens import Tokens, tokenise

_MOST_CHARACTERS = 5_000_000  # at a time, which bounds memory however long the shouts are

# Columns of the table of a batch's distinct phrases.
_ID, _MENTIONS, _LAST_SHOUT, _START, _SIZE, _VOTES = range(6)


class Shouts(NamedTuple):
    """A batch, as columns."""

    texts: Sequence[str]
    languages: Ints
    hour_slots: Ints  # NO_SLOT where the hour is unknown
    season_slots: Ints


def count(shouts: Shouts, gate: Gate) -> Tally:
    if len(shouts.texts) > 1 and sum(map(len, shouts.texts)) > _MOST_CHARACTERS:
        half = len(shouts.texts) // 2
        first = count(Shouts._make(column[:half] for column in shouts), gate)
        return first + count(Shouts._make(column[half:] for column in shouts), gate)

    tokens = tokenise(shouts.texts, shouts.languages)
    ids = phrases_in(tokens, shouts.languages)
    gate.thin_out(ids)
    phrases, held, held_bounds = _index(tokens, ids, shouts.languages)
    rows = phrases[:, _ID].argsort()

    data, row_starts, cursors = _lay_out(phrases, rows, tokens.text)
    for slots in (shouts.hour_slots, shouts.season_slots):
        _fill(data, cursors, held, held_bounds, slots, slots.argsort())
    data.resize(_close_up(data, row_starts, cursors[rows]), refcheck=False)
    return Tally(data)


@kernel
def _index(tokens: Tokens, ids: Ints, languages: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the distinct phrases, and list the numbers that each shout holds."""
    table = ids.ravel()
    cells = np.empty(len(table) + 1, np.int64)  # of the table, where there is a phrase
    found = 0
    for cell in range(len(table)):
        cells[found] = cell
        found += table[cell] != NO_PHRASE
    cells[found] = len(table)

    most = found + len(languages)
    mask = 1
    while mask <= most:
        mask = mask * 2 + 1
    numbers = np.full(mask + 1, -1, np.int32)  # an open-addressed hash table
    phrases = np.empty((most, 6), np.int64)
    held, held_bounds = np.empty(most, np.int64), np.zeros(len(languages) + 1, np.int64)
    distinct = holdings = next_cell = 0
    for shout, phrase in enumerate(languages):  # the baseline comes first
        start = size = 0
        while True:
            place = (phrase >> 10 ^ phrase) & mask
            while numbers[place] >= 0 and phrases[numbers[place], _ID] != phrase:
                place = place + 1 & mask
            if numbers[place] < 0:
                numbers[place] = distinct
                _start(phrases, distinct, phrase)
                distinct += 1
            held[holdings] = numbers[place]
            holdings += _mention(phrases, held[holdings], shout, start, size)

            word, extra = divmod(cells[next_cell], MAX_WORDS)
            if word >= tokens.bounds[shout + 1]:
                break
            phrase, start = ids[word, extra], tokens.starts[word]
            size = tokens.ends[word + extra] - start
            next_cell += 1
        held_bounds[shout + 1] = holdings
    return phrases[:distinct], held[:holdings], held_bounds


@inlined
def _start(phrases: Ints, number: int, phrase: int) -> None:
    phrases[number, _ID], phrases[number, _LAST_SHOUT] = phrase, -1
    phrases[number, _MENTIONS] = phrases[number, _VOTES] = 0


@inlined
def _mention(phrases: Ints, number: int, shout: int, start: int, size: int) -> bool:
    """Note a phrase and its spelling, and say whether it is new to this shout."""
    is_new = bool(phrases[number, _LAST_SHOUT] != shout)
    phrases[number, _LAST_SHOUT] = shout
    phrases[number, _MENTIONS] += is_new
    # A majority vote on length tells "fireworks" from "firework".
    if phrases[number, _VOTES] == 0:
        phrases[number, _START], phrases[number, _SIZE] = start, size
    phrases[number, _VOTES] += 1 if phrases[number, _SIZE] == size else -1
    return is_new


def _lay_out(phrases: Ints, rows: Ints, text: Bytes) -> tuple[Ints, Ints, Ints]:
    """Start each row, with room for two cells a mention and a blank cell before them."""
    room = HEADER + (phrases[rows, _SIZE] + 7 >> 3) + 1 + 2 * phrases[rows, _MENTIONS]
    row_starts = room.cumsum() - room
    data = np.zeros(room.sum(), np.int64)
    return (
        data,
        row_starts,
        _write_heads(data, data.view(np.uint8), row_starts, phrases, rows, text),
    )


@kernel
def _write_heads(
    data: Ints, data_bytes: Bytes, row_starts: Ints, phrases: Ints, rows: Ints, text: Bytes
) -> Ints:
    """Return each phrase's cursor: the position of its last cell."""
    cursors = np.zeros(len(phrases), np.int64)
    for row, number in enumerate(rows):
        at, start, size = row_starts[row], phrases[number, _START], phrases[number, _SIZE]
        data[at], data[at + 1] = phrases[number, _ID], size
        for step in range(size):
            data_bytes[(at + HEADER) * 8 + step] = text[start + step]
        cursors[number] = at + head_size(size)
        data[cursors[number]] = NO_SLOT << SLOT_SHIFT
    return cursors


@loop
def _fill(
    data: Ints, cursors: Ints, held: Ints, held_bounds: Ints, slots: Ints, by_slot: Ints
) -> None:
    """Visit the shouts in order of slot, so that every row's cells come out sorted."""
    for shout in by_slot:
        if slots[shout] == NO_SLOT:
            continue
        empty_cell = slots[shout] << SLOT_SHIFT
        for holding in range(held_bounds[shout], held_bounds[shout + 1]):
            number = np.uint64(held[holding])
            last = data[np.uint64(cursors[number])]
            cursors[number] += last < empty_cell
            data[np.uint64(cursors[number])] = max(last, empty_cell) + 1


@loop
def _close_up(data: Ints, row_starts: Ints, last_cells: Ints) -> int:
    """Squeeze out the unused room, and return the size that is left."""
    at = 0
    for row, start in enumerate(row_starts):
        blank = start + head_size(data[start + 1])
        data[start + 1] |= (last_cells[row] - blank) << 32
        end = at + row_size(data[start + 1])
        copy(data, blank + 1, last_cells[row] + 1, data, copy(data, start, blank, data, at))
        at = end
    return at
