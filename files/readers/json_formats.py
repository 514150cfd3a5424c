"""JSON Lines, and JSON documents that hold rows: arrays, API pages and exports."""

import codecs
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import compress, islice
from typing import Any

import ijson
import msgspec

from timely_tips.files.readers.batch import NOT_TEXT, Batch, Problem, batches_of, column_key
from timely_tips.files.readers.input_file import whole_lines
from timely_tips.model.errors import TimelyTipsError

UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

_SAMPLE_LINES, _SAMPLE_EVENTS = 20, 3000
_MAX_DEPTH = 200
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_NOT_A_NUMBER = re.compile(r'":(?<!\\":) ?(?:NaN|-?Infinity)')
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_MARK = "\ufdd0"  # a noncharacter, which Unicode sets aside for such use
_BROKEN = (ijson.JSONError, ValueError, ArithmeticError)


def rows_path(head: bytes, columns: Collection[str]) -> str | None:
    """Where a document keeps its rows, as an ijson prefix; None if this is no JSON document.

    The rows are the outermost objects that have one of the `columns`, so one rule finds them in
    an array, in `{count, items}`, in `response.checkins.items` and in a list of such pages.
    """
    start = b"".join(head[:4096].split())[:2]
    if not start.startswith((b"{", b"[{", b"[]")):
        return None
    paths = []
    with suppress(*_BROKEN):  # the head may end anywhere
        for path, event, key in islice(_events(iter([head[: 1 << 16]])), _SAMPLE_EVENTS):
            if event == "map_key" and column_key(key) in columns:
                paths.append(path)
    return str(min(paths, key=len, default="item" if start.startswith(b"[") else ""))


def is_json_lines(head: bytes) -> bool:
    """Whether a line near the start is an object, even below a title or a broken row."""
    for line in head.lstrip().split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]:
        with suppress(*UNREADABLE):
            if line.startswith(b"{") and msgspec.json.decode(line, type=msgspec.Raw):
                return True
    return False


def read_lines(chunks: Iterator[bytes]) -> Iterator[Batch]:
    """Pass lines on as they are, with no parsing."""
    first = 1
    for lines in whole_lines(chunks):
        values = list(map(bytes.strip, lines))
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(values):
            numbers, values = list(compress(numbers, values)), list(filter(None, values))
        yield Batch(values, numbers, [])


def read_document(chunks: Iterator[bytes], path: str) -> Iterator[Batch]:
    """Stream the items at `path`. Broken syntax ends the document, after its sound items."""
    faults = []

    def items() -> Iterator[tuple[int, object]]:
        number = 0
        try:
            found = ijson.items(_events(chunks), path)
            for number, item in enumerate(found, 1):
                yield number, item
        except _BROKEN as error:
            cause = error.args[0] if isinstance(error.args[0], bytes) else str(error).encode()
            summary = " ".join(cause.decode(errors="replace").split()[:40])
            faults.append(f"the JSON breaks off after item {number}: {summary}")

    yield from map(_without_marked, batches_of(items(), "item", is_table=False))
    if faults:
        raise TimelyTipsError(faults[0])


def _events(chunks: Iterator[bytes]) -> Any:
    """ijson's events, with nesting limited: its paths take memory as the square of the depth."""

    def shallow() -> Iterator[tuple[str, object]]:
        depth = 0
        # To ijson an empty chunk is the end of the file.
        file = ijson.from_iter(filter(None, _mended(chunks)))
        for event in ijson.basic_parse(file, multiple_values=True):
            if event[0] in _NESTING and (depth := depth + _NESTING[event[0]]) > _MAX_DEPTH:
                raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
            yield event

    return ijson.parse(shallow())


def _mended(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Keep one row's fault from ending the document: NaN becomes null, and a bad byte is marked."""
    held = ""  # enough to hold a match that two chunks share
    for text in codecs.iterdecode(chunks, "utf-8", errors="surrogateescape"):
        mended = _NOT_A_NUMBER.sub('":null', held + _BAD_BYTE.sub(_MARK, text))
        held = mended[-16:]
        yield mended[:-16].encode()
    yield held.encode()


def _without_marked(batch: Batch) -> Batch:
    is_sound = [_MARK.encode() not in value for value in batch.values]
    marked = [Problem(n, NOT_TEXT) for n, ok in zip(batch.lines, is_sound, strict=True) if not ok]
    return batch._replace(
        values=list(compress(batch.values, is_sound)),
        lines=list(compress(batch.lines, is_sound)),
        problems=batch.problems + marked,
    )
