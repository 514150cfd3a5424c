"""Array types, and the decorator for loops that numba compiles."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]

Item = TypeVar("Item", bound=Hashable)
Function = TypeVar("Function", bound=Callable[..., Any])


def factorised(items: Iterable[Item]) -> tuple[list[Item], Ints]:
    """Each item once, and where among those each of `items` is."""
    numbers: dict[Item, int] = defaultdict(count().__next__)
    which = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), which


def small_numbers(numbers: Sequence[int]) -> Ints:
    """A column of numbers under 256, which numpy takes fastest as bytes."""
    return np.frombuffer(bytes(numbers), np.uint8).astype(np.int64)


def rising_order(numbers: NDArray[np.integer[Any]]) -> Ints:
    """`argsort`, with negatives last. numpy sorts 16 bits by radix, which is several times faster.

    >>> rising_order(np.array([70_000, -1, 3, 1 << 40])).tolist()
    [2, 0, 3, 1]
    """
    return np.lexsort(np.ascontiguousarray(numbers[:, None]).view("<u2").T)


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


def _prefetch(_: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(call, [address, *hints])

    return numba.void(array, numba.int64), emit


# Two instructions for kernels, which numba has no names for.
# The zero bits above the highest one of a number other than 0.
leading_zeros: Callable[[int], int] = numba.extending.intrinsic(_leading_zeros)
# Start to load an item of a flattened array, so that a later step need not wait for memory.
prefetch: Callable[[NDArray[Any], int], None] = numba.extending.intrinsic(_prefetch)
