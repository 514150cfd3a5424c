"""Open a file or standard input, compressed or not, as chunks of bytes."""

import bz2
import codecs
import json
import lzma
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from itertools import chain
from pathlib import Path
from tarfile import TarError
from typing import IO, Any

from isal import igzip
from isal.isal_zlib import IsalError

from timely_tips.model.errors import TimelyTipsError

STANDARD_INPUT = "-"
CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 16 << 20
DAMAGE = (EOFError, OSError, IsalError, lzma.LZMAError, TarError, zipfile.BadZipFile, zlib.error)


def _arrow_stream(codec: str, file: IO[bytes]) -> Any:
    """Unlike the zstandard package's reader, Arrow's notices that a file is cut short."""
    import pyarrow

    return pyarrow.CompressedInputStream(file, codec)


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(_arrow_stream, "zstd"),
    b"\x04\x22\x4d\x18": partial(_arrow_stream, "lz4"),
}


class FileError(TimelyTipsError):
    """One file cannot be read, or not to its end. The message starts with its name."""


class NoRowsError(FileError):
    """A file holds none of the rows that were looked for."""


class InputFile:
    """`head` is the first chunk, after decompression, for telling the format."""

    def __init__(self, name: str, file: Any, size: int = 0) -> None:
        """`size` is 0 for a file that can only be read straight through."""
        self.name, self._size = name, size
        self._file = self._stream = file if hasattr(file, "peek") else BufferedReader(file)
        with self.damage_reported():
            for magic, decompress in _DECOMPRESSORS.items():
                if self._file.peek(len(magic)).startswith(magic):
                    self._stream = decompress(self._file)
        self.head = self._read()

    @property
    def progress(self) -> float | None:
        return self._file.tell() / self._size if self._size else None

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], iter(self._read, b""))

    def utf8_chunks(self, encoding: str | None) -> Iterator[bytes]:
        """Without a named encoding, the byte order mark decides. Bad UTF-8 is left to each row."""
        encoding = encoding or json.detect_encoding(self.head)
        if codecs.lookup(encoding).name.startswith("utf-8"):
            return chain([self.head.removeprefix(codecs.BOM_UTF8)], iter(self._read, b""))
        return map(str.encode, codecs.iterdecode(self.chunks(), encoding, errors="replace"))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The whole content from its start, in a temporary copy if that is the only way."""
        if self._size and self._stream is self._file:
            self._file.seek(0)
            yield self._file
            return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.chunks())
            copy.seek(0)
            yield copy

    @contextmanager
    def damage_reported(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:  # type: ignore[misc]
            raise FileError(f"{self.name} is cut short or damaged: {error}") from None

    def _read(self) -> bytes:
        with self.damage_reported():
            return bytes(self._stream.read(CHUNK_BYTES))


def name_of(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


@contextmanager
def open_input(path: Path | str) -> Iterator[InputFile]:
    if str(path) == STANDARD_INPUT:
        yield InputFile(name_of(path), sys.stdin.buffer)
        return
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise FileError(f"{path} cannot be opened: {error.strerror}") from None
    with file:
        yield InputFile(name_of(path), file, Path(path).stat().st_size if file.seekable() else 0)


def whole_lines(chunks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Split at line ends. Memory is bounded: a longer line than the limit is cut just above it."""
    rest = b""
    for chunk in _with_line_feeds(chunks):
        lines = chunk.split(b"\n")
        lines[0] = rest if len(rest) > MAX_LINE_BYTES else rest + lines[0]
        rest = lines.pop()
        if lines:
            yield lines
    if rest:
        yield [rest]


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest
