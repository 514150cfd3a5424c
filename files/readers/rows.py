"""Read any file of rows. The content tells the format; the name does not matter."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from timely_tips.files.readers.avro import read_avro
from timely_tips.files.readers.batch import (
    NOT_TEXT,
    Batch,
    FileRecord,
    RowShape,
    column_key,
    encode,
)
from timely_tips.files.readers.containers import files_in
from timely_tips.files.readers.delimited import read_delimited
from timely_tips.files.readers.input_file import FileError, InputFile, name_of
from timely_tips.files.readers.json_document import is_document, read_document
from timely_tips.files.readers.json_lines import is_json_lines, is_lone_page, read_lines
from timely_tips.files.readers.wrappers import ROW_LISTS
from timely_tips.model.errors import TimelyTipsError

__all__ = ["Row", "name_of", "read_batches", "read_rows", "shape_with"]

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
    """Every row of a file, or of standard input for "-", as plain JSON values.

    `columns` are names that the rows may have. They tell a header from a title above it, and rows
    from the JSON around them. Cells of CSV are text.
    """
    for opened in files_in(path):
        for batch in read_batches(opened, shape_with(columns), encoding):
            rows = list(zip(batch.lines, map(_fields, batch.records), strict=True))
            rows += [(line, ({}, message)) for line, message in batch.problems]
            for line, (fields, problem) in sorted(rows, key=itemgetter(0)):
                yield Row(line, fields, problem, f"{opened.name} {batch.unit} {line}")


def shape_with(columns: Collection[str]) -> RowShape:
    """Rows that have any of these columns."""
    keys = set(map(column_key, columns))

    def wanted(names: Sequence[str]) -> list[str]:
        return list({column_key(name): name for name in names if column_key(name) in keys}.values())

    def is_row(found: Mapping[str, Any]) -> bool:
        is_wrapper = any(isinstance(found.get(name), list) for name in ROW_LISTS)
        return not is_wrapper and bool(wanted(list(found)))

    return RowShape(is_row, wanted)


def read_batches(opened: InputFile, shape: RowShape, encoding: str | None) -> Iterator[Batch]:
    """A file's records, untouched. Raises FileError, after the batches that are sound."""
    try:
        for batch in _read(opened, shape, encoding):
            yield batch._replace(progress=batch.progress or opened.progress)
    except FileError:
        raise
    except TimelyTipsError as error:
        raise FileError(f"{opened.name}: {error}") from None


def _read(opened: InputFile, shape: RowShape, encoding: str | None) -> Iterator[Batch]:
    if opened.head.startswith(b"PAR1"):
        from timely_tips.files.readers.parquet import read_parquet

        return read_parquet(opened)
    if opened.head.startswith(b"Obj\x01"):
        return read_avro(opened)
    rest = opened.utf8_chunks(encoding)
    head = next(rest, b"")
    chunks = chain([head], rest)
    if is_json_lines(head) and not is_lone_page(head, shape):
        return read_lines(chunks, shape)
    return read_document(chunks, shape) if is_document(head) else read_delimited(chunks, shape)


def _fields(record: FileRecord) -> tuple[dict[str, Any], str | None]:
    try:
        row = _decode_object(record) if isinstance(record, bytes) else record
        return {column_key(name): _plain(cell) for name, cell in row.items()}, None
    except (ValueError, RecursionError) as error:
        return {}, NOT_TEXT if isinstance(error, UnicodeError) else str(error)


def _plain(cell: object) -> object:
    """Decimals, dates and NaN as JSON has them."""
    return cell if isinstance(cell, str) else msgspec.json.decode(encode(cell))
