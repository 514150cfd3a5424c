"""When each row was written, and what the clock showed there. Times are in microseconds."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Ints, factorised
from timely_tips.model.clock.local_time import zone_for
from timely_tips.model.clock.place import Whereabouts, place_of
from timely_tips.model.clock.stamp_columns import (
    DAY,
    EPOCH,
    Stamps,
    microseconds,
    read_usual_stamps,
)
from timely_tips.model.clock.zones import fixed_zone
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults, gathered
from timely_tips.model.places.regions import UNKNOWN_REGION
from timely_tips.streams.decoders.fields.found import Found
from timely_tips.streams.decoders.rows import is_swarm_time
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import DateOrder, date_orders_shown, read_typed

_STAND_IN = datetime(2000, 1, 1)  # holds a faulty row's place in a column
_PLACE_FIELDS = ("country", "timezone", "lat", "lon", "offset_minutes")
_NOWHERE = Whereabouts(UNKNOWN_REGION, None, ())
_UNKNOWN, _CHANGING = -DAY, DAY  # no offset from UTC is so large
_DAYS = 1 << 16  # more than there are from 1970 to the last year allowed

Zones = tuple[tzinfo | None, tuple[tzinfo, ...]]  # the stated one, and those at the place


class LocalTimes(NamedTuple):
    stamps: Stamps
    local_offsets: Ints  # from UTC; 0 where local time is not known, or is the stamp itself
    hours_known: Bools
    by_default_zone: Bools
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
    """`model.clock.local_time` for each row, but that midnight is no time of day."""
    stamps, faults, date_orders = _stamps(found, rules)
    places, which, bad_zones = _places(found)
    # Exports pad a date with 00:00:00. Such a row keeps its date as written, in any zone.
    has_time = stamps.walls % DAY != 0
    region_of_place, stated_zones, zones_at_places = zip(*places or [_NOWHERE], strict=True)
    has_stated_zone = np.array(list(map(bool, stated_zones)))[which]
    rows = np.flatnonzero(
        has_time & stamps.is_instant & (has_stated_zone | ~stamps.tells_local_time)
    )
    instants = (stamps.walls - stamps.offsets)[rows]
    zones, zones_of_place = factorised(zip(stated_zones, zones_at_places, strict=True))
    offsets = _offsets(zones, zones_of_place[which[rows]], instants)

    is_placeless = offsets == _UNKNOWN
    for at in rows[is_placeless].tolist() if bad_zones else ():
        if which[at] in bad_zones:  # only now is the zone missed
            faults.setdefault(at, bad_zones[which[at]])
    by_default_zone = np.zeros(found.size, np.bool_)
    if rules.timezone:
        some = instants[is_placeless]
        offsets[is_placeless] = _offsets([(rules.timezone, ())], np.zeros_like(some), some)
        by_default_zone[rows[is_placeless]] = True

    local_offsets, hours_known = stamps.offsets.copy(), has_time
    hours_known[rows] = offsets != _UNKNOWN
    local_offsets[rows] = np.where(offsets == _UNKNOWN, 0, offsets)
    regions = np.array(region_of_place, np.int64)[which]
    return LocalTimes(
        stamps, local_offsets, hours_known, by_default_zone, regions, faults, date_orders
    )


def _stamps(found: Found, rules: ShoutRules) -> tuple[Stamps, Faults, set[DateOrder]]:
    column = whole_stamps(found, rules)
    stamps, unusual = read_usual_stamps(column)
    faults: Faults = {}
    for at in unusual:
        moment = _STAND_IN
        try:
            if column[at] is not None:
                moment, _ = read_typed(column[at], rules.date_order)
        except InvalidInputError as error:
            faults[at] = error.with_traceback(None)
        stamps.put(at, moment)
    if rules.utc or "_swarm" in found.values:
        zoneless = np.flatnonzero(~stamps.is_instant).tolist()
        stamps.is_instant[[at for at in zoneless if is_zoneless_utc(found, at, rules)]] = True
    typed = range(found.size) if "_time_of_day" in found.values else unusual
    orders = date_orders_shown(map(found["created_at"].__getitem__, typed))
    return stamps, faults, orders


def _joined(rules: ShoutRules, stamp: Any, time_of_day: str | None) -> Any:
    if stamp is not None and time_of_day is not None:
        with suppress(InvalidInputError):
            moment, _ = read_typed(stamp, rules.date_order)
            if moment.time() == time():
                return f"{moment.date()} {time_of_day}"
    return stamp


def _places(found: Found) -> tuple[list[Whereabouts], Ints, Faults]:
    """Each distinct place, which of them each row has, and the faults of those with a bad zone."""
    given = [field for field in _PLACE_FIELDS if field in found.values] or ["country"]
    if len(given) == 1:  # the usual case, which needs no tuple for each row
        values, which = factorised(found[given[0]])
        distinct: dict[str, Sequence[Any]] = {given[0]: values}
    else:
        rows, which = factorised(zip(*map(found.__getitem__, given), strict=True))
        distinct = dict(zip(given, zip(*rows, strict=True), strict=True))
    nothing = [None] * len(distinct[given[0]])
    *clues, offsets = (distinct.get(field, nothing) for field in _PLACE_FIELDS)
    places, faults = gathered(map(place_of, *clues), (InvalidInputError,), _NOWHERE)
    for number in faults:
        country, _, lat, lon = (column[number] for column in clues)
        places[number] = place_of(country, None, lat, lon)
    if "offset_minutes" in found.values:
        places = [
            Whereabouts(place.region, fixed_zone(offset), ())
            if offset is not None and place.zone is None
            else place
            for place, offset in zip(places, offsets, strict=True)
        ]
    return places, which, faults


def _offsets(zones: list[Zones], which: Ints, instants: Ints) -> Ints:
    """The offset at each instant. It is looked up once a day, unless the clocks change that day."""
    keys, key_of_row = np.unique(which * _DAYS + instants // DAY, return_inverse=True)
    by_key = [_offset_all_day(zones[key // _DAYS], key % _DAYS) for key in keys.tolist()]
    offsets = np.array(by_key, np.int64)[key_of_row]
    for row in np.flatnonzero(offsets == _CHANGING).tolist():
        offsets[row] = _offset_at(zones[which[row]], int(instants[row]))
    return offsets


@lru_cache(maxsize=1 << 16)
def _offset_all_day(zones: Zones, day: int) -> int:
    first, last = _offset_at(zones, day * DAY), _offset_at(zones, (day + 1) * DAY - 1)
    return first if first == last else _CHANGING


def _offset_at(zones: Zones, instant: int) -> int:
    moment = EPOCH.replace(tzinfo=UTC) + timedelta(microseconds=instant)
    zone = zone_for(moment, *zones, None)
    return microseconds(moment.astimezone(zone).utcoffset() or timedelta()) if zone else _UNKNOWN
