"""Read any file of rows. The content tells the format; the name does not matter."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from timely_tips.files.readers.batch import NOT_TEXT, Batch, column_key
from timely_tips.files.readers.delimited import read_delimited
from timely_tips.files.readers.input_file import STANDARD_INPUT, InputFile, open_input
from timely_tips.files.readers.json_formats import (
    UNREADABLE,
    is_json_lines,
    read_document,
    read_lines,
    rows_path,
)
from timely_tips.model.errors import TimelyTipsError

_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


class Row(NamedTuple):
    """`fields` are keyed by `column_key`. They are empty if there is a `problem`."""

    line: int
    fields: dict[str, Any]
    problem: str | None
    where: str  # for messages: "tips.csv line 7"


def read_rows(
    path: Path | str, columns: Collection[str] = ("text",), encoding: str | None = None
) -> Iterator[Row]:
    """Every row of a file, or of standard input for "-".

    `columns` are names that the rows may have. They tell a header from a title above it, and rows
    from the JSON around them. Cells of CSV are text.
    """
    for batch in read_batches(path, columns, encoding):
        rows = dict(zip(batch.lines, map(_fields, batch.values), strict=True))
        rows |= {line: ({}, message) for line, message in batch.problems}
        for line, (fields, problem) in sorted(rows.items()):
            yield Row(line, fields, problem, f"{name_of(path)} {batch.unit} {line}")


def read_batches(
    path: Path | str, columns: Collection[str], encoding: str | None = None
) -> Iterator[Batch]:
    """The same rows as JSON, with their own column names."""
    try:
        with open_input(path) as opened:
            for batch in _read(opened, set(map(column_key, columns)), encoding):
                yield batch._replace(progress=batch.progress or opened.progress)
    except TimelyTipsError as error:
        raise TimelyTipsError(f"{name_of(path)}: {error}") from None


def name_of(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def _read(opened: InputFile, columns: set[str], encoding: str | None) -> Iterator[Batch]:
    if opened.head.startswith(b"PAR1"):
        from timely_tips.files.readers.parquet import read_parquet

        return read_parquet(opened)
    if opened.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TimelyTipsError("this is an archive or a workbook: unpack it, or save it as CSV")
    rest = opened.utf8_chunks(encoding)
    head = next(rest, b"")
    chunks = chain([head], rest)
    path = rows_path(head, columns)
    if not path and is_json_lines(head):
        return read_lines(chunks)
    return read_delimited(chunks, columns) if path is None else read_document(chunks, path)


def _fields(value: bytes) -> tuple[dict[str, Any], str | None]:
    try:
        return {column_key(name): cell for name, cell in _decode_object(value).items()}, None
    except UNREADABLE as error:
        return {}, NOT_TEXT if isinstance(error, UnicodeDecodeError) else str(error)
