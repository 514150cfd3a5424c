"""Find the hours of the day that a sentence names.

Hours count from midnight and run on past 24, since 1am belongs to the night before.
"""

import math
import re
from itertools import islice
from typing import NamedTuple

DAY_STARTS, DAY_ENDS = 5, 29
EVENING = (17, 26)

_MAX_SPANS = 16  # in a sentence
_NOT_A_TIME = (
    r"(?! ?(?:%|\$|/|[.,:-]?\d|(?:min|hour|hr|day|week|month|year|yr|star|people|person|ppl|of"
    r"|dollar|buck|cent|time|drink|beer|visit|piece|plate|dish|item|block|guest|oz|or more)"
    r"(?:e?s|utes?)?\b))"
)
_CLOCK = r"(?>(?:\d{1,2}(?:[:.]?[0-5]\d)?(?: ?[ap]m|[ap]|ish)?|noon|midnight)\b)"
_TO = r" ?(?:-|to|till?|until|thru) ?"
_END = rf"(?:{_CLOCK}|clos(?:e|ing)\b)"
_BEFORE = r"(?<![\w$#/.:-])"
_HOURS = re.compile(
    rf"\b(?=[\dabefmnostu]){_BEFORE}(?:(?P<start>{_CLOCK})(?:{_TO}|(?P<and> and ))(?P<end>{_END})"
    rf"|(?P<word>after|(?:start|begin|open)(?:s|ing|ning)? at|from|before|until|till?|ends at|at) "
    rf"(?P<time>{_CLOCK})(?!{_TO}{_END})){_NOT_A_TIME}"
)
_DIGIT = re.compile("[0-9]")
_PIECES = re.compile(r"(\d{1,2}?)[:.]?([0-5]\d)?(?!\d) ?([ap])?")
_IS_CLOCK = re.compile(r"[apn:]|clos")  # am, pm, noon, midnight, minutes or closing
_ABOUT_TIME = re.compile(r"\b(?:happy h|hh\b|brunch|lunch|breakfast|dinner|open|special)")
_MORNING = re.compile(r"\b(?:breakfast|brunch|morning)")
_NOT_YET = re.compile(r"(?:\bnot|n't|\bno)\b(?: \w+){0,3} $")
_STOPS = re.compile(r"\b(?:stops?|ends?|clos(?:es?|ed|ing)|last call)\b")
_PART = re.compile(r"(?:\b|week)(morning|afternoon|evening|night|nite)(?:s|ly)?\b")
_PARTS = {"morning": (6, 12), "afternoon": (12, 18)}


class Span(NamedTuple):
    start: int
    end: int  # not included
    # An open end, as in "before 6pm", holds for many hours but is news only for a few.
    peak_start: int
    peak_end: int
    quote: str


def hours_in(sentence: str, names_a_day: bool) -> list[Span]:
    """The spans named. A bare "4-6" is a time only beside a day or a meal.

    >>> [span[:2] for span in hours_in("happy hour 4-6:30 and 10pm to 1am", False)]
    [(16, 19), (22, 25)]
    """
    spans = []
    has_clock = _DIGIT.search(sentence) or "noon" in sentence or "midnight" in sentence
    for found in islice(_HOURS.finditer(sentence), _MAX_SPANS if has_clock else 0):
        clocks = found["time"] or found["start"] + found["end"]
        if not (_IS_CLOCK.search(clocks) or names_a_day or _ABOUT_TIME.search(sentence)):
            continue
        before = sentence[max(found.start() - 40, 0) : found.start()]
        if found["word"]:
            span = _open_span(found, before, names_a_day, bool(_MORNING.search(sentence)))
        elif found["and"] and not before.endswith("between "):
            continue
        else:
            span = _closed_span(found, bool(_MORNING.search(sentence)))
        if span:
            spans.append(span)
    if not spans and names_a_day:
        for found in _PART.finditer(sentence):
            start, end = _PARTS.get(found[1], EVENING)
            spans.append(Span(start, end, start, end, found[1]))
    return spans


def _closed_span(found: re.Match[str], morning: bool) -> Span | None:
    starts = _readings(found["start"])
    ends = [26.0] if found["end"].startswith("clos") else _readings(found["end"])
    pairs = [(start, start + ((end - start) % 24 or 12)) for start in starts for end in ends]
    if not pairs:
        return None

    # Of the ways to read "11-4", take a short one that starts at a usual hour.
    def oddness(pair: tuple[float, float]) -> tuple[bool, bool, float]:
        start, length = pair[0], pair[1] - pair[0]
        return length > 12, start < (6 if morning or length > 5 else 9), start

    start, end = min(pairs, key=oddness)
    if start < DAY_STARTS - 1:
        start, end = start + 24, end + 24
    return Span(int(start), math.ceil(end), int(start), math.ceil(end), found[0])


def _open_span(found: re.Match[str], before: str, names_a_day: bool, morning: bool) -> Span | None:
    readings = [time + 24 * (time < DAY_STARTS) for time in _readings(found["time"])]
    if not readings:
        return None
    # With no am or pm, "after 9" is in the evening, and "breakfast until 11" in the morning.
    time = min(readings, key=lambda time: abs(time - (12 if morning else 17.9)))
    start, end, word = int(time), math.ceil(time), found["word"]
    if word == "at" and _STOPS.search(before):
        word = "ends at"
    if word == "at":
        return Span(start - 2, end + 3, start - 1, end + 2, found[0]) if names_a_day else None
    ends_then = word in ("before", "until", "til", "till", "ends at")
    if ends_then and (word == "ends at" or not _NOT_YET.search(before)):
        return Span(DAY_STARTS, end, max(end - 3, DAY_STARTS), end, found[0])
    return Span(start, DAY_ENDS, start, min(start + 5, DAY_ENDS), found[0])


def _readings(clock: str) -> list[float]:
    """The hours from 0 to 24 that a clock time may mean."""
    if clock in ("noon", "midnight"):
        return [12.0 if clock == "noon" else 0.0]
    pieces = _PIECES.match(clock)
    if pieces is None or int(pieces[1]) > 24:
        return []
    hour, minutes = int(pieces[1]), int(pieces[2] or 0) / 60
    if pieces[2] and not pieces[3] and ":" not in clock and (len(clock) < 4 or "." in clock):
        return []  # a price or a plain number
    if hour > 12 or clock.startswith("0"):
        return [hour % 24 + 12 * (hour < 12 and pieces[3] == "p") + minutes]
    halves = {"a": [0], "p": [12], None: [0, 12]}[pieces[3]]
    return [hour % 12 + half + minutes for half in halves]
