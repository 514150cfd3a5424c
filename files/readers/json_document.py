"""JSON documents that hold rows: arrays, API pages and exports, of any size.

A value that fits in a window of text is parsed whole. A larger one cannot be a row, so the reader
steps inside it and takes its parts one at a time.
"""

import codecs
import json
import re
from collections import deque
from collections.abc import Generator, Iterator
from decimal import Decimal

from timely_tips.files.readers.batch import (
    BAD_BYTE,
    NOT_TEXT,
    Batch,
    FileRecord,
    RowShape,
    batches_of,
)
from timely_tips.files.readers.input_file import MAX_LINE_BYTES
from timely_tips.files.readers.wrappers import SIDE_LISTS, rows_in
from timely_tips.model.errors import TimelyTipsError

# Decimal keeps a number's digits, which `first_release` needs.
PARSER = json.JSONDecoder(parse_float=Decimal, strict=False)
WINDOW = 1 << 20  # characters; as long as the longest request

# What may stand before a document: comments, a Markdown fence, or the start of a script, as in
# Twitter's `window.YTD.tweets.part0 = [`.
_PREAMBLE = r"(?:\s*(?://|#|```)[^\n]*\n){0,50}(?:[\w.$ \n]{1,200}=)?"
_OPENING = re.compile(rf"{_PREAMBLE}\s*(?:\{{\s*[\"}}]|\[\s*[\[\]{{])".encode())
_GAP = re.compile(r"[\s,;`]*")
_MOST_OBJECTS_KEPT = 10_000  # of a list in which no row has been found so far
_TOO_LARGE = object()  # stands for a value that was not parsed whole
_TAKEN = object()  # stands for a value whose rows have been given


def is_document(head: bytes) -> bool:
    return bool(_OPENING.match(head))


def as_record(row: object) -> FileRecord | str:
    """A parsed row, or why it is none."""
    if isinstance(row, dict):
        return row
    return NOT_TEXT if row is NOT_TEXT else f"expected an object, got {str(row)[:40]!r}"


def read_document(chunks: Iterator[bytes], shape: RowShape) -> Iterator[Batch]:
    """Broken syntax ends the document with an error, after its sound items."""
    faults = []

    def items() -> Iterator[tuple[int, FileRecord | str]]:
        number = 0
        try:
            for number, row in enumerate(_Document(chunks, shape).rows(), 1):
                yield number, as_record(row)
        except (ValueError, ArithmeticError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            faults.append(f"the JSON breaks off after item {number}: {cause}")

    yield from batches_of(items(), "item")
    if faults:
        raise TimelyTipsError(faults[0])


class _Document:
    """The generators here yield a value's rows. If it has none, they return the value."""

    def __init__(self, chunks: Iterator[bytes], shape: RowShape) -> None:
        self._texts = codecs.iterdecode(chunks, "utf-8", errors="surrogateescape")
        self._shape = shape
        self._text, self._at = "", 0
        self._has_bad_bytes = False

    def rows(self) -> Iterator[object]:
        """Those of every value in the file. A value that holds no row is a bad row."""
        self._read_on()
        if preamble := re.match(_PREAMBLE, self._text):
            self._at = preamble.end()
        while self._next():
            rest = yield from self._value()
            if rest is not _TAKEN:
                yield from rest if isinstance(rest, list) else [rest]

    def _value(self, may_be_row: bool = False) -> Generator[object, None, object]:
        opening, value = self._next(), self._parsed(may_be_row)
        if value is _TOO_LARGE:
            self._at += 1
            value = yield from self._array() if opening == "[" else self._object()
        if not (rows := rows_in(value, self._shape)):
            return value
        for row in rows:
            text = json.dumps(row, ensure_ascii=False, default=str) if self._has_bad_bytes else ""
            yield NOT_TEXT if BAD_BYTE.search(text) else row
        return _TAKEN

    def _array(self) -> Generator[object, None, object]:
        others: list[object] = []  # bad rows, if this proves a list of rows; or a column's cells
        has_rows = False
        while self._next() != "]":
            item = yield from self._value(may_be_row=True)
            if item is _TAKEN:
                has_rows = True
            elif not isinstance(item, dict) or len(others) < _MOST_OBJECTS_KEPT:
                others.append(item)
            if has_rows:
                yield from others
                others.clear()
        self._at += 1
        return _TAKEN if has_rows else others

    def _object(self) -> Generator[object, None, object]:
        members, has_rows = {}, False
        while self._next() != "}":
            name = self._parsed()
            if not isinstance(name, str) or self._next() != ":":
                raise self._broken("Expecting a name and a colon")
            self._at += 1
            if name in SIDE_LISTS:
                deque(self._value(), maxlen=0)
            elif (member := (yield from self._value())) is _TAKEN:
                has_rows = True
            else:
                members[name] = member
        self._at += 1
        return _TAKEN if has_rows else members

    def _next(self) -> str:
        """The next character that matters, or "" at the end. A window of text then lies ahead."""
        while True:
            self._at = _GAP.match(self._text, self._at).end()  # type: ignore[union-attr]
            if len(self._text) - self._at > WINDOW or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _read_on(self) -> bool:
        more = next(self._texts, "")
        self._has_bad_bytes = self._has_bad_bytes or bool(BAD_BYTE.search(more))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _parsed(self, may_be_row: bool = False) -> object:
        """A broken wrapper is stepped into, for its sound rows. A broken row must not be."""
        opening = self._next()
        try:
            value, self._at = PARSER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            ahead = len(self._text) - self._at
            ran_out = "Unterminated" in error.msg or error.pos > len(self._text) - len("-Infinity")
            if opening in ("[", "{") and ((ran_out and ahead > WINDOW) or not may_be_row):
                return _TOO_LARGE
            if ran_out and ahead < MAX_LINE_BYTES and self._read_on():
                return self._parsed()  # a very long text
            self._at = len(self._text) if ran_out else error.pos
            raise self._broken(error.msg) from None
        return value

    def _broken(self, cause: str) -> ValueError:
        ahead = " ".join(self._text[self._at : self._at + 40].split())
        return ValueError(f"{cause}: {ahead!r}" if ahead else "the file ends too soon")
