"""Many texts as one array of code points, so that numpy can work on all of them at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Ints

Points = NDArray[np.uint32]

LINE_END = ord("\n")
_CODEC = ("utf-32-le", "surrogatepass")


class CodePoints(NamedTuple):
    """Each text is followed by a `LINE_END`, whose position is in `ends`.

    >>> batch = CodePoints.of(["é", "", "ab"])
    >>> batch.ends.tolist(), batch.strings()
    ([1, 2, 5], ['é', '', 'ab'])
    """

    points: Points
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "CodePoints":
        points = np.frombuffer("\n".join([*texts, ""]).encode(*_CODEC), "<u4")
        return cls(points, np.array([len(text) + 1 for text in texts], np.int64).cumsum() - 1)

    def strings(self) -> list[str]:
        joined, ends = string_of(self.points), self.ends.tolist()
        return [joined[before + 1 : end] for before, end in zip([-1, *ends], ends, strict=False)]


def string_of(points: Points) -> str:
    return points.astype("<u4", copy=False).tobytes().decode(*_CODEC)
