"""Read the usual stamps a column at a time: Unix times, ISO 8601 and Twitter's.

Whatever is taken here is read just as `stamps.read_stamp` reads it. The rest is left to that.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.clock.stamps import (
    FIRST_YEAR,
    LAST_YEAR,
    MAX_UNIX_SECONDS,
    stamp_of,
    twitter_as_iso,
)

SECOND = 1_000_000  # all times here are in microseconds
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
EPOCH = datetime(1970, 1, 1)

_WIDTH = len("2026-03-06T08:12:00.123456789+05:30") + 1
_FORM = re.compile(
    rb"0000-00-00(?P<time>[T ]00:00(?P<second>:00(?:\.(?P<fraction>0+))?)?"
    rb"(?:(?P<utc>Z)| ?(?P<sign>-)00(?P<offset_minutes>:?00)?)?)?"
)
_MICROSECOND = timedelta(microseconds=1)
_UNIX_LENGTHS = range(9, 19)  # more digits may not fit 64 bits
_MINUS = (ord("-") - ord("0")) % 256  # among the digits
_MOST_FORMS = 12  # in one column; each costs a pass over it
# The day on which each month starts, counted from 1970.
_MONTH_STARTS = (
    np.arange(f"{FIRST_YEAR}-01", f"{LAST_YEAR + 1}-02", dtype="M8[M]").astype("M8[D]").astype(int)
)


class Stamps(NamedTuple):
    walls: Ints  # the date and time as written, since `EPOCH`
    offsets: Ints  # from UTC, as written
    is_instant: Bools  # or else wall-clock time
    tells_local_time: Bools  # of the instants: it is not just UTC

    def put(self, position: int, moment: datetime) -> None:
        self.walls[position] = microseconds(moment.replace(tzinfo=None) - EPOCH)
        self.offsets[position] = microseconds(moment.utcoffset() or timedelta())
        self.is_instant[position] = moment.tzinfo is not None
        self.tells_local_time[position] = bool(moment.tzinfo) and moment.tzinfo is not UTC


def microseconds(span: timedelta) -> int:
    return span // _MICROSECOND


def read_usual_stamps(column: Sequence[str | float | date | None]) -> tuple[Stamps, list[int]]:
    """The stamps, and the positions that are still to be `put`.

    >>> stamps, rest = read_usual_stamps(["1990-01-01T01:00:00+01:00", "soon", 631152000])
    >>> ((stamps.walls - stamps.offsets)[[0, 2]] // SECOND).tolist(), rest
    ([631152000, 631152000], [1])
    """
    size = len(column)
    stamps = Stamps(*np.zeros((2, size), np.int64), *np.zeros((2, size), np.bool_))
    is_read = np.zeros(size, np.bool_)
    kinds = set(map(type, column))
    if not kinds.isdisjoint((str, datetime)):
        texts: Sequence[Any] = column if kinds == {str} else list(map(_as_text, column))
        if max(texts[0], texts[-1])[:1].isalpha():  # only a matter of speed
            texts = list(map(twitter_as_iso, texts))
        is_read |= _read_texts(texts, stamps)
    for kind in kinds & {int, float}:
        numbers = column if len(kinds) == 1 else [s if type(s) is kind else 0 for s in column]
        with suppress(OverflowError):
            times = np.array(numbers, np.int64 if kind is int else np.float64)
            is_read |= _read_unix(times, stamps, np.arange(size))
    return stamps, np.flatnonzero(~is_read).tolist()


def _as_text(stamp: object) -> str:
    return stamp if type(stamp) is str else stamp_of(stamp) if type(stamp) is datetime else ""


def _read_unix(times: NDArray[Any], stamps: Stamps, rows: Ints) -> Bools:
    limits = [times < MAX_UNIX_SECONDS * 1000**power for power in range(3)]
    with np.errstate(all="ignore"):  # a number that is no time is left for the other reader
        walls = np.select(limits, [times * SECOND, times * 1000, times], times // 1000) // 1
    is_read: Bools = (times > 0) & (walls >= _MONTH_STARTS[0] * DAY)
    is_read &= walls < _MONTH_STARTS[-1] * DAY
    stamps.walls[rows[is_read]], stamps.is_instant[rows[is_read]] = walls[is_read], True
    return is_read


def _read_texts(texts: Sequence[Any], stamps: Stamps) -> Bools:
    """Stamps of one form, such as 0000-00-00T00:00:00Z, have their digits in the same places."""
    is_read = np.zeros(len(texts), np.bool_)
    joined = "".join(texts)
    if not joined.isascii() or "\0" in joined:  # which numpy would refuse, or take for padding
        texts = [text if text.isascii() and "\0" not in text else "" for text in texts]
    padded = np.array(texts, f"S{_WIDTH}")
    # A row for each place in the text, so that numpy works along the stamps.
    characters = np.ascontiguousarray(padded.view(np.uint8).reshape(-1, _WIDTH).T)
    digits = characters - np.uint8(ord("0"))
    forms = characters - digits * (digits < 10)
    forms += (forms == ord("+")) * np.uint8(ord("-") - ord("+"))
    is_left = np.ones(len(texts), np.bool_)
    for _ in range(_MOST_FORMS):
        if not is_left.any():
            break
        example = forms[:, [is_left.argmax()]]
        is_alike = (forms == example).all(axis=0)
        is_left &= ~is_alike
        form, rows = example.tobytes().rstrip(b"\0"), np.flatnonzero(is_alike)
        if len(form) < _WIDTH and (parts := _FORM.fullmatch(form)):  # else it may be cut off
            alike = digits if len(rows) == len(texts) else digits[: len(form)].take(rows, axis=1)
            is_read[rows] = _read_iso(alike, parts, stamps, rows)
        elif form.isdigit() and len(form) in _UNIX_LENGTHS:
            is_read[rows] = _read_unix(padded[rows].astype(np.int64), stamps, rows)
    return is_read


def _read_iso(digits: Bytes, form: re.Match[bytes], stamps: Stamps, rows: Ints) -> Bools:
    def number(start: int, length: int = 2) -> Ints:
        total: Ints = digits[start].astype(np.int64)
        for place in range(start + 1, start + length):
            total *= 10
            total += digits[place]
        return total

    year, month, day = number(0, 4), number(5), number(8)
    is_valid: Bools = (digits[4] == _MINUS) & (digits[7] == _MINUS)
    is_valid &= (year >= FIRST_YEAR) & (year <= LAST_YEAR) & (month >= 1) & (month <= 12)
    months = np.where(is_valid, (year - FIRST_YEAR) * 12 + month - 1, 0)
    days = _MONTH_STARTS[months] + day - 1
    is_valid &= (day >= 1) & (days < _MONTH_STARTS[months + 1])
    walls = days * DAY
    if form["time"]:
        hour, minute, second = number(11), number(14), number(17) if form["second"] else 0
        is_valid &= (hour < 24) & (minute < 60) & (second < 60)
        walls += hour * HOUR + minute * MINUTE + second * SECOND
    if places := min(len(form["fraction"] or b""), 6):
        walls += number(form.start("fraction"), places) * 10 ** (6 - places)
    if form["sign"]:
        hours = number(form.end("sign"))
        minutes = number(form.end() - 2) if form["offset_minutes"] else 0
        is_valid &= (hours < 24) & (minutes < 60)
        sign = np.where(digits[form.start("sign")] == _MINUS, -1, 1)
        stamps.offsets[rows] = offsets = sign * (hours * HOUR + minutes * MINUTE)
        stamps.tells_local_time[rows] = offsets != 0
    stamps.walls[rows], stamps.is_instant[rows] = walls, bool(form["utc"] or form["sign"])
    return is_valid
