"""JSON Lines. A line is passed on unparsed, unless it may be a page of rows."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress

import msgspec

from timely_tips.files.readers.batch import Batch, FileRecord, RowShape, batches_of
from timely_tips.files.readers.input_file import whole_lines
from timely_tips.files.readers.json_document import PARSER, as_record
from timely_tips.files.readers.wrappers import rows_in

_LINES_TRIED = 20
_DOUBTS = (re.compile(rb"\[[ \t]*\{.*"), re.compile(rb"NaN.*"))  # each to the end of its line


class _OwnText(msgspec.Struct):
    """Posts are full of lists. Seeing that a line has a text of its own saves parsing them."""

    text: str = ""
    full_text: str = ""
    shout: str = ""
    data: None = None  # a line with one of the usual lists of rows is looked at all the same
    items: None = None
    results: None = None


_decode_own_text = msgspec.json.Decoder(_OwnText).decode


def is_json_lines(head: bytes) -> bool:
    """Whether a line near the start is an object by itself, even below a title or a broken row."""
    above = b""
    for line in filter(bytes.strip, head.lstrip().splitlines()[:_LINES_TRIED]):
        if line.startswith(b"{") and not above.rstrip().endswith((b"[", b",", b":")):
            with suppress(ValueError, RecursionError):
                json.loads(line.decode(errors="replace"))
                return True
        above = line
    return False


def is_lone_page(head: bytes, shape: RowShape) -> bool:
    """Whether this is no row but a whole document on one line."""
    with suppress(ValueError, ArithmeticError, RecursionError):
        value = PARSER.decode(head.decode(errors="surrogateescape"))
        return (rows_in(value, shape) or [value])[0] is not value
    return False


def read_lines(chunks: Iterator[bytes], shape: RowShape | None) -> Iterator[Batch]:
    """With no `shape`, every line is passed on as it is."""
    first = 1
    for lines in whole_lines(chunks):
        values = list(map(bytes.strip, lines))
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(values):
            numbers, values = list(compress(numbers, values)), list(filter(None, values))
        opened = {at: _rows_of(values[at], shape) for at in _doubtful(values)} if shape else {}
        if all(rows == [values[at]] for at, rows in opened.items()):
            yield Batch(list(values), numbers, [])
        else:
            found = (opened.get(at, [line]) for at, line in enumerate(values))
            numbered = ((n, row) for n, rows in zip(numbers, found, strict=True) for row in rows)
            yield from batches_of(numbered, "line")


def _doubtful(lines: list[bytes]) -> Iterator[int]:
    """Which lines hold a list of objects, or may hold NaN, which Python writes and JSON lacks."""
    text = b"\n".join(lines)
    for pattern in _DOUBTS:
        line = start = 0
        for found in pattern.finditer(text):
            line += text.count(b"\n", start, found.start())
            start = found.start()
            yield line


def _rows_of(line: bytes, shape: RowShape) -> Sequence[FileRecord | str]:
    is_strict = True
    try:
        if _decode_own_text(line) != _OwnText():
            return [line]
    except (ValueError, RecursionError) as error:
        is_strict = isinstance(error, msgspec.ValidationError)
    try:
        value = PARSER.decode(line.decode())
        rows = rows_in(value, shape) or [value]
    except (ValueError, ArithmeticError, RecursionError):
        return [line]  # the decoder says what is wrong with it
    return [line] if is_strict and rows[0] is value else list(map(as_record, rows))
