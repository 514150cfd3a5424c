"""Recognise news that is true only for a while: "special today", "closed until August 2011"."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from itertools import islice
from math import isnan
from typing import NamedTuple

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_SEASON_ENDS = {"spring": 6, "summer": 9, "fall": 12, "autumn": 12, "winter": 12}
_DEADLINE = r"(?:until|till?|thru|through|ends?|expires?|re-?open(?:s|ing)?|open(?:s|ing)|coming)"
_FILLER = r"(?: (?:the|on|in|of|end|early|mid|late|\w+day,?)\b){0,4}[ -]"
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"\b(?:(?P<deadline>{_DEADLINE}){_FILLER})?"
    rf"(?:(?:(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{_MONTH}|{'|'.join(_SEASON_ENDS)})\b"
    rf"(?: (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?:of )?(?P<year>{_YEAR}))?"
    rf"|(?P<digits>\d\d?/\d\d?(?:/(?:{_YEAR}|\d\d))?)|(?P<bare_year>{_YEAR}))\b"
)
# Each with the days that it lasts, from the start of the day on which it was written.
_PASSING = {
    r"today|toni(?:ght|te+)|2nite|this (?:morning|afternoon|evening)|right now": 1.25,
    r"tomorrow": 2.25,
    r"this (?:week-?end|week|(?:mon|tues|wednes|thurs|fri|satur|sun)day)": 8,
    r"next (?:week-?end|week|(?:mon|tues|wednes|thurs|fri|satur|sun)day)": 15,
    r"this month": 32,
    r"next month": 63,
}
_PASSING_TIME = re.compile(r"\b(?:(" + ")|(".join(_PASSING) + r"))\b")
_TEMPORARY = re.compile(
    r"\b(?:temporarily closed|closed (?:temporarily|for (?:renovat|remodel|repair|construc)\w+)"
    r"|under (?:renovation|construction)|(?:coming|opening|reopening|closing) soon|now hiring"
    r"|grand opening|soft opening|limited time|not open yet|until further notice)\b"
)
_TEMPORARY_DAYS = 180
_NEWS = re.compile(
    r"[$%]|\b(?:specials?|free|clos(?:ed|ing)|(?:re-?)?open(?:s|ing)?|sale|off|only|live|deal|promo"
    r"|event|party|show|concert|fest\w*|tasting|playing|out of|on tap|half|coupon|discount|join)\b"
)
_LASTING = re.compile(
    r"\b(?:every|each|annual\w*|yearly|always|usually|since|est|established|as of|from \w+ (?:to|"
    r"through|thru|until|till?)|still|even today|to this day|seasonal\w*|usa today|today show"
    r"|start(?:ed|ing)|effective|founded)\b"
)
_REVIEW = re.compile(r"\b(?:had|tried|ordered|got|ate|went|came|was|were|try|get|order|call)\b")
_HOLIDAYS = {(1, 1), (2, 14), (3, 17), (5, 5), (7, 4), (10, 31), (12, 24), (12, 25), (12, 31)}
_MAX_DATES = 8  # in a sentence
_SHORT_REMARK = 45  # characters


class OneOff(NamedTuple):
    """When news ends: some days after it was written, or on a date."""

    quote: str
    lasts: float = 0
    year: int = 0  # 0 for the first year that fits
    month: int = 0
    day: int = 31

    def is_over(self, written: float, visit: float) -> bool:
        """Both times are day numbers. News with no date, its own or the tip's, stays."""
        if self.year:
            return visit >= self._end(self.year)
        if isnan(written):
            return False
        if not self.month:
            return visit >= int(written) + self.lasts
        # A date a little before the tip was written is a past one, not next year's.
        year = date.fromordinal(int(written)).year
        ends = (self._end(year + later) for later in (-1, 0, 1))
        return visit >= next(end for end in ends if end > written - 30)

    def _end(self, year: int) -> float:
        day = min(max(self.day, 1), monthrange(year, self.month)[1])
        return date(year, self.month, day).toordinal() + 1.25


def one_off_in(sentences: Sequence[str]) -> OneOff | None:
    """The passing news that a tip is mainly about. An aside does not make a whole tip stale."""
    length = sum(map(len, sentences))
    for position, sentence in enumerate(sentences):
        is_main = len(sentence) >= length / 3 or (position == 0 and length < 120)
        found = is_main and (_dated(sentence) or _passing(sentence, length))
        if found and not _LASTING.search(sentence):
            return found
    return None


def _passing(sentence: str, tip_length: int) -> OneOff | None:
    if found := _PASSING_TIME.search(sentence):
        is_remark = tip_length <= _SHORT_REMARK or _NEWS.search(sentence)
        if is_remark and (not _REVIEW.search(sentence) or re.search("special|only|free", sentence)):
            return OneOff(found[0], list(_PASSING.values())[(found.lastindex or 1) - 1])
    found = _TEMPORARY.search(sentence)
    return OneOff(found[0], _TEMPORARY_DAYS) if found else None


def _dated(sentence: str) -> OneOff | None:
    latest = None
    for found in islice(_DATE.finditer(sentence), _MAX_DATES):
        year, month, day = _numbers(found)
        if 1 <= month <= 12 and _is_news(sentence, found, year, month, day):
            latest = OneOff(found[0], year=year, month=month, day=day or 31)
    return latest


def _is_news(sentence: str, found: re.Match[str], year: int, month: int, day: int) -> bool:
    if deadline := found["deadline"]:
        # "Patio open until October" is true every year; a closure or an exact date is not.
        is_change = "closed" in sentence or deadline.endswith("ing")
        return bool(year or day) or (is_change and found["month"] not in _SEASON_ENDS)
    if not day or (not year and (found["digits"] or (month, day) in _HOLIDAYS)):
        return False  # 1/2 is a half, and July 4th comes every year
    return bool(_NEWS.search(sentence)) and not _REVIEW.search(sentence)


def _numbers(found: re.Match[str]) -> tuple[int, int, int]:
    """Year, month and day, with 0 for what is not given."""
    if found["bare_year"]:
        return int(found["bare_year"]), 12, 0
    if found["digits"]:
        month, day, *rest = map(int, found["digits"].split("/"))
        month, day = (day, month) if month > 12 and rest else (month, day)
        return (rest[0] + 2000 * (rest[0] < 100) if rest else 0), month, day
    month = _SEASON_ENDS.get(found["month"]) or _MONTHS.index(found["month"][:3]) + 1
    return int(found["year"] or 0), month, int(found["day"] or found["day_first"] or 0)
