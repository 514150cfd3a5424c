"""The rules, the same for every language, that join symbols into times, dates, periods and days."""

from typing import Literal, NamedTuple

from msgspec import Struct

from timely_tips.model.statements.clocks import DAY_PARTS, Certainty, Clock, Period
from timely_tips.model.statements.lexer import Symbol, symbols_in
from timely_tips.model.statements.rules import SKIPPED, Meaning, Rule, kinds_among, rewritten
from timely_tips.model.statements.time_words import Kinds, TimeWords

_CLOSING_TIME = Clock(26, Certainty.LIKELY)  # chosen: "until close" may be as late as a bar's
_YEARS = range(2001, 2100)  # "1900" and "2000" are more often times
_DAY = "days|short_day|day_letter"


class Clause(Struct):
    symbols: list[Symbol]
    kinds: set[str]
    length: int  # in characters


class StatedDate(NamedTuple):
    """With 0 for what is not given."""

    year: int = 0
    month: int = 0
    day: int = 0


def clauses_in(text: str, words: TimeWords) -> list[Clause]:
    """
    >>> from timely_tips.model.statements.time_words import time_words
    >>> [clause] = clauses_in("Oysters Mon-Fri 4 to 6pm", time_words("en"))
    >>> [(symbol.text, *symbol.kinds) for symbol in clause.symbols]
    [('oysters', 'word'), (' mon-fri', 'days', 'habit'), (' 4 to 6pm', 'period')]
    """
    symbols = rewritten(symbols_in(text, words), _RULES)
    clauses = [clause := Clause([], set(), 0)]
    for at, symbol in enumerate(symbols):
        kinds = symbol.kinds
        # A clause ends with its sentence, or before a remark such as "(kitchen closes at 9)".
        if "stop" in kinds or (
            "bracket" in kinds and "opening" in kinds_among(symbols[at : at + 4])
        ):
            clauses.append(clause := Clause([], set(), 0))
        else:
            clause.symbols.append(symbol)
            clause.kinds.update(kinds)
            clause.length += len(symbol.text)
    return [clause for clause in clauses if clause.symbols]


def _marked(time: Symbol, mark: Symbol) -> Kinds:
    clock: Clock = time.kinds["time"]
    # "4 hours" is a duration, but "16 hours" and "4 o'clock" are times.
    is_time = "hour_mark" in mark.kinds or clock.hour > 12
    certainty = max(clock.certainty, Certainty.LIKELY) if is_time else clock.certainty
    is_ambiguous = clock.is_ambiguous and mark.kinds.get("hour_mark") != "24"
    return {"time": Clock(clock.hour, certainty, is_ambiguous)}


def _with_minutes(time: Symbol, mark: Symbol, number: Symbol, word: Symbol) -> Kinds | None:
    minutes, clock = number.kinds["number"], _marked(time, mark)["time"]
    if minutes.isdecimal() and int(minutes) < 60 and (number.is_attached or word is not SKIPPED):
        return {"time": clock._replace(hour=clock.hour + int(minutes) / 60)}
    return None


def _shifted(time: Symbol, minutes: str) -> Kinds:
    clock = time.kinds["time"]
    return {"time": clock._replace(hour=clock.hour + int(minutes) / 60, certainty=Certainty.LIKELY)}


def _in_part(time: Symbol, part: str, certainty: Certainty) -> Kinds:
    clock: Clock = time.kinds["time"]
    hour = clock.after(DAY_PARTS[part].earliest) if clock.hour < 13 else clock.hour
    return {"time": Clock(hour, max(clock.certainty, certainty))}


def _with_half(time: Symbol, half: Symbol) -> Kinds | None:
    if len(half.text.strip()) == 1 and (not half.is_attached or time.kinds["time"].hour >= 13):
        return None  # "4 a person", "20p"
    return _in_part(time, half.kinds["half"], Certainty.CERTAIN)


def _after_part(part: Symbol, time: Symbol) -> Kinds | None:
    clock = time.kinds["time"]
    if clock.certainty >= Certainty.LIKELY or time.is_attached:
        is_settled = "number" not in time.kinds and not clock.is_ambiguous
        return time.kinds if is_settled else _in_part(time, part.kinds["part"], Certainty.LIKELY)
    return None


