"""Work through a column at the speed of `map`, without letting one bad item stop the rest."""

from collections.abc import Iterator
from typing import TypeVar

Result = TypeVar("Result")

Faults = dict[int, Exception]  # by position


def gathered(
    calls: Iterator[Result], errors: tuple[type[Exception], ...], stand_in: Result
) -> tuple[list[Result], Faults]:
    """The results of a `map`, with a stand-in for each call that raised one of the errors.

    >>> numbers, faults = gathered(map(int, "1x3"), (ValueError,), 0)
    >>> numbers, list(faults)
    ([1, 0, 3], [1])
    """
    results: list[Result] = []
    faults: Faults = {}
    while True:
        try:
            results.extend(calls)
            return results, faults
        except errors as error:
            faults[len(results)] = error.with_traceback(None)
            results.append(stand_in)
