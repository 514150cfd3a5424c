"""Find the wall-clock time at which something happened."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from timely_tips.model.errors import InvalidInputError

FIRST_YEAR, LAST_YEAR = 1990, 2099

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECONDS_FROM = 1e11  # in seconds this is the year 5138, in milliseconds 1973
_TWITTER_FORM = "%a %b %d %H:%M:%S %z %Y"
_DATE_LENGTH = len("2026-03-06")
_from_iso = datetime.fromisoformat


@lru_cache(maxsize=1024)
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        message = f"{name[:60]!r} is not an IANA time zone such as America/New_York"
        raise InvalidInputError("invalid_timezone", message) from None


def local_time(
    stamp: str | float,
    zone: tzinfo | None = None,
    zone_at_place: tzinfo | None = None,
    default_zone: tzinfo | None = None,
) -> tuple[datetime, bool]:
    """Read an ISO 8601 or Unix time as local time, and say whether its hour can be trusted.

    A named `zone` beats the stamp's offset, which beats the place, which beats the default.
    UTC tells nothing of where a person is, so it yields to the place. The hour is unknown for
    a bare date (whose result has no `tzinfo`) and for UTC with no zone at all.

    >>> local_time("2026-03-06T13:12:00Z", zone_named("America/New_York"))[0].hour
    8
    """
    try:
        moment = _from_iso(stamp) if type(stamp) is str else None
    except ValueError:
        moment = None
    if moment is None or not FIRST_YEAR <= moment.year <= LAST_YEAR:
        # A Unix time in text, such as "1701011200000", can pass for ISO 8601 of an early year.
        if moment is None or str(stamp).isdigit():
            moment, stamp = _other_form(stamp), "Z"
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:
            message = f"the year {moment.year} is outside {FIRST_YEAR} to {LAST_YEAR}"
            raise InvalidInputError("implausible_time", message)

    if moment.tzinfo is None:
        return moment, len(str(stamp)) > _DATE_LENGTH
    if zone is None:
        if moment.tzinfo is not UTC:
            return moment, True
        zone = zone_at_place or (default_zone if str(stamp).endswith("Z") else UTC)
    return (moment.astimezone(zone), True) if zone else (moment, False)


def _other_form(stamp: str | float) -> datetime:
    """Unix seconds or milliseconds, or Twitter's form. None of them tells local time."""
    try:
        if isinstance(stamp, str) and stamp[:1].isalpha():
            return datetime.strptime(stamp, _TWITTER_FORM).astimezone(UTC)
        number = float(stamp)
        return _EPOCH + timedelta(seconds=number / 1000 if number >= _MILLISECONDS_FROM else number)
    except (ValueError, OverflowError):
        message = f"{str(stamp)[:60]!r} is not an ISO 8601 or Unix time"
        raise InvalidInputError("invalid_time", message) from None


def instant(moment: date) -> datetime:
    """A moment that can be compared with any other. One with no zone is read as UTC."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
