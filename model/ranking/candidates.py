"""A request's tips without those whose id or date is unusable."""

from collections.abc import Sequence
from datetime import tzinfo
from math import nan
from typing import NamedTuple

from timely_tips.model.clock.local_time import local_time
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import BadTip, Tip
from timely_tips.model.ranking.visit import day_number

_MAX_STAMPS = 1 << 16  # remembered, in all zones together


class Candidates(NamedTuple):
    tips: Sequence[Tip]
    ids: list[str | int]
    written: list[float]  # day numbers on the visit's clock; NaN if unknown


class Calendar:
    """Turns the times at which tips were written into day numbers, and remembers them."""

    def __init__(self) -> None:
        self._zones: dict[tzinfo | None, dict[str | float | None, float]] = {}
        self._stamps = 0

    def days_written(self, tips: Sequence[Tip], zone: tzinfo | None) -> list[float]:
        try:
            days = self._zones[zone]
            return [days[tip.created_at] for tip in tips]
        except KeyError:
            if self._stamps > _MAX_STAMPS:
                self._zones, self._stamps = {}, 0
        days = self._zones.setdefault(zone, {})
        new = {tip.created_at for tip in tips}.difference(days)
        self._stamps += len(new) or 1  # a zone takes room too
        for stamp in new:
            days[stamp] = _day_written(stamp, zone)
        return [days[tip.created_at] for tip in tips]


def candidates_among(
    tips: Sequence[Tip], calendar: Calendar, zone: tzinfo | None
) -> tuple[Candidates, list[BadTip]]:
    ids = [tip.id for tip in tips]
    if len(set(ids)) == len(ids):
        try:
            return Candidates(tips, ids, calendar.days_written(tips, zone)), []
        except InvalidInputError:
            pass
    tips, bad_tips = _sifted(tips, zone)
    return Candidates(tips, [tip.id for tip in tips], calendar.days_written(tips, zone)), bad_tips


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


def _day_written(stamp: str | float | None, zone: tzinfo | None) -> float:
    return nan if stamp is None or stamp == "" else day_number(local_time(stamp, zone)[0])
