"""Find the days and hours that clauses name, and which hours go with which days."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from timely_tips.model.statements.clocks import (
    DAY_ENDS,
    DAY_PARTS,
    DAY_STARTS,
    Certainty,
    Period,
    Span,
    spans_of,
)
from timely_tips.model.statements.days import EVERY_DAY, Days
from timely_tips.model.statements.grammar import Clause
from timely_tips.model.statements.lexer import Symbol
from timely_tips.model.statements.rules import SKIPPED, kinds_among

MOST_NAMED = 16  # chosen: days and periods in a tip; the rest is not read

_WHOLE_DAY = Span.between(DAY_STARTS, DAY_ENDS)
_CONTEXT = frozenset({"days", "occasion", "opening"})  # beside which a bare number is a time
_REACH = 4  # symbols: how far "closes" or "don't" bears on a period
_EVENING_STARTS = DAY_PARTS["evening"].start
# The earliest likely hours of "opens at 7" and of "closes at 7".
_OPENS_FROM, _CLOSES_FROM = 5, 13


class Named(Struct):
    """Some days or some hours."""

    quote: str
    days: str = ""
    spans: Sequence[Span] = ()
    is_point: bool = False  # "at 7", which names no stretch of time
    stands_apart: bool = False  # "after 6pm and on Sundays": it does not limit the one before


class DayHours(NamedTuple):
    days: Days
    spans: tuple[Span, ...]  # none if only the days are named


def named_in(clause: Clause, tip: Clause) -> list[Named]:
    """`tip` is all the clauses as one, which give context to bare numbers."""
    symbols, has_days = clause.symbols, "days" in clause.kinds
    named: list[Named] = []
    last = 0
    for at, symbol in enumerate(symbols):
        kinds, text = symbol.kinds, symbol.text
        if len(named) == MOST_NAMED:
            break
        if "days" in kinds:
            found = Named(text, days=kinds["days"])
        elif "all_day" in kinds and has_days:
            found = Named(text, spans=[_WHOLE_DAY])
        elif "period" in kinds and _is_time(clause, at, tip):
            period = _as_meant(kinds["period"], symbols, at)
            spans = spans_of(period, _hint(clause, at, tip, period))
            found = Named(text, spans=spans, is_point=period.relation in ("at", "alone"))
        else:
            continue
        gap, last = symbols[last:at], at + 1
        is_and = bool(named and gap) and "and" in gap[0].kinds and "slash" not in gap[0].kinds
        found.stands_apart = is_and and all("on" in between.kinds for between in gap[1:])
        named.append(found)
    if has_days and "part" in clause.kinds and not any(some.spans for some in named):
        return list(_with_parts(symbols))
    return named


def paired(named: Sequence[Named], left_out: str) -> Iterator[DayHours]:
    """Days and hours take turns, either first: "Mon-Fri 4-6, Sat 12-3" or "4-6 on weekdays"."""
    runs = [list(run) for _, run in groupby(named, lambda some: bool(some.days))]
    days = EVERY_DAY.named
    while runs:
        pair = runs.pop(0)
        if runs and not runs[0][0].stands_apart:
            pair += runs.pop(0)
        # Hours that are left over belong to the days before them, unless they stand apart.
        days = EVERY_DAY.named if pair[0].stands_apart else days
        stated = [some.days for some in pair if some.days]
        # "A daily special, Mon-Wed" is for those days alone.
        days = "".join([some for some in stated if some != EVERY_DAY.named] or stated) or days
        spans = _joined([span for some in pair for span in some.spans])
        if days == "e" and spans and all(span.start >= _EVENING_STARTS for span in spans):
            days += "v"  # weekend nights start on its eve
        yield DayHours(Days(days, left_out), tuple(spans))


def _with_parts(symbols: Sequence[Symbol]) -> Iterator[Named]:
    """With no clock time, a part of the day gives the hours: "Friday night"."""
    for symbol in symbols:
        kinds, text = symbol.kinds, symbol.text
        if "days" in kinds:
            yield Named(text, days=kinds["days"])
        if "part" in kinds:
            part = DAY_PARTS[kinds["part"]]
            yield Named(text * ("days" not in kinds), spans=[Span.between(part.start, part.end)])


def _is_time(clause: Clause, at: int, tip: Clause) -> bool:
    """The less it looks like a clock, the more context it needs."""
    period: Period = clause.symbols[at].kinds["period"]
    certainty, relation = period.certainty, period.relation
    if relation == "alone" and certainty == Certainty.LIKELY:
        return not clause.kinds.isdisjoint(("days", "opening", "starts", "stops"))
    if certainty != Certainty.POSSIBLE:
        return certainty > Certainty.POSSIBLE
    before, _, after, later = [SKIPPED, *clause.symbols, SKIPPED, SKIPPED][at : at + 4]
    has_context = not _CONTEXT.isdisjoint(clause.kinds)
    if relation == "range" and ("advice" in after.kinds or after.text == "-"):
        return False  # "a 15-20 wait", "2-4-1"
    # It may count something: "after 2 bites", "9-10 stamps", "after 10-15 minutes".
    starts_an_amount = "to" in after.kinds and "amount" in later.kinds and relation != "range"
    if "word" in after.kinds or starts_an_amount:
        return has_context and relation in ("range", "until")
    if relation in ("at", "until") and (after is SKIPPED or "comma" in after.kinds):
        return has_context or period.clock.hour < 13  # "coffee till 10"
    if relation == "at":
        return has_context or "advice" in clause.kinds
    is_introduced = "from" in before.kinds if relation == "range" else "advice" in clause.kinds
    return is_introduced or "price" in tip.kinds or not _CONTEXT.isdisjoint(tip.kinds)


def _as_meant(period: Period, symbols: Sequence[Symbol], at: int) -> Period:
    """Read "closes at 9" as until 9, and "not served until 5" as from 5."""
    before = symbols[max(at - _REACH, 0) : at]
    kinds_before = kinds_among(before)
    is_denied = "shut" in kinds_before or ("not" in kinds_before and "advice" not in kinds_before)
    if period.relation == "until" and is_denied:
        return period._replace(relation="from")
    if period.relation in ("at", "alone"):
        for near in (*reversed(before), *symbols[at + 1 : at + 3]):
            if "starts" in near.kinds or "stops" in near.kinds:
                return period._replace(relation="from" if "starts" in near.kinds else "until")
    return period


def _hint(clause: Clause, at: int, tip: Clause, period: Period) -> int | None:
    """The earliest likely hour, by the nearest word such as "breakfast" or "night"."""
    hints = [
        (abs(position - at), int(s.kinds.get("hint") or DAY_PARTS[s.kinds["part"]].earliest))
        for position, s in enumerate(clause.symbols)
        if "hint" in s.kinds or "part" in s.kinds
    ]
    if hints:
        return min(hints)[1]
    if "opening" in clause.kinds:
        return _CLOSES_FROM if period.relation == "until" else _OPENS_FROM
    return next((int(s.kinds["hint"]) for s in tip.symbols if "hint" in s.kinds), None)


def _joined(spans: list[Span]) -> list[Span]:
    """Make one span of "starts at 4 and ends at 7"."""
    if len(likely := [span for span in spans if span.peak_end]) == 2:
        first, last = likely
        if first.end == DAY_ENDS and last.start == DAY_STARTS < first.start < last.end:
            return [Span.between(first.start, last.end)]
    return spans
