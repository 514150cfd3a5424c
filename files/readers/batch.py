"""What every format is read into: records, each with its place in the file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import msgspec

ROWS_PER_BATCH = 8192
NOT_TEXT = "the text is not UTF-8: name the file's encoding with --encoding, such as cp1252"
# What Python's "surrogateescape" makes of a byte that is not UTF-8.
BAD_BYTE = re.compile("[\udc80-\udcff]")

FileRecord = bytes | dict[str, Any]  # a line of JSON as it stands, or a row that is parsed already

encode = msgspec.json.Encoder(decimal_format="number").encode


class Problem(NamedTuple):
    line: int
    message: str


class Batch(NamedTuple):
    records: list[FileRecord]
    lines: Sequence[int]  # of each record, from 1
    problems: list[Problem]  # rows that could not be read, which are not among the records
    unit: str = "line"  # what `lines` counts: "item" in a JSON document, "row" in Parquet
    is_table: bool = False
    progress: float | None = None  # from 0 to 1; unknown for a pipe


class RowShape(NamedTuple):
    """How a reader tells the rows that its caller wants from what stands around them."""

    is_row: Callable[[Mapping[str, Any]], bool]  # false for a wrapper around rows
    wanted: Callable[[Sequence[str]], list[str]]  # those of a header's names that would be used
    last_column: int = 0  # if columns are given by number, the highest; the table has no header


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name, free of case and spacing.

    >>> column_key(" Created At"), column_key("createdAt"), column_key("CREATED-AT")
    ('created_at', 'created_at', 'created_at')
    """
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return "_".join(words).casefold()


def batches_of(
    rows: Iterable[tuple[int, FileRecord | str]], unit: str, is_table: bool = False
) -> Iterator[Batch]:
    """Gather numbered rows. Text in place of a row says why that row could not be read."""
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_PER_BATCH)):
        records = [row for _, row in some if not isinstance(row, str)]
        lines = [line for line, row in some if not isinstance(row, str)]
        problems = [Problem(line, row) for line, row in some if isinstance(row, str)]
        yield Batch(records, lines, problems, unit, is_table)
