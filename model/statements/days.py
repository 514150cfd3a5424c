"""Sets of days, which may name the weekend before it is known whose weekend that is."""

from functools import lru_cache
from typing import NamedTuple

USUAL_WEEKEND = frozenset({5, 6})  # Monday is 0


class Days(NamedTuple):
    """A digit for each day, `e` for the weekend, `v` for its eve, and `w` for the working week.

    >>> sorted(Days("w", left_out="0").on(frozenset({4, 5})))
    [1, 2, 3, 6]
    """

    named: str = "we"
    left_out: str = ""

    def on(self, weekend: frozenset[int] = USUAL_WEEKEND) -> frozenset[int]:
        return _numbers(self.named, self.left_out, weekend)

    @property
    def are_few(self) -> bool:
        """A statement about most of the week is not news on any one day."""
        return len(self.on()) <= 4


EVERY_DAY = Days()


@lru_cache(maxsize=1024)
def _numbers(named: str, left_out: str, weekend: frozenset[int]) -> frozenset[int]:
    def letters(day: int) -> set[str]:
        return {str(day), "e" if day in weekend else "w", "v" * ((day + 1) % 7 in weekend)}

    return frozenset(
        day for day in range(7) if letters(day) & set(named) and not letters(day) & set(left_out)
    )
