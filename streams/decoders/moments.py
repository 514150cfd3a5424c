"""When each row was written, and what the clock showed there."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache, partial
from itertools import repeat, starmap
from operator import attrgetter, is_
from typing import Any, NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Ints, factorised, small_numbers
from timely_tips.model.clock.local_time import zone_for
from timely_tips.model.clock.place import Whereabouts, place_of
from timely_tips.model.clock.stamps import FIRST_YEAR, LAST_YEAR, from_unix
from timely_tips.model.clock.zones import fixed_zone
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults, gathered
from timely_tips.streams.decoders.fields.found import Found
from timely_tips.streams.decoders.rows import is_swarm_time
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import DateOrder, date_order_shown, read_typed

_STAND_IN = datetime(2000, 1, 1)  # holds a faulty row's place in a column
_FIRST_DAY, _LAST_DAY = date(FIRST_YEAR, 1, 1).toordinal(), date(LAST_YEAR, 12, 31).toordinal()
_MIDNIGHT = time()
_PLACE_FIELDS = ("country", "timezone", "lat", "lon", "offset_minutes")
_ZONE, _HOUR = attrgetter("tzinfo"), attrgetter("hour")


class LocalTimes(NamedTuple):
    written: list[datetime]  # as `model.clock.stamps` describes them
    moments: list[datetime]  # in local time, where that is known
    days: Ints  # their ordinals
    hours: Ints
    hours_known: Bools
    regions: Ints
    faults: Faults
    date_orders: set[DateOrder]  # that dates such as 25/03/2025 prove


def whole_stamps(found: Found, rules: ShoutRules) -> list[Any]:
    """Each row's stamp, joined to its time of day if that is in a column of its own."""
    stamps = found["created_at"]
    if "_time_of_day" not in found.values:
        return stamps
    return list(map(partial(_joined, rules), stamps, found["_time_of_day"]))


def is_zoneless_utc(found: Found, at: int, rules: ShoutRules) -> bool:
    """Whether a row's time is UTC even if it has no offset, as Swarm's are."""
    path = found.path("created_at", at)
    return rules.utc or bool(path and is_swarm_time(path) and found["_swarm"][at] is not None)


def local_times(found: Found, rules: ShoutRules) -> LocalTimes:
    written, days, faults, orders = _written(found, rules)
    places, which, bad_zones = _places(found)
    hours = _hours(written)
    # Exports pad a date with 00:00:00. Such a row keeps its date as written, in any zone.
    known = np.ones(found.size, np.bool_)
    midnights = np.flatnonzero(hours == 0).tolist()
    known[[at for at in midnights if written[at].time() == _MIDNIGHT]] = False

    zones = list(map(_ZONE, written))
    to_move = _are(zones, UTC)
    if stated := [number for number, place in enumerate(places) if place.zone]:
        to_move |= np.isin(which, stated) & ~_are(zones, None)
    moments = list(written)
    positions = np.flatnonzero(to_move & known)
    for at, number in zip(positions.tolist(), which[positions].tolist(), strict=True):
        moment, (_, zone, zones_at_place) = written[at], places[number]
        default = None if number in bad_zones else rules.timezone
        if local_zone := zone or zone_for(moment, zone, zones_at_place, default):
            moments[at] = moment.astimezone(local_zone)
        elif number in bad_zones:
            faults.setdefault(at, bad_zones[number])
        else:
            known[at] = False
    moved = list(map(moments.__getitem__, positions.tolist()))
    days[positions], hours[positions] = _days(moved), _hours(moved)
    regions = np.array([place.region for place in places], np.int64)[which]
    return LocalTimes(written, moments, days, hours, known, regions, faults, orders)


def _written(
    found: Found, rules: ShoutRules
) -> tuple[list[datetime], Ints, Faults, set[DateOrder]]:
    """Reads a column in one call where that works. What is left over is read one by one."""
    stamps = whole_stamps(found, rules)
    first = next((stamp for stamp in stamps if stamp is not None), None)
    read_usual = datetime.fromisoformat if isinstance(first, str) else from_unix
    errors = (ValueError, TypeError, InvalidInputError)
    written, unusual = gathered(map(read_usual, stamps), errors, _STAND_IN)
    days = _days(written)
    implausible = np.flatnonzero((days < _FIRST_DAY) | (days > _LAST_DAY)).tolist()
    faults: Faults = {}
    for at in (*unusual, *implausible):
        try:
            written[at] = _STAND_IN if stamps[at] is None else _typed(stamps[at], rules)
        except InvalidInputError as error:
            written[at], faults[at] = _STAND_IN, error.with_traceback(None)
    if rules.utc or "_swarm" in found.values:
        for at in np.flatnonzero(_are(list(map(_ZONE, written)), None)).tolist():
            if is_zoneless_utc(found, at, rules):
                written[at] = written[at].replace(tzinfo=UTC)
    typed = range(found.size) if "_time_of_day" in found.values else unusual
    orders = {order for at in typed if (order := date_order_shown([found["created_at"][at]]))}
    return written, _days(written) if unusual or implausible else days, faults, orders


def _typed(stamp: Any, rules: ShoutRules) -> datetime:
    return read_typed(stamp, rules.date_order)[0]


def _joined(rules: ShoutRules, stamp: Any, time_of_day: str | None) -> Any:
    if stamp is None or time_of_day is None:
        return stamp
    try:
        moment = _typed(stamp, rules)
    except InvalidInputError:
        return stamp
    return f"{moment.date()} {time_of_day}" if moment.time() == _MIDNIGHT else stamp


def _places(found: Found) -> tuple[list[Whereabouts], Ints, Faults]:
    """Each distinct place, which of them each row has, and the faults of those with a bad zone."""
    fields = [field for field in _PLACE_FIELDS if field in found.values]
    if not fields:
        return [place_of(None, None, None, None)], np.zeros(found.size, np.int64), {}
    if len(fields) == 1:  # most often a country, which needs no tuple for each row
        distinct, which = factorised(found[fields[0]])
        clues = [tuple(clue if f in fields else None for f in _PLACE_FIELDS) for clue in distinct]
    else:
        clues, which = factorised(zip(*map(found.__getitem__, _PLACE_FIELDS), strict=True))
    places, faults = gathered(starmap(_place, clues), (InvalidInputError,), _place(*[None] * 5))
    for number in faults:
        country, _, *others = clues[number]
        places[number] = _place(country, None, *others)
    return places, which, faults


@lru_cache(maxsize=1 << 16)
def _place(
    country: str | None, zone: str | None, lat: float | None, lon: float | None, offset: int | None
) -> Whereabouts:
    place = place_of(country, zone, lat, lon)
    return place if place.zone or offset is None else place._replace(zone=fixed_zone(offset))


def _are(zones: Sequence[tzinfo | None], zone: tzinfo | None) -> Bools:
    return np.frombuffer(bytearray(map(is_, zones, repeat(zone))), np.bool_)


def _days(moments: Sequence[datetime]) -> Ints:
    return np.fromiter(map(date.toordinal, moments), np.int64, len(moments))


def _hours(moments: Sequence[datetime]) -> Ints:
    return small_numbers(list(map(_HOUR, moments)))
