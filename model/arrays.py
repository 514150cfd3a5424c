"""Array types, and the decorator for loops that numba compiles."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numba.core import cgutils
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache the machine code on disk, and run without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def loop(function: Function) -> Function:
    """A kernel that makes no arrays. It skips reference counting, which can double its time."""
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
    return cast(Function, compiled(function))


def inlined(function: Function) -> Function:
    """A small step of a kernel, compiled into its callers."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _leading_zeros(_: Any, number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.true_bit)

    return number(number), emit


# For kernels: of a number other than 0. It is one instruction, which numba has no name for.
leading_zeros: Callable[[int], int] = numba.extending.intrinsic(_leading_zeros)
