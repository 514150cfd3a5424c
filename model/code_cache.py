"""Keep numba's machine code on disk, under a name that changes with its sources.

numba's own cache checks only the file that defines a function, although constants and helpers from
other files are compiled in. Here a file's name is a hash of all that went into it, so a stale one
is never found, and releases and processes can share a folder. Any of the files may be deleted.
"""

import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

_OUR_IMPORT = re.compile(r"^(?:from|import) (timely_tips[\w.]*)(?: import (\([^)]*|.*))?", re.M)
_CHECKSUM_BYTES = 16
_BESIDE_SOURCE = Path(__file__).with_name("__pycache__") / "compiled"


class CodeCache(NullCache):  # type: ignore[misc]
    """The cache of one function. Whatever cannot be read or written is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Read now, as it is imported: an upgrade may replace the files before the first call.
        self._sources = _fingerprint(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in _folders():
            with suppress(OSError):
                stored = (folder / self._file_name(signature, context)).read_bytes()
                checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == xxh3_128_digest(code):
                    context.refresh()
                    return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses in this process
            return
        code = dumps(compiled._reduce())
        for folder in _folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                file = folder / self._file_name(signature, compiled.target_context)
                file.write_bytes(xxh3_128_digest(code) + code)
                return

    def _file_name(self, signature: Any, context: Any) -> str:
        processor = context.codegen().magic_tuple()
        tools = sys.implementation.cache_tag, numba.__version__, np.__version__
        key = repr((self._sources, str(signature), processor, tools))
        return f"{self._name}-{xxh3_128_hexdigest(key.encode())}.nbc"


def _folders() -> Iterator[Path]:
    """Code is looked for in each of these, and saved in the first that can be written to."""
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
