"""Open a file or standard input, compressed or not, as chunks of UTF-8."""

import bz2
import codecs
import json
import lzma
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import IO, Any

from isal import igzip
from isal.isal_zlib import IsalError

from timely_tips.model.errors import TimelyTipsError

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 16 << 20

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}


class InputFile:
    """`head` is the first chunk, as stored, for telling the format."""

    def __init__(self, file: "BufferedReader[Any]", size: int) -> None:
        self.file = file
        self._size = size
        stream = file
        for magic, decompress in _DECOMPRESSORS.items():
            if file.peek(len(magic)).startswith(magic):
                stream = decompress(file)
        self.is_seekable = stream is file and size > 0
        self._stream = stream
        self.head = self._read()

    @property
    def progress(self) -> float | None:
        return self.file.tell() / self._size if self._size else None

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], iter(self._read, b""))

    def utf8_chunks(self, encoding: str | None) -> Iterator[bytes]:
        """Without a named encoding, the byte order mark decides. Bad UTF-8 is left to each row."""
        encoding = encoding or json.detect_encoding(self.head)
        if codecs.lookup(encoding).name.startswith("utf-8"):
            return chain([self.head.removeprefix(codecs.BOM_UTF8)], iter(self._read, b""))
        return map(str.encode, codecs.iterdecode(self.chunks(), encoding, errors="replace"))

    def _read(self) -> bytes:
        try:
            return self._stream.read(CHUNK_BYTES)
        except (EOFError, OSError, IsalError, lzma.LZMAError) as error:  # type: ignore[misc]
            raise TimelyTipsError(f"the file is cut short or damaged: {error}") from None


@contextmanager
def open_input(path: Path | str) -> Iterator[InputFile]:
    if str(path) == STANDARD_INPUT:
        stdin: Any = sys.stdin.buffer  # a program that embeds us may have swapped in a plain one
        yield InputFile(stdin if hasattr(stdin, "peek") else BufferedReader(stdin), 0)
    else:
        with Path(path).open("rb") as file:
            yield InputFile(file, Path(path).stat().st_size if file.seekable() else 0)


def whole_lines(chunks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Split at line feeds. Memory is bounded: a longer line than the limit is cut just above it."""
    rest = b""
    for chunk in chunks:
        lines = chunk.split(b"\n")
        lines[0] = rest if len(rest) > MAX_LINE_BYTES else rest + lines[0]
        rest = lines.pop()
        if lines:
            yield lines
    if rest:
        yield [rest]
