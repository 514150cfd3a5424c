"""What every format is read into: rows as JSON, each with its place in the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec

ROWS_PER_BATCH = 8192
NOT_TEXT = "the text is not UTF-8: name the file's encoding with --encoding, such as cp1252"

encode = msgspec.json.Encoder(decimal_format="number").encode


class Problem(NamedTuple):
    line: int
    message: str


class Batch(NamedTuple):
    values: list[bytes]
    lines: Sequence[int]  # of each value, from 1
    problems: list[Problem]  # rows that could not be read, which are not among the values
    unit: str = "line"  # what `lines` counts: "item" in a JSON document, "row" in Parquet
    is_table: bool = False
    progress: float | None = None  # from 0 to 1; unknown for a pipe


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name, free of case and spacing.

    >>> column_key(" Created At"), column_key("createdAt"), column_key("CREATED-AT")
    ('created_at', 'created_at', 'created_at')
    """
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return "_".join(words).casefold()


def batches_of(rows: Iterable[tuple[int, object]], unit: str, is_table: bool) -> Iterator[Batch]:
    """Encode numbered rows. A row may be a Problem."""
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_PER_BATCH)):
        values, lines, problems = [], [], []
        for line, row in some:
            if isinstance(row, Problem):
                problems.append(row)
                continue
            try:
                values.append(encode(row))
                lines.append(line)
            except UnicodeEncodeError:
                problems.append(Problem(line, NOT_TEXT))
            except (RecursionError, TypeError) as error:
                problems.append(Problem(line, str(error)))
        yield Batch(values, lines, problems, unit, is_table)
