"""Keep numba's machine code on disk.

numba's own cache checks only the file that defines a function, although constants and helpers from
other files are compiled in.
"""

import pickle
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from timely_tips.model.disk_cache import DiskCache


class CodeCache(NullCache):  # type: ignore[misc]
    """The cache of one function. Whatever cannot be read or written is compiled again."""

    def __init__(self, files: DiskCache) -> None:
        self._files = files

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not (code := self._files.load(_key(signature, context))):
            return None
        rtsys.initialize(context)  # all that loading needs; `context.refresh` takes half a second
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # those are addresses in this process
            self._files.save(_key(signature, compiled.target_context), dumps(compiled._reduce()))


def _key(signature: Any, context: Any) -> bytes:
    processor = context.codegen().magic_tuple()
    return repr((str(signature), processor, numba.__version__)).encode()
