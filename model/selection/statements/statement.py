"""Read a tip's statements, and let them overrule its phrases."""

import re
from typing import NamedTuple

from timely_tips.model.selection.statements.one_offs import OneOff, one_off_in
from timely_tips.model.selection.statements.schedule import Schedule, schedule_of

# Every statement holds a digit or one of these, so most tips need no closer look.
CUE_WORDS = (
    "monday tuesday wednesday wednsday wedsday wenesday thursday friday saturday sunday "
    "mon tue wed thu thur fri sat sun m weekday weeknight weekend wknd wkend week midweek month "
    "noon midnight day hours anytime clock breakfast nightly year today tonight tonite tomorrow "
    "morning afternoon evening now until till til thru through closed opening reopening reopens "
    "opens soon renovation construction limited yet january february march april june july "
    "august september october november december any"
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


def statement_in(text: str) -> Statement | None:
    """What an English text says about when it holds, if anything."""
    text = text.lower() if text.isascii() else text.lower().translate(_TYPOGRAPHY)
    if "." in text:
        text = _ABBREVIATION.sub(lambda short: short[2] or short[1] + "m", text)
    sentences = [" ".join(words) for part in _SENTENCE_END.split(text) if (words := part.split())]
    all_year = _ALL_YEAR.search(text)
    statement = Statement(schedule_of(sentences), one_off_in(sentences), all_year and all_year[0])
    return statement if any(statement) else None
