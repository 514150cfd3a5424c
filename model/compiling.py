"""The decorators for loops that numba compiles, and a way to run them without it.

Loading numba takes longer than scoring a few tips, and compiling takes many seconds. So a command
with little to do runs the same loops `from_source`.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from timely_tips.model.disk_cache import DiskCache

Function = TypeVar("Function", bound=Callable[..., Any])

_ZERO = np.int64(0)
_is_from_source = ContextVar("is_from_source", default=False)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return cast(Function, _Kernel(function))


def loop(function: Function) -> Function:
    """A kernel that makes no arrays. It skips reference counting, which can double its time."""
    return cast(Function, _Kernel(function, _nrt=False))


def inlined(function: Function) -> Function:
    """A small step of a kernel, compiled into its callers."""
    return cast(Function, _Kernel(function, inline="always"))


@contextmanager
def from_source() -> Iterator[None]:
    """Have this thread run kernels as plain Python, which is some hundreds of times slower.

    Whole numbers come out as they do from machine code, provided that a kernel puts a byte through
    `int` before any sum that may not fit in one. Fractions may differ in their last digits.

    >>> from timely_tips.model.text.words import mix
    >>> with from_source():
    ...     key = mix(np.int64(1 << 62), 12345)
    >>> int(key) == mix(1 << 62, 12345)
    True
    """
    before = _is_from_source.set(True)
    try:
        with np.errstate(over="ignore"):  # hashes are meant to wrap around
            yield
    finally:
        _is_from_source.reset(before)


def slow_from_source(function: Function) -> Function:
    """For a function that runs kernels over a word list, and depends on its arguments alone.

    From source that may take a second, so its result is then kept on disk for later commands.
    """
    files = DiskCache(function, ".pickle")

    @wraps(function)
    def remembering(*arguments: Any) -> Any:
        if not _is_from_source.get():
            return function(*arguments)
        if stored := files.load(key := pickle.dumps(arguments)):
            return pickle.loads(stored)
        files.save(key, pickle.dumps(result := function(*arguments)))
        return result

    return cast(Function, remembering)


class _Kernel:
    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options
        self._files = DiskCache(function, ".nbc")

    def __call__(self, *arguments: Any) -> Any:
        if _is_from_source.get():
            return self._source(*map(_as_numba_sees, arguments))
        return self._compiled(*arguments)

    def __getattr__(self, name: str) -> Any:
        """When one kernel calls another, numba takes this object for its own."""
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._compiled, name)

    @cached_property
    def _compiled(self) -> Any:
        import numba

        from timely_tips.model.code_cache import CodeCache

        options = {"nogil": True, "no_cfunc_wrapper": True}  # nothing calls these from C
        dispatcher = numba.njit(error_model="numpy", **options, **self._options)(self._function)
        dispatcher._cache = CodeCache(self._files)
        return dispatcher

    @cached_property
    def _source(self) -> Callable[..., Any]:
        """The function, with the names that it uses bound to what they mean to numba."""
        function = self._function
        names = function.__globals__ | {"int": _int64}
        for name in names.keys() & function.__code__.co_names:
            names[name] = _as_numba_sees(names[name])
        return FunctionType(function.__code__, names, argdefs=function.__defaults__)


def _as_numba_sees(value: Any) -> Any:
    """The fields of a record are attributes, and one kernel calls another directly."""
    if isinstance(value, np.dtype) and value.names:
        return np.dtype((np.record, value))
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view(_as_numba_sees(value.dtype))
    return value._source if isinstance(value, _Kernel) else value


def _int64(number: Any) -> np.int64:
    """Five times as fast as calling `np.int64`."""
    return _ZERO + int(number)
