"""Read requests from a file or standard input."""

import re
import sys
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

from timely_tips.files.readers.batch import Batch, Problem
from timely_tips.files.readers.input_file import STANDARD_INPUT, open_input
from timely_tips.files.readers.json_formats import (
    is_json_lines,
    read_document,
    read_lines,
    rows_path,
)

_ONE_A_LINE = re.compile(rb'\{ ?"[^\n]*(?:\}\r?\n|\Z)')


def read_requests(path: Path, encoding: str | None = None) -> Iterator[bytes | Problem]:
    """Each request, in order. A line of JSON Lines is passed on as it is, sound or not."""
    for batch in _batches(path, encoding):
        problems = ((problem.line, problem) for problem in batch.problems)
        entries: dict[int, bytes | Problem] = dict(zip(batch.lines, batch.values, strict=True))
        entries.update(problems)
        yield from map(entries.__getitem__, sorted(entries))


def _batches(path: Path, encoding: str | None) -> Iterator[Batch]:
    stdin = cast(BufferedReader, sys.stdin.buffer) if str(path) == STANDARD_INPUT else None
    if stdin and not encoding and _ONE_A_LINE.match(stdin.peek()):
        # A program may wait for each reply before it writes on, so never wait for a full chunk.
        yield from read_lines(iter(stdin.read1, b""))
        return
    with open_input(path) as source:
        rest = source.utf8_chunks(encoding)
        head = next(rest, b"")
        inside = rows_path(head, ("tips",))
        is_indented = inside == "" and b"\n" in head.strip() and not is_json_lines(head)
        chunks = chain([head], rest)
        yield from (
            read_document(chunks, inside or "") if inside or is_indented else read_lines(chunks)
        )
