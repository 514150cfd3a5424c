"""A request's tips as columns, without those whose id or date is unusable."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import lru_cache
from itertools import repeat
from math import nan
from typing import NamedTuple

from msgspec.structs import astuple

from timely_tips.model.clock.local_time import local_time
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.selection.columns import columns_of
from timely_tips.model.selection.request import BadTip, Tip
from timely_tips.model.selection.visit import day_number


class Candidates(NamedTuple):
    ids: Sequence[str | int] = ()
    texts: Sequence[str] = ()
    langs: Sequence[str | None] = ()
    authors: Sequence[str | int | None] = ()
    written: Sequence[float] = ()  # day numbers on the visit's clock; NaN if unknown
    likes: Sequence[float | None] = ()


def candidates_among(tips: Sequence[Tip], zone: tzinfo | None) -> tuple[Candidates, list[BadTip]]:
    if not tips:
        return Candidates(), []
    ids, texts, langs, authors, stamps, likes = columns_of(
        map(astuple, tips), len(Candidates._fields)
    )
    try:
        written = list(map(_day_written, stamps, repeat(zone)))
        if len(set(ids)) == len(ids) or len(set(zip(ids, texts, strict=True))) == len(set(ids)):
            return Candidates(ids, texts, langs, authors, written, likes), []
    except InvalidInputError:
        pass
    usable, bad_tips = _sifted(tips, zone)
    return candidates_among(usable, zone)[0], bad_tips


def _sifted(tips: Sequence[Tip], zone: tzinfo | None) -> tuple[list[Tip], list[BadTip]]:
    usable, bad_tips = [], []
    texts: dict[str | int, str] = {}
    for tip in tips:
        try:
            _day_written(tip.created_at, zone)
        except InvalidInputError as error:
            bad_tips.append(BadTip(tip.id, f"`created_at`: {error}"))
            continue
        if texts.setdefault(tip.id, tip.text) == tip.text:
            usable.append(tip)  # the same tip twice is a duplicate, not an error
        else:
            bad_tips.append(BadTip(tip.id, "an earlier tip has this id and another text"))
    return usable, bad_tips


@lru_cache(maxsize=1 << 16)
def _day_written(stamp: str | float | None, zone: tzinfo | None) -> float:
    return nan if stamp is None or stamp == "" else day_number(local_time(stamp, zone)[0])
