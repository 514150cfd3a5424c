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
_LIST_OF_OBJECTS = re.compile(rb"\[\s*\{")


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
        joined = b"".join(values)
        if shape and (b"NaN" in joined or _LIST_OF_OBJECTS.search(joined)):
            numbered = zip(numbers, values, strict=True)
            rows = ((number, row) for number, line in numbered for row in _rows_of(line, shape))
            yield from batches_of(rows, "line")
        else:
            yield Batch(list(values), numbers, [])


def _rows_of(line: bytes, shape: RowShape) -> Sequence[FileRecord | str]:
    if b"NaN" not in line and not _LIST_OF_OBJECTS.search(line):
        return [line]
    is_strict = True
    try:
        if _decode_own_text(line) != _OwnText():
            return [line]
    except (ValueError, RecursionError) as error:
        is_strict = isinstance(error, msgspec.ValidationError)  # Python writes NaN; JSON has none
    try:
        value = PARSER.decode(line.decode())
        rows = rows_in(value, shape) or [value]
    except (ValueError, ArithmeticError, RecursionError):
        return [line]  # the decoder says what is wrong with it
    return [line] if is_strict and rows[0] is value else list(map(as_record, rows))
