"""Recognise news that is true only for a while: "special today", "closed until August 2011"."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from math import isnan
from typing import NamedTuple

from timely_tips.model.statements.grammar import Clause, StatedDate
from timely_tips.model.statements.lexer import Symbol

_DATING = frozenset({"date", "year", "passing", "temporary"})
_BEFORE_A_DATE = frozenset({"date_filler", "of", "days", "comma", "to"})
_HOLIDAYS = {(1, 1), (2, 14), (3, 17), (5, 5), (7, 4), (10, 31), (12, 24), (12, 25), (12, 31)}
# Chosen, in characters: a tip this short is about its one remark, or about its first sentence.
_SHORT_REMARK, _SHORT_TIP = 45, 120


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


def one_off_in(clauses: Sequence[Clause]) -> OneOff | None:
    """The passing news that a tip is mainly about. An aside does not make a whole tip stale."""
    length = sum(clause.length for clause in clauses)
    for position, clause in enumerate(clauses):
        is_main = clause.length >= length / 3 or (position == 0 and length < _SHORT_TIP)
        may_be_news = not _DATING.isdisjoint(clause.kinds) and "lasting" not in clause.kinds
        if is_main and may_be_news and (found := _dated(clause) or _passing(clause, length)):
            return found
    return None


def _passing(clause: Clause, tip_length: int) -> OneOff | None:
    is_remark = tip_length <= _SHORT_REMARK or "news" in clause.kinds
    is_news = is_remark and (not _is_review(clause) or "bargain" in clause.kinds)
    for symbol in clause.symbols:
        if lasts := (is_news and symbol.kinds.get("passing")) or symbol.kinds.get("temporary"):
            return OneOff(symbol.text.strip(), float(lasts))
    return None


def _is_review(clause: Clause) -> bool:
    return "past" in clause.kinds or "request" in clause.kinds


def _dated(clause: Clause) -> OneOff | None:
    """The last date that ends the news."""
    latest, deadline = None, None
    for symbol in clause.symbols:
        kinds = symbol.kinds
        if "date" in kinds or "year" in kinds:
            stated = kinds.get("date") or StatedDate(kinds["year"], 12)
            if _ends_news(clause, deadline, symbol, stated):
                quote = (deadline.text if deadline else "") + symbol.text
                latest = OneOff(quote.strip(), 0, stated.year, stated.month, stated.day or 31)
        if "deadline" in kinds:
            deadline = symbol
        elif _BEFORE_A_DATE.isdisjoint(kinds):
            deadline = None
    return latest


def _ends_news(clause: Clause, deadline: Symbol | None, symbol: Symbol, stated: StatedDate) -> bool:
    year, month, day = stated
    if deadline:
        # "Patio open until October" is true every year; a closure or an exact date is not.
        is_change = "shut" in clause.kinds or deadline.kinds["deadline"] == "change"
        return bool(year or day) or (is_change and "season" not in symbol.kinds)
    if not day or (not year and ("in_digits" in symbol.kinds or (month, day) in _HOLIDAYS)):
        return False  # 1/2 is a half, and July 4th comes every year
    return "news" in clause.kinds and not _is_review(clause)