def _whole(number: Symbol, allowed: range) -> int:
    digits = number.kinds.get("number", "")
    return int(digits) if digits.isdecimal() and int(digits) in allowed else 0


def _date(month: Symbol, day: Symbol = SKIPPED) -> Kinds | None:
    number = _whole(day, range(1, 32))
    if day is not SKIPPED and not number:
        return None
    return {"date": StatedDate(0, int(month.kinds["month"]), number)} | (
        {"season": ""} if "season" in month.kinds else {}
    )


def _date_in_digits(number: Symbol) -> Kinds | None:
    if year := _whole(number, _YEARS):
        return number.kinds | {"year": year}
    month, *rest = number.kinds["number"].split("/")
    if not 1 <= len(rest) <= 2 or not all(part.isdecimal() for part in (month, *rest)):
        return None
    month, day, year = int(month), int(rest[0]), int(rest[1]) if rest[1:] else 0
    month, day = (day, month) if month > 12 and year else (month, day)
    year += 2000 * (0 < year < 100)
    if 1 <= month <= 12 and 1 <= day <= 31 and (not year or year in _YEARS):
        return {"date": StatedDate(year, month, day), "in_digits": ""}
    return None


def _with_year(date: Symbol, _: Symbol, year: Symbol) -> Kinds:
    return {"date": date.kinds["date"]._replace(year=year.kinds["year"])}


def _clock(time: Symbol) -> Clock:
    clock: Clock = time.kinds.get("time") or _CLOSING_TIME
    if "hour" in time.kinds:
        return Clock(int(time.kinds["hour"]), Certainty.LIKELY)
    return clock


def _range(first: Symbol, last: Symbol) -> Kinds:
    start = _clock(first)
    end = _clock(last) if "closing" not in last.kinds else _CLOSING_TIME
    return {"period": Period("range", start, end)}


def _open_period(relation: Literal["from", "until", "at", "alone"], time: Symbol) -> Kinds | None:
    clock = _clock(time)
    if "year" in time.kinds or (relation == "alone" and clock.certainty < Certainty.LIKELY):
        return None
    if relation in ("alone", "at") and clock.hour == 24 and clock.certainty == Certainty.LIKELY:
        return {"all_day": ""} if "24" in time.text else None
    return {"period": Period(relation, clock)}


def _days_of(symbol: Symbol) -> str:
    kinds = symbol.kinds
    return str(kinds.get("days") or kinds.get("short_day") or kinds["day_letter"])


def _day_range(first: Symbol, _: Symbol, last: Symbol, __: Symbol) -> Kinds | None:
    start, end = _days_of(first), _days_of(last)
    if start == end or "number" in first.kinds or not (start + end).isdecimal():
        return None
    steps = range((int(end[-1]) - int(start[0])) % 7 + 1)
    return {"days": "".join(str((int(start[0]) + step) % 7) for step in steps), "habit": ""}


def _day_list(first: Symbol, joiner: Symbol, last: Symbol) -> Kinds | None:
    """Letters are days only in a list of abbreviations: "Tu/Th", but not "w/ Sunday brunch"."""
    are_short = all("day_letter" in s.kinds or "short_day" in s.kinds for s in (first, last))
    has_letter = any("days" not in s.kinds and "short_day" not in s.kinds for s in (first, last))
    if has_letter and not (are_short and joiner is not SKIPPED and "number" not in first.kinds):
        return None
    if _days_of(first) == _days_of(last):
        return None
    days = "".join(sorted({*_days_of(first), *_days_of(last)}))
    return {"days": days, "habit": ""} | ({"short_day": days} if are_short else {})


def _as_days(position: int, **also: str) -> Meaning:
    """The meaning of a rule that confirms the day at a position of its pattern."""
    return lambda *symbols: {"days": _days_of(symbols[position]), **also}


