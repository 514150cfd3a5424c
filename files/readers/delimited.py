"""CSV and its relatives, as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from timely_tips.files.readers.batch import Batch, Problem, batches_of, column_key
from timely_tips.files.readers.input_file import whole_lines
from timely_tips.model.errors import TimelyTipsError

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 50


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def read_delimited(chunks: Iterator[bytes], columns: Collection[str]) -> Iterator[Batch]:
    lines = _text_lines(chunks)
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    if header := _find_header(top, columns):
        rows = _rows(chain(top[header.line :], lines), header)
        yield from batches_of(rows, "line", is_table=True)


def _text_lines(chunks: Iterator[bytes]) -> Iterator[str]:
    for lines in whole_lines(_with_line_feeds(chunks)):
        for line in lines:
            yield line.decode(errors="surrogateescape") + "\n"


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _find_header(top: list[str], columns: Collection[str]) -> Header | None:
    """The first line that names the most `columns`; failing that, the first of the widest."""
    candidates = []
    for number, line in enumerate(top, 1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if any(names := [cell.strip() for cell in cells]):
                    candidates.append(Header(number, delimiter, names))

    def fit(header: Header) -> tuple[int, int]:
        named = len(set(map(column_key, header.names)).intersection(columns))
        return (named, -header.line) if named else (0, sum(map(bool, header.names)))

    header = max(candidates, key=fit, default=None)
    keys = [column_key(name) for name in header.names] if header else []
    for column in columns:
        if keys.count(column) > 1:
            raise TimelyTipsError(f"two columns are named {column!r}: rename one")
    return header


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, object]]:
    names, width = header.names, len(header.names)
    for number, cells in _cells(lines, header):
        if isinstance(cells, csv.Error):
            yield number, Problem(number, f"a quote is not closed, or a cell is huge: {cells}")
        elif len(cells) > width and "".join(cells[width:]).strip():
            message = f"{len(cells)} cells under {width} columns: quote text that holds "
            yield number, Problem(number, message + repr(header.delimiter))
        elif any(cells := [cell.strip() for cell in cells]) and cells != names:
            yield number, dict(zip(names, cells, strict=False))


def _cells(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each row with its first line. Lines that a stray quote swallowed are read again."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number = header.line + 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=header.delimiter, skipinitialspace=True, strict=True
            ):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            # Tab-separated files seldom quote, so their text may simply start with a quote.
            plain = taken[0].split(header.delimiter)
            is_plain = header.delimiter == "\t" and len(plain) == len(header.names)
            yield number, plain if is_plain else error
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()
