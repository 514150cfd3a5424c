"""CSV and its relatives, as spreadsheets, databases and Spark save them."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from timely_tips.files.readers.batch import (
    BAD_BYTE,
    NOT_TEXT,
    Batch,
    FileRecord,
    RowShape,
    batches_of,
    column_key,
)
from timely_tips.files.readers.input_file import whole_lines
from timely_tips.model.errors import TimelyTipsError

_DELIMITERS = "\t,;|"
_HEADER_WITHIN_LINES = 50
_FENCE = ["```"]  # closes a table that was copied from Markdown
_ESCAPED_QUOTE = '\\"'


class Header(NamedTuple):
    line: int  # 0 if the table has none
    delimiter: str
    names: list[str]


def read_delimited(chunks: Iterator[bytes], shape: RowShape) -> Iterator[Batch]:
    lines = (
        line.decode(errors="surrogateescape") + "\n"
        for line in chain.from_iterable(whole_lines(chunks))
    )
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    candidates = [
        Header(number, delimiter, names)
        for number, line in enumerate(top, 1)
        for delimiter in _DELIMITERS
        if any(names := _names_in(line, delimiter))
    ]
    if candidates:
        header = (_numbered if shape.last_column else _best_header)(candidates, shape)
        rows = _rows(_Lines(chain(top[header.line :], lines)), header)
        yield from batches_of(rows, "line", is_table=True)


def _names_in(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _best_header(candidates: list[Header], shape: RowShape) -> Header:
    """The first line that names the most wanted columns; failing that, the first of the widest."""

    def fit(header: Header) -> tuple[int, int]:
        named = len(shape.wanted(header.names))
        return (named, -header.line) if named else (0, sum(map(bool, header.names)))

    header = max(candidates, key=fit)
    keys = [column_key(name) for name in header.names]
    for name in shape.wanted(header.names):
        if keys.count(column_key(name)) > 1:
            raise TimelyTipsError(f"two columns are named {name!r}: rename one")
    return header


def _numbered(candidates: list[Header], shape: RowShape) -> Header:
    """For a table with no header: the delimiter that cuts the most lines to one width."""
    for header in candidates:
        if header.line == 1 and header.names == list(map(str, range(max(len(header.names), 2)))):
            return header  # pandas names its columns 0, 1, 2
    cuts = Counter((header.delimiter, len(header.names)) for header in candidates)
    delimiter, width = max(cuts, key=lambda cut: (cut[1] >= shape.last_column, cuts[cut]))
    return Header(0, delimiter, [str(number + 1) for number in range(width)])


class _Lines:
    """Feeds a csv reader, and can give again the lines that a stray quote swallowed."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.taken: list[str] = []  # for the row that is being read
        self._lines = lines
        self._returned: deque[str] = deque()

    def rows(self, delimiter: str, escape: str | None = None) -> Iterator[list[str]]:
        return csv.reader(
            self._feed(), delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True
        )

    def give_back(self, keep: int) -> None:
        self._returned.extendleft(reversed(self.taken[keep:]))
        del self.taken[keep:]

    def _feed(self) -> Iterator[str]:
        while line := self._returned.popleft() if self._returned else next(self._lines, ""):
            self.taken.append(line)
            yield line


def _rows(lines: _Lines, header: Header) -> Iterator[tuple[int, FileRecord | str]]:
    names, width = header.names, len(header.names)
    number = header.line + 1
    for cells in _cells(lines, header):
        text = "".join(lines.taken)
        if isinstance(cells, csv.Error):
            yield number, f"a quote is not closed, or a cell is huge: {cells}"
        elif not text.isascii() and BAD_BYTE.search(text):
            yield number, NOT_TEXT
        elif len(cells) > width and not _is_surplus_harmless(cells, text, header):
            cure = f"quote text that holds {header.delimiter!r}"
            yield number, f"{len(cells)} cells under {width} columns: {cure}"
        elif any(cells := list(map(str.strip, cells))) and cells not in (names, _FENCE):
            yield number, dict(zip(names, cells, strict=False))
        number += len(lines.taken)
        lines.taken.clear()


def _is_surplus_harmless(cells: list[str], text: str, header: Header) -> bool:
    """Whether extra cells cannot come from a text that was split. Twitter gives each link one."""
    width = len(header.names)
    quoted = header.delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells)
    return (
        not "".join(cells[width:]).strip()
        or text.strip() == quoted
        or all(cell.startswith(("http://", "https://")) for cell in cells[width - 1 :])
    )


def _cells(lines: _Lines, header: Header) -> Iterator[list[str] | csv.Error]:
    """Each row by the usual rules, or else by those that make sense of it."""
    while True:
        try:
            for cells in lines.rows(header.delimiter):
                if len(cells) != len(header.names) and _ESCAPED_QUOTE in "".join(lines.taken):
                    break
                yield cells
            else:
                return
            fault = csv.Error("a backslash stands before a quote")
        except csv.Error as error:
            fault = error
        yield _escaped_cells(lines, header) or _unquoted_cells(lines, header) or fault


def _escaped_cells(lines: _Lines, header: Header) -> list[str] | None:
    """Spark and MySQL put a backslash before a quote, where others double it."""
    if _ESCAPED_QUOTE not in "".join(lines.taken):
        return None
    lines.give_back(keep=0)
    try:
        cells = next(lines.rows(header.delimiter, escape="\\"))
    except csv.Error:
        return None
    return cells if len(cells) == len(header.names) else None


def _unquoted_cells(lines: _Lines, header: Header) -> list[str] | None:
    """Tab-separated files seldom quote, so their text may simply start with a quote."""
    lines.give_back(keep=1)
    cells = lines.taken[0].split(header.delimiter)
    return cells if header.delimiter == "\t" and len(cells) == len(header.names) else None
