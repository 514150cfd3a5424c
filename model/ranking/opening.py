"""Whether a venue is open, from OpenStreetMap's `opening_hours`."""

import re
from datetime import timedelta, tzinfo
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.visit import Visit

if TYPE_CHECKING:
    from opening_hours import OpeningHours

_COLUMN = re.compile(r"--> \d+:(\d+)")  # in the parser's message


class Opening(NamedTuple):
    is_open: bool | None = None  # None if the hours say `unknown`, or the visit has no hour
    lasts: timedelta | None = None  # from the visit until that changes, if it does within an hour


def opening_at(hours: str, visit: Visit, zone: tzinfo | None) -> Opening:
    """Public holidays follow the visit's country, and `sunset` its place and `zone`.

    >>> from datetime import datetime
    >>> opening_at("Tu-Su 10:30-17:00", Visit(datetime(2026, 3, 6, 10, 20)), None)
    Opening(is_open=False, lasts=datetime.timedelta(seconds=600))
    """
    place = None if visit.lat is None or visit.lon is None else (visit.lat, visit.lon)
    schedule = _parsed(hours, visit.country, place, zone if isinstance(zone, ZoneInfo) else None)
    if not visit.hour_known:
        return Opening()
    now = visit.moment.replace(tzinfo=None)
    start = now.replace(second=0, microsecond=0)
    end = start + timedelta(hours=1)
    # Looking an hour ahead is quick, whereas the next change may be centuries away.
    _, until, state, _ = next(schedule.intervals(start, end), (start, end, "closed", ""))
    until = (until or end).replace(tzinfo=None)
    is_open = {"open": True, "closed": False}.get(str(state))
    return Opening(is_open, until - now if start < until < end else None)


@lru_cache(maxsize=4096)
def _parsed(
    hours: str, country: str | None, place: tuple[float, float] | None, zone: ZoneInfo | None
) -> "OpeningHours":
    # The library's type stubs leave out its errors.
    from opening_hours import (  # type: ignore[attr-defined]
        OpeningHours,
        ParserError,
        UnknownCountryError,
    )

    try:
        # With a zone given, `auto_timezone` looks nothing up, but without it `place` is ignored.
        return OpeningHours(
            hours, zone, country, place, auto_country=False, auto_timezone=bool(zone)
        )
    except UnknownCountryError:  # the library knows no holidays there
        return _parsed(hours, None, place, zone)
    except ParserError as error:
        column = _COLUMN.search(str(error))
        rest = hours[int(column[1]) - 1 :] if column else ""
        message = (
            f"`hours` cannot be read at {(rest or hours)[:40]!r}: "
            "write it as OpenStreetMap does, such as Mo-Fr 09:00-17:00; Sa 10:00-14:00"
        )
        raise InvalidInputError("invalid_hours", message) from None
