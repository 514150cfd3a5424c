"""Read and write times as programs spell them.

A moment whose `tzinfo` is `datetime.UTC` is an instant whose local time is not known yet. Any
other `tzinfo` tells local time, and a moment with none is wall-clock time.
"""

import re
from datetime import UTC, date, datetime, timedelta

from timely_tips.model.clock.zones import zone_named
from timely_tips.model.errors import InvalidInputError

FIRST_YEAR, LAST_YEAR = 1990, 2099
# The year 5138. As milliseconds it is 1973, so the unit of a plausible time is never in doubt.
MAX_UNIX_SECONDS = 10**11

Stamp = str | float | date

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_LENGTH = 100
_DATE_LENGTH = len("2026-03-06")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS.split(), 1)}
_TWITTER = re.compile(r"[A-Za-z]{3} ([A-Za-z]{3}) +(\d\d?) ([\d:]{8}) (Z|[+-][\d:]{4,5}) (\d{4})")
_UNIX = re.compile(r"[0-9]{9,}(\.[0-9]*)?|[0-9.]+[eE]\+?[0-9]+")
_LEAP_SECOND = re.compile(r"(?<=\d\d:\d\d):60")
_SUFFIXED = re.compile(
    r"""(?P<iso> \d{4}-.+? )
    (?: \[ !? (?P<zone> [^\]=]+ ) \] (?: \[.*\] )?                 # RFC 9557, and Java
      | (?P<offset> \ [+-][\d:]+ ) (?: \ [\w+-]+ (?: \ m=[\d.+-]+ )? )?  # Go
      | (?P<utc> \ ?(?: UTC | GMT | z ) )
    )?""",
    re.VERBOSE,
)
_NAMES_OF_UTC = frozenset(
    ("utc", "uct", "z", "zulu", "universal", "gmt", "gmt0", "gmt+0", "gmt-0", "greenwich")
)


def read_stamp(stamp: Stamp) -> tuple[datetime, bool]:
    """The moment as it was written, and whether it has a time of day.

    >>> read_stamp("2025-03-04 13:15:00.5 +0000 UTC")[0].isoformat()
    '2025-03-04T13:15:00.500000+00:00'
    """
    if isinstance(stamp, str):
        moment, has_time = _from_text(stamp.strip())
    elif isinstance(stamp, date):
        moment, has_time = _from_text(stamp_of(stamp))
    else:
        moment, has_time = from_unix(stamp), True
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        message = f"the year {moment.year} is outside {FIRST_YEAR} to {LAST_YEAR}"
        raise InvalidInputError("implausible_time", message)
    return moment, has_time


def stamp_of(moment: date) -> str:
    """ISO 8601 that tells local time if `moment` does, even where its offset is zero.

    >>> stamp_of(datetime(2026, 1, 5, 8, 30, tzinfo=zone_named("Europe/London")))
    '2026-01-05T08:30:00+00:00[Europe/London]'
    """
    if not isinstance(moment, datetime) or moment.utcoffset() != timedelta(0):
        return moment.isoformat()
    # zoneinfo calls a zone's name `key`, and pytz `zone`.
    name = getattr(moment.tzinfo, "key", None) or getattr(moment.tzinfo, "zone", None)
    if name:
        return moment.isoformat() + ("" if _is_utc(name) else f"[{name}]")
    is_local = moment.tzname() in ("GMT", "WET")  # a zone of dateutil, which has no name
    return (moment.replace(tzinfo=None) if is_local else moment).isoformat()


def from_unix(number: float) -> datetime:
    """Seconds, milliseconds, microseconds or nanoseconds: the size tells which."""
    try:
        for per_unit in (1_000_000, 1000, 1):  # microseconds
            if number * per_unit < MAX_UNIX_SECONDS * 1_000_000:
                return _EPOCH + timedelta(microseconds=int(number * per_unit))
        return _EPOCH + timedelta(microseconds=int(number // 1000))
    except (ValueError, OverflowError):
        raise _no_time(number) from None


def twitter_as_iso(text: str) -> str:
    """A text in any other form is given back as it is.

    >>> twitter_as_iso("Fri Mar 06 17:30:00 +0000 2026")
    '2026-03-06T17:30:00+0000'
    """
    if parts := _TWITTER.fullmatch(text):
        name, day, time, offset, year = parts.groups()
        if month := _MONTH_NUMBERS.get(name.lower()):
            return f"{year}-{month}-{day.zfill(2)}T{time}{offset}"
    return text


def _from_text(text: str) -> tuple[datetime, bool]:
    if len(text) > _MAX_LENGTH:
        raise _no_time(text)
    if _UNIX.fullmatch(text) is None:
        try:
            return datetime.fromisoformat(text), len(text) > _DATE_LENGTH
        except ValueError:
            pass
    try:
        return _from_dialect(text), True
    except (ValueError, OverflowError):
        raise _no_time(text) from None


def _from_dialect(text: str) -> datetime:
    if _UNIX.fullmatch(text):
        return from_unix(int(text) if text.isdigit() else float(text))
    parts = _SUFFIXED.fullmatch(_LEAP_SECOND.sub(":59", twitter_as_iso(text)))
    if parts is None:
        raise ValueError(text)
    offset = "Z" if parts["utc"] else (parts["offset"] or "").strip()
    moment = datetime.fromisoformat(parts["iso"] + offset)
    if not parts["zone"]:
        return moment
    try:
        zone = UTC if _is_utc(parts["zone"]) else zone_named(parts["zone"])
    except InvalidInputError:
        if moment.tzinfo is UTC:
            raise
        return moment  # it tells local time without the zone
    if moment.tzinfo is None:
        return moment.replace(tzinfo=zone)
    return moment.astimezone(zone)


def _is_utc(name: str) -> bool:
    return name.lower().removeprefix("etc/") in _NAMES_OF_UTC


def _no_time(stamp: object) -> InvalidInputError:
    return InvalidInputError("invalid_time", f"{str(stamp)[:60]!r} is not an ISO 8601 or Unix time")