def _on_one_date(day: Symbol, _: Symbol, date: Symbol) -> Kinds | None:
    """The day in "Sunday, May 15" is no schedule. But "Sunday 1/2 off" has no date."""
    is_date = date.kinds["date"].day and "in_digits" not in date.kinds
    return {"date_filler": ""} if is_date and "habit" not in day.kinds else None


def _some_day(_: Symbol, quality: Symbol, day: Symbol, part: Symbol, noun: Symbol) -> Kinds | None:
    """Keep "a Saturday brunch", make advice of "a Friday night spot", and drop "a wet Friday"."""
    if " " in quality.text.strip():
        return None
    if "occasion" in noun.kinds:
        return {"days": _days_of(day)}
    if quality is SKIPPED or noun is not SKIPPED:
        return {"days": _days_of(day), "advice": ""}
    return {"word": ""}


_TIME = "time|hour"
# The order matters: each rule sees what those above it have made.
_RULES = [
    # Prices: "$8".
    Rule("currency number", lambda *_: {"price": "", "news": ""}),
    # Times: "17h30", "5 o'clock", "half past four", "cuatro y media", "4pm", "下午3点", "8 вечера".
    Rule("time hour_mark number minute_word?", _with_minutes),
    Rule("time hour_mark|hour_word", _marked),
    Rule("minutes_before time", lambda shift, time: _shifted(time, shift.kinds["minutes_before"])),
    Rule("time minutes_after", lambda time, shift: _shifted(time, shift.kinds["minutes_after"])),
    Rule("time half", _with_half),
    Rule("time part", lambda time, part: _in_part(time, part.kinds["part"], Certainty.LIKELY)),
    Rule("part time", _after_part),
    # Other amounts: "$8-12", "15 minutes", "20%".
    Rule("price to number", lambda price, *_: price.kinds),
    Rule("number >unit", lambda *_: {"amount": ""}),
    # Dates: "3/31/12", "Jan 15th", "15th of January", "August 2011".
    Rule("number", _date_in_digits),
    Rule("month number ordinal?", lambda month, day, _: _date(month, day)),
    Rule("number ordinal? of? month", lambda day, _, __, month: _date(month, day)),
    Rule("month", _date),
    Rule("date comma|of? year", _with_year),
    # Periods: "between 2 and 5", "4-6pm", "17時から19時まで", "after 9", "9時まで", "at noon".
    Rule(f"between {_TIME} and {_TIME}", lambda _, first, __, last: _range(first, last)),
    Rule(
        f"{_TIME} to {_TIME}|closing until_after?", lambda first, _, last, __: _range(first, last)
    ),
    Rule(f"from about? {_TIME}", lambda _, __, time: _open_period("from", time)),
    Rule(f"until about? {_TIME}", lambda _, __, time: _open_period("until", time)),
    Rule(f"{_TIME} from_after", lambda time, _: _open_period("from", time)),
    Rule(f"{_TIME} until_after", lambda time, _: _open_period("until", time)),
    Rule(f"at about? {_TIME}", lambda _, __, time: _open_period("at", time)),
    Rule(_TIME, lambda time: _open_period("alone", time)),
    # Days: "Mo-Fr", "Tu/Th", "on Sat", "Sun 11-3".
    Rule(f"{_DAY} to {_DAY} until_after?", _day_range),
    Rule(f"{_DAY} and|comma? {_DAY}", _day_list),
    Rule("on|habit short_day", _as_days(1, habit="")),
    Rule("short_day >period|part|occasion|price|colon|all_day", _as_days(0, habit="")),
    Rule("day_letter colon? >period", _as_days(0)),
    # Which days: "last Friday of the month", "last Friday", "a wet Friday", "except on Sundays".
    Rule("days comma? >date", _on_one_date),
    Rule("last days monthly", _as_days(1, habit="")),
    Rule("last days", lambda *_: {"past": ""}),
    Rule("coming days", lambda which, _: {"passing": which.kinds["coming"]}),
    Rule("indefinite word? days >part? >word|occasion?", _some_day),
    Rule("except on? days", lambda _, __, days: {"left_out": _days_of(days)}),
    Rule("days except_after", lambda days, _: {"left_out": _days_of(days)}),
]
