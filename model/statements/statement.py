"""Read a tip's statements."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from timely_tips.model.arrays import Bools
from timely_tips.model.statements.cues import Cues
from timely_tips.model.statements.one_offs import OneOff, one_off_in
from timely_tips.model.statements.schedule import Schedule, schedule_of
from timely_tips.model.text.tokens import Tokens

_SCHEDULE, _ONE_OFF = 1, 2

# A statement has one of these cues, so nine tips in ten need no closer look. 0 is any number.
_SCHEDULE_CUES = (
    "monday, tuesday, wednesday, wednsday, wedsday, wenesday, thursday, friday, saturday, sunday, "
    "mon, tue, wed, thu, thur, fri, sat 0, sun 0, sat sun, and sun, sat night, sun night, "
    "sun brunch, sat brunch, m f, m th, m w, weekday, weeknight, weekend, wknd, wkend, midweek, "
    "the week, week day, week night, week end, mid week, noon, midnight, all day, all hours, "
    "anytime, any time, any hour, the clock, day and, day or, breakfast for, 24/7, 24x7, 24hr, "
    "24hrs, 24hours, 0 hour, 0 hr, all year, year round, 0 0, 0 to, 0 til, 0 till, 0 until, "
    "0 close, after 0, before 0, until 0, til 0, till 0, at 0, from 0, between 0, "
    "0 am, 0 pm, 0 p, 0 a"
)
_ONE_OFF_CUES = (
    "today, tonight, tonite, 2nite, tomorrow, right now, this morning, this afternoon, "
    "this evening, this week, this weekend, this month, next week, next weekend, next month, "
    "closed, renovation, construction, soon, hiring, opening, opens, reopen, reopens, reopening, "
    "limited time, open yet, further notice, until 0, til 0, till 0, thru 0, through 0, ends 0, "
    "expires, on 0, spring 0, summer 0, fall 0, autumn 0, winter 0, "
    "jan, feb, mar, apr, may 0, 0 may, of may, until may, jun, jul, aug, sep, sept, oct, nov, dec, "
    "january, february, march, april, june, july, august, september, october, november, december, "
) + ", ".join(
    f"this {day}day, next {day}day"
    for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
)

_ABBREVIATION = re.compile(
    r"\b(?:([ap])\.m\b\.?|(mon|tues?|weds?|thu|thurs?|fri|jan|feb|aug|sept?|oct|nov|dec)\.)"
)
_SENTENCE_END = re.compile(r"[!?;\n]+|\.(?!\d)")
_TYPOGRAPHY = str.maketrans({"’": "'", "–": "-", "—": "-", "~": "-", "\xa0": " "})
_ALL_YEAR = re.compile(r"\b(?:year[ -]round|all year|any time of (?:the )?year)\b")


class Statement(NamedTuple):
    schedule: Schedule | None
    one_off: OneOff | None
    all_year: str | None  # the words that say so


def statements_in(texts: Sequence[str], tokens: Tokens, english: Bools) -> dict[int, Statement]:
    """By position, what some of the English texts say about when they hold."""
    cues = _cues().flags_by_text(tokens) * english
    cued = cues.nonzero()[0].tolist()
    return {at: found for at in cued if (found := _statement(texts[at], cues.item(at)))}


@cache
def _cues() -> Cues:
    return Cues({_SCHEDULE: _SCHEDULE_CUES, _ONE_OFF: _ONE_OFF_CUES})


def _statement(text: str, cues: int) -> Statement | None:
    text = text.lower() if text.isascii() else text.lower().translate(_TYPOGRAPHY)
    if "." in text.rstrip("."):
        text = _ABBREVIATION.sub(lambda short: short[2] or short[1] + "m", text)
    sentences = [" ".join(words) for part in _SENTENCE_END.split(text) if (words := part.split())]
    all_year = "year" in text and _ALL_YEAR.search(text)
    statement = Statement(
        schedule_of(sentences) if cues & _SCHEDULE else None,
        one_off_in(sentences) if cues & _ONE_OFF else None,
        all_year[0] if all_year else None,
    )
    return statement if any(statement) else None
