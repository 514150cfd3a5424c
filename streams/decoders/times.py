"""Rewrite times as people type them into the forms that messages allow."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from timely_tips.model.clock.local_time import local_time
from timely_tips.model.errors import InvalidInputError

DateOrder = Literal["dmy", "mdy", "ymd"]

_MAX_LENGTH = 80
_UNIX = re.compile(r"[0-9]{9,13}(\.[0-9]+)?")
# A spreadsheet's count of days. No plausible Unix time is so small.
_SERIAL = re.compile(r"[3-7][0-9]{4}([.,][0-9]+)?")
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
# dateutil reads GMT-5 the POSIX way, as east of Greenwich, and trips on a name in brackets.
_ZONE_NOISE = re.compile(r"(GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$")


def date_order_shown(stamps: Iterable[object]) -> DateOrder | None:
    """The order that dates such as 25/03/2025 prove, if they agree."""
    orders: set[DateOrder] = set()
    for stamp in stamps:
        if isinstance(stamp, str) and (date := _SHORT_DATE.search(stamp[:_MAX_LENGTH])):
            first, second = int(date[1]), int(date[3])
            if len(date[4]) == 4 and min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else None


def standard_time(stamp: object, order: DateOrder | None = None, utc: bool = False) -> object:
    """`stamp` as ISO 8601 or Unix time. What is no time at all is left for the decoder to refuse.

    With `utc`, a time that has no offset is UTC and not wall-clock time.

    >>> standard_time("3/4/2025 7:30 PM", "mdy")
    '2025-03-04T19:30:00'
    """
    if not isinstance(stamp, str) or len(stamp) > _MAX_LENGTH:
        return stamp
    text = stamp.strip()
    if _UNIX.fullmatch(text):
        return float(text)
    if serial := _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        moment = datetime(1899, 12, 30) + timedelta(seconds=seconds)
        text = (moment if serial[1] else moment.date()).isoformat()
    try:
        moment, has_hour = local_time(text)
    except InvalidInputError as error:
        typed = _parse(_in_iso_order(text, order)) if error.reason == "invalid_time" else None
        if typed is None:
            return stamp
        moment, has_hour = typed
        text = (moment if has_hour else moment.date()).isoformat().replace("+00:00", "Z")
    return f"{moment.isoformat()}Z" if utc and has_hour and moment.tzinfo is None else text


def _in_iso_order(text: str, order: DateOrder | None) -> str:
    date = _SHORT_DATE.search(text)
    if date is None:
        return text
    numbers = date.group(1, 3, 4)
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
    return f"{text[: date.start()]}{year}-{month:02}-{day:02}{text[date.end() :]}"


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
