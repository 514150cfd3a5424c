"""Files that save work between processes. Any of them may be deleted.

A file's name is a hash of all that went into it, so a stale one is never found, and releases and
processes can share a folder.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128, xxh3_128_digest, xxh3_128_hexdigest

_OUR_IMPORT = re.compile(r"^(?:from|import) (timely_tips[\w.]*)(?: import (\([^)]*|.*))?", re.M)
_CHECKSUM_BYTES = 16
_BESIDE_SOURCE = Path(__file__).with_name("__pycache__") / "compiled"


class DiskCache:
    """What was made of one function. It is lost when any source that it could depend on changes."""

    def __init__(self, function: Callable[..., Any], suffix: str) -> None:
        self._name, self._suffix = f"{function.__module__}.{function.__qualname__}", suffix
        # Read now, as it is imported: an upgrade may replace the files before the first call.
        self._sources = _fingerprint(function.__module__)

    def load(self, key: bytes) -> bytes | None:
        """None if no sound file can be read."""
        for folder in _folders():
            with suppress(OSError):
                stored = (folder / self._file_name(key)).read_bytes()
                checksum, contents = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == xxh3_128_digest(contents):
                    return contents
        return None

    def save(self, key: bytes, contents: bytes) -> None:
        """In the first folder that can be written to, if there is one."""
        for folder in _folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / self._file_name(key)).write_bytes(xxh3_128_digest(contents) + contents)
                return

    def _file_name(self, key: bytes) -> str:
        digest = xxh3_128(
            repr((self._sources, sys.implementation.cache_tag, np.__version__)).encode()
        )
        digest.update(key)
        return f"{self._name}-{digest.hexdigest()}{self._suffix}"


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _BESIDE_SOURCE
    with suppress(RuntimeError):  # a user with no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "timely-tips/code"


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source, and of all that it imports from this project."""
    source = Path(sys.modules[module].__file__ or "").read_text("utf-8")
    imported = {
        name
        for parent, names in _OUR_IMPORT.findall(source)
        for name in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", names)))
        if name in sys.modules
    }
    return xxh3_128_hexdigest("".join([source, *map(_fingerprint, sorted(imported))]).encode())
