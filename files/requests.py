"""Read requests from a file or standard input."""

import re
import sys
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import cast

from timely_tips.files.readers.batch import NOT_TEXT, Batch, FileRecord, Problem, encode
from timely_tips.files.readers.input_file import STANDARD_INPUT, open_input
from timely_tips.files.readers.json_document import is_document, read_document
from timely_tips.files.readers.json_lines import is_json_lines, read_lines
from timely_tips.files.readers.rows import shape_with

_ONE_A_LINE = re.compile(rb'\{ ?"[^\n]*(?:\}\r?\n|\Z)')
_REQUEST = shape_with(("tips", "venue", "venues"))


def read_requests(path: Path, encoding: str | None = None) -> Iterator[bytes | Problem]:
    """Each request, in order. A line of JSON Lines is passed on as it is, sound or not."""
    for batch in _batches(path, encoding):
        entries = list(zip(batch.lines, map(_as_json, batch.lines, batch.records), strict=True))
        entries += [(problem.line, problem) for problem in batch.problems]
        yield from (entry for _, entry in sorted(entries, key=itemgetter(0)))


def _batches(path: Path, encoding: str | None) -> Iterator[Batch]:
    stdin = cast(BufferedReader, sys.stdin.buffer) if str(path) == STANDARD_INPUT else None
    if stdin and not encoding and _ONE_A_LINE.match(stdin.peek()):
        # A program may wait for each reply before it writes on, so never wait for a full chunk.
        yield from read_lines(iter(stdin.read1, b""), None)
        return
    with open_input(path) as opened:
        rest = opened.utf8_chunks(encoding)
        head = next(rest, b"")
        chunks, start = chain([head], rest), head.strip()
        is_one_line = b"\n" not in start and start.startswith(b"{")
        if is_json_lines(head) or is_one_line or not is_document(head):
            yield from read_lines(chunks, _REQUEST if is_one_line else None)
        else:
            yield from read_document(chunks, _REQUEST)


def _as_json(line: int, record: FileRecord) -> bytes | Problem:
    try:
        return record if isinstance(record, bytes) else encode(record)
    except UnicodeEncodeError:
        return Problem(line, NOT_TEXT)
