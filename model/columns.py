"""Steps that several kernels take over a column."""

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import loop


@loop
def holds(column: Ints, start: int, end: int, wanted: int) -> bool:
    """Whether `column[start:end]` holds a value. With no branch, it takes several at a time."""
    found = False
    for row in range(start, end):
        found |= column[np.uint64(row)] == wanted
    return found
