"""Read times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from timely_tips.model.clock.stamps import Stamp, read_stamp, stamp_of
from timely_tips.model.errors import InvalidInputError

DateOrder = Literal["dmy", "mdy", "ymd"]

_MAX_LENGTH = 80
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*")
# A spreadsheet's count of days. No plausible Unix time is so small.
_SERIAL = re.compile(r"[3-7][0-9]{4}([.,][0-9]+)?")
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
# 20.15 or 20h15 after a date, as much of Europe writes the time of day.
_DOTTED_TIME = re.compile(r"(?<=\d)(,? +|T)(\d\d?)[.h](\d\d)(?:\.(\d\d))?(?![\d.])")
# dateutil reads GMT-5 the POSIX way, as east of Greenwich, and trips on a name in brackets.
_ZONE_NOISE = re.compile(r"(GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$")


def date_order_shown(stamps: Iterable[object]) -> DateOrder | None:
    """The order that the dates prove, if they agree."""
    orders = date_orders_shown(stamps)
    return orders.pop() if len(orders) == 1 else None


def date_orders_shown(stamps: Iterable[object]) -> set[DateOrder]:
    """The orders that dates such as 25/03/2025 prove."""
    orders: set[DateOrder] = set()
    for stamp in stamps:
        if isinstance(stamp, str) and (short := _SHORT_DATE.search(stamp[:_MAX_LENGTH])):
            first, second = int(short[1]), int(short[3])
            if len(short[4]) == 4 and min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > 12 else "mdy")
    return orders


def read_typed(stamp: Stamp, order: DateOrder | None = None) -> tuple[datetime, bool]:
    """`read_stamp`, for many more spellings. Nothing that is left out or ambiguous is guessed.

    >>> read_typed("3/4/2025 7:30 PM", "mdy")[0].isoformat()
    '2025-03-04T19:30:00'
    """
    if serial := _SERIAL.fullmatch(str(stamp).strip()):
        seconds = round(float(serial[0].replace(",", ".")) * 86_400)
        return read_stamp(datetime(1899, 12, 30) + timedelta(seconds=seconds))[0], bool(serial[1])
    try:
        return read_stamp(stamp)
    except InvalidInputError as error:
        if error.reason != "invalid_time" or not isinstance(stamp, str) or len(stamp) > _MAX_LENGTH:
            raise
        text = _DOTTED_TIME.sub(_with_colons, stamp.strip())
        typed = _parse(_in_iso_order(text, order))
        if typed is None:
            raise
    return read_stamp(typed[0].isoformat())[0], typed[1]


def standard_time(stamp: object, order: DateOrder | None = None, utc: bool = False) -> object:
    """`stamp` as ISO 8601 or Unix time. What is no time at all is left as it is.

    With `utc`, a time that has no offset is UTC and not wall-clock time.
    """
    if not isinstance(stamp, str | date):
        return stamp
    try:
        moment, has_time = read_typed(stamp, order)
    except InvalidInputError as error:
        if "order" in str(error):
            raise
        return stamp
    if isinstance(stamp, str) and stamp.strip().isdigit() and moment.tzinfo:
        return int(stamp)
    if isinstance(stamp, str) and not utc and _PLAIN_ISO.fullmatch(stamp):
        return stamp
    if not has_time:
        return moment.date().isoformat()
    if moment.tzinfo is UTC or (utc and moment.tzinfo is None):
        return moment.replace(tzinfo=None).isoformat() + "Z"
    return stamp_of(moment)


def _with_colons(time: re.Match[str]) -> str:
    return f" {time[2]}:{time[3]}:{time[4] or '00'}"


def _in_iso_order(text: str, order: DateOrder | None) -> str:
    short = _SHORT_DATE.search(text)
    if short is None:
        return text
    numbers = short.group(1, 3, 4)
    order = order or date_order_shown([text])
    if order is None and (numbers[0] != numbers[1] or len(numbers[2]) == 2):
        raise InvalidInputError(
            "ambiguous_date",
            f"the date {text!r} is ambiguous: pass --date-order dmy (day first) or mdy",
        )
    parts = dict(zip(order or "dmy", numbers, strict=True))
    year, month, day = int(parts["y"]), int(parts["m"]), int(parts["d"])
    if year < 100:
        year += 1900 if year >= 90 else 2000
    if month > 12 or day > 31:
        raise InvalidInputError("invalid_time", f"{text!r} is not a date in the order {order}")
    return f"{text[: short.start()]}{year}-{month:02}-{day:02}{text[short.end() :]}"


def _parse(text: str) -> tuple[datetime, bool] | None:
    """The moment, and whether it has an hour. A zone's abbreviation marks wall-clock time."""
    from dateutil import parser

    def with_default(default: datetime) -> datetime:
        moment: datetime = parser.parse(
            _ZONE_NOISE.sub("", text), default=default, tzinfos=lambda _, offset: offset
        )
        moment.utcoffset()  # refuses an impossible offset
        return moment

    try:
        moment = with_default(datetime(4, 1, 1, 0))
        # What the text left out comes from the default, so it changes with the default.
        is_plain = moment.year > 4 and moment.day > 1 and moment.month > 1 and moment.hour > 0
        again = moment if is_plain else with_default(datetime(8, 3, 2, 1))
    except (ValueError, ArithmeticError):
        return None
    return (moment, moment.hour == again.hour) if moment.date() == again.date() else None
