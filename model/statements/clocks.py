"""Clock times as people write them, and the hours that they most likely mean.

Hours count from midnight and run on past 24, since 1am belongs to the night before. The usual
hours here are chosen, from how venues keep their days.
"""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import product
from math import ceil
from typing import Literal, NamedTuple

DAY_STARTS, DAY_ENDS = 5, 29

_DIGITS = re.compile(r"(\d\d??)(?:([:.]?)(\d\d))?")
# With no other hint, a range starts in the twelve hours from these: "10-12", and a long "7-3".
_USUAL_RANGE_FROM, _LONG_RANGE_FROM, _LONG_RANGE = 9, 6, 5


class Certainty(IntEnum):
    """How surely some digits are a time of day."""

    UNLIKELY = 0  # "4.50", "300"
    POSSIBLE = 1  # "4", "430": a time only beside a day or an occasion
    LIKELY = 2  # "4h", "noon": but perhaps a duration or a name, if it stands alone
    CERTAIN = 3  # "4:30", "4pm"


class Clock(NamedTuple):
    hour: float
    certainty: Certainty
    is_ambiguous: bool = False  # it may be twelve hours later or earlier

    @property
    def readings(self) -> tuple[float, ...]:
        return (self.hour % 12, self.hour % 12 + 12) if self.is_ambiguous else (self.hour % 24,)

    def after(self, earliest: float) -> float:
        """The first hour from `earliest` on at which a twelve-hour dial shows this time."""
        return earliest + (self.hour - earliest) % 12


class DayPart(NamedTuple):
    earliest: int  # a time "in" it is in the twelve hours from this one
    start: int  # what it means beside a day, as in "Friday night"
    end: int


DAY_PARTS = {
    "am": DayPart(0, 6, 12),
    "pm": DayPart(12, 12, 24),
    "morning": DayPart(1, 6, 12),
    "midday": DayPart(8, 11, 15),
    "afternoon": DayPart(11, 12, 18),
    "evening": DayPart(15, 17, 26),
    "night": DayPart(18, 17, 26),
    "small_hours": DayPart(0, 24, DAY_ENDS),
}


class Period(NamedTuple):
    """As written: "4-6", "after 9", "until noon" or "at 7pm"."""

    relation: Literal["range", "from", "until", "at", "alone"]
    clock: Clock
    end: Clock | None = None  # of a range

    @property
    def certainty(self) -> Certainty:
        both = self.clock.certainty, (self.end or self.clock).certainty
        return max(both) if max(both) > Certainty.POSSIBLE else min(both)


class Span(NamedTuple):
    start: int
    end: int  # not included
    # An open end, as in "before 6pm", holds for many hours but is news only for a few.
    peak_start: int
    peak_end: int
    is_guess: bool = False  # one of two readings, between which the tip's words must choose

    @classmethod
    def between(cls, start: float, end: float) -> "Span":
        return cls(int(start), ceil(end), int(start), ceil(end))


@lru_cache(maxsize=4096)
def clock_of(number: str, has_24_hour_clock: bool) -> Clock | None:
    """
    >>> clock_of("430", False).readings, clock_of("19:00", False).readings, clock_of("5.99", False)
    ((4.5, 16.5), (19.0,), None)
    """
    found = _DIGITS.fullmatch(number)
    if not found or (hour := int(found[1])) >= DAY_ENDS or (minutes := int(found[3] or 0)) >= 60:
        return None
    if found[2] == ":":
        certainty = Certainty.CERTAIN
    elif found[2] and minutes in (15, 30, 45):  # few prices end so
        certainty = Certainty.LIKELY
    elif minutes % 15 or hour > 24 or (len(number) == 3 and not minutes):
        certainty = Certainty.UNLIKELY
    else:
        certainty = Certainty.POSSIBLE
    is_literal = has_24_hour_clock and bool(found[2]) and hour > DAY_STARTS
    is_ambiguous = 1 <= hour <= 12 and int(number[0]) != 0 and not is_literal
    return Clock(hour + minutes / 60, certainty, is_ambiguous)


@lru_cache(maxsize=1024)
def spans_of(period: Period, hint: int | None) -> list[Span]:
    """What a period means. A `hint`, such as 5 for breakfast, is the earliest likely hour.

    >>> until = Period("until", clock_of("9:30", False))
    >>> [span.end for span in spans_of(until, 5)], [span.end for span in spans_of(until, None)]
    ([10], [10, 22])
    """
    clock, relation = period.clock, period.relation
    if period.end:
        span = _range(clock, period.end, hint)
        if hint is None and clock.is_ambiguous and period.end.is_ambiguous and span.end <= 12:
            later = Span.between(span.start + 12, span.end + 12)  # "9-10" may well be either
            return [span._replace(is_guess=True), later._replace(is_guess=True)]
        return [span]
    if not clock.is_ambiguous:
        return [_open_span(relation, clock.hour)]
    if hint is not None:
        return [_open_span(relation, clock.after(hint))]
    early, late = (_open_span(relation, hour) for hour in clock.readings)
    if clock.hour % 12 <= DAY_STARTS:
        # "Until 2" is in the afternoon, but a tip about dancing must not be hidden at night.
        return [late._replace(is_guess=True), Span(early.peak_start, early.peak_end, 0, 0, True)]
    if relation == "from" or clock.hour < 7:
        return [late]
    return [early._replace(is_guess=True), late._replace(is_guess=True)]


def _open_span(relation: str, hour: float) -> Span:
    hour = (hour - DAY_STARTS) % 24 + DAY_STARTS
    start, end = int(hour), ceil(hour)
    if relation == "from":
        return Span(start, DAY_ENDS, start, min(start + 5, DAY_ENDS))
    if relation == "until":
        end += 24 * (end == DAY_STARTS)
        return Span(DAY_STARTS, end, max(end - 3, DAY_STARTS), end)
    return Span(start - 2, end + 3, start - 1, start + 2)


def _range(first: Clock, last: Clock, hint: int | None) -> Span:
    """Of the ways to read "11-4", take a short one that starts and ends at usual hours."""

    def oddness(reading: tuple[float, float]) -> tuple[bool, bool, float]:
        start, length = reading
        usual = _LONG_RANGE_FROM if length > _LONG_RANGE else _USUAL_RANGE_FROM
        earliest = usual if hint is None else min(hint, DAY_PARTS["evening"].earliest)
        is_overnight = start + length >= DAY_ENDS or start < DAY_STARTS - 1 < start + length
        return length > 12, is_overnight, (start - earliest) % 24

    pairs = product(first.readings, last.readings)
    start, length = min(((start, (end - start) % 24 or 24) for start, end in pairs), key=oddness)
    start += 24 * (start < DAY_STARTS - 1)
    return Span.between(start, start + length)
