"""The decorators for loops that numba compiles."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from timely_tips.model.code_cache import CodeCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return _compiled(function)


def loop(function: Function) -> Function:
    """A kernel that makes no arrays. It skips reference counting, which can double its time."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A small step of a kernel, compiled into its callers."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _compiled(function: Function, **options: bool) -> Function:
    options |= {"nogil": True, "no_cfunc_wrapper": True}  # nothing calls these from C
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    dispatcher._cache = CodeCache(function)
    return cast(Function, dispatcher)
