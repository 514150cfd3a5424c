"""A venue's tips without those whose id or date is unusable."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache
from itertools import repeat
from math import nan
from typing import NamedTuple

from timely_tips.model.clock.local_time import local_time
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import BadTip, Tip
from timely_tips.model.ranking.visit import day_number


class Candidates(NamedTuple):
    tips: Sequence[Tip]
    positions: Sequence[int]  # of those, among all the venue's tips
    written: list[float]  # day numbers on the visit's clock; NaN if unknown
    unusable: list[BadTip]


def candidates_among(tips: Sequence[Tip], zone: tzinfo | None) -> Candidates:
    zone = _interned(zone)
    if len({tip.id for tip in tips}) == len(tips):
        with suppress(InvalidInputError):
            stamps = [tip.created_at for tip in tips]
            written = list(map(_day_written, stamps, repeat(zone)))
            return Candidates(tips, range(len(tips)), written, [])
    usable, written, unusable = [], [], []
    texts: dict[str | int, str] = {}
    for position, tip in enumerate(tips):
        try:
            day = _day_written(tip.created_at, zone)
        except InvalidInputError as error:
            unusable.append(BadTip(tip.id, f"`created_at`: {error}"))
            continue
        if texts.setdefault(tip.id, tip.text) == tip.text:
            usable.append(position)  # the same tip twice is a duplicate, not an error
            written.append(day)
        else:
            unusable.append(BadTip(tip.id, "an earlier tip has this id and another text"))
    return Candidates([tips[at] for at in usable], usable, written, unusable)


@lru_cache(maxsize=1024)
def _interned(zone: tzinfo | None) -> tzinfo | None:
    """One object for equal offsets, which are slow to compare."""
    return zone


@lru_cache(maxsize=1 << 16)
def _day_written(stamp: str | float | None, zone: tzinfo | None) -> float:
    return nan if stamp is None or stamp == "" else day_number(local_time(stamp, zone)[0])
