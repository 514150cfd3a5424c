"""Sort records into sound shouts, rejects and skips. A bad record costs no other."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from timely_tips.model.arrays import Ints, distinct
from timely_tips.model.clock.local_time import instant, local_time
from timely_tips.model.clock.place import place_of
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.checkins import CheckIn, as_shout, reason_to_skip
from timely_tips.streams.shout_message import MAX_SHOUT_BYTES, Shout

Result = TypeVar("Result")

_decode_shout = msgspec.json.Decoder(Shout, strict=False).decode
_decode_check_in = msgspec.json.Decoder(CheckIn, strict=False).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Holds a faulty record's place in the columns, until they are sifted at the end.
_BLANK = Shout("", "2000-01-01")
_NOWHERE, _NEVER = place_of(None, None, None, None), local_time(_BLANK.created_at)
_PLACE_CLUES = attrgetter("country", "timezone", "lat", "lon")


class ShoutRules(NamedTuple):
    timezone: tzinfo | None = None  # of UTC and Unix times that have no place
    since: datetime | None = None  # included
    until: datetime | None = None  # not included


class Reject(NamedTuple):
    position: int  # among the values
    reason: str
    message: str


class Checked(NamedTuple):
    shouts: Sequence[Shout]
    regions: Ints
    moments: Sequence[datetime]  # in local time
    hours_known: Sequence[bool]
    summary: Summary  # with no languages
    rejects: list[Reject]
    skips: list[int]  # positions among the values


class _SkipError(Exception):
    """A sound record that is not to be counted. Its argument is the reason."""


def check_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> Checked:
    faults: dict[int, Exception] = {}
    shouts, stated_zones = _decoded(values, faults)
    regions, zones, zones_there = _places(shouts, faults)
    for position, zone in stated_zones.items():
        zones[position] = zone
    times = _each(
        local_time,
        [shout.created_at for shout in shouts],
        zones,
        zones_there,
        repeat(rules.timezone),
        otherwise=_NEVER,
        faults=faults,
    )
    if rules.since or rules.until:
        for position, (moment, _) in enumerate(times):
            if not _is_in_window(instant(moment), rules):
                faults.setdefault(position, _SkipError("outside_window"))

    if faults:
        sound = [position not in faults for position in range(len(values))]
        shouts, times = list(compress(shouts, sound)), list(compress(times, sound))
        regions = regions[sound]
    hours_known = [time[1] for time in times]
    skips = {at: str(fault) for at, fault in faults.items() if isinstance(fault, _SkipError)}
    rejects = sorted(
        Reject(position, fault.reason, str(fault))
        for position, fault in faults.items()
        if isinstance(fault, InvalidInputError)
    )
    summary = Summary(
        shouts=len(shouts),
        without_hour=hours_known.count(False),
        skipped=dict(Counter(skips.values())),
        rejected=dict(Counter(reject.reason for reject in rejects)),
    )
    moments = [time[0] for time in times]
    return Checked(shouts, regions, moments, hours_known, summary, rejects, sorted(skips))


def _places(
    shouts: Sequence[Shout], faults: dict[int, Exception]
) -> tuple[Ints, list[tzinfo | None], list[tzinfo | None]]:
    """The three columns of `place_of`."""
    clues, which = distinct(map(_PLACE_CLUES, shouts))
    invalid: dict[int, Exception] = {}
    places = _each(lambda given: place_of(*given), clues, otherwise=_NOWHERE, faults=invalid)
    if invalid:
        for position in np.flatnonzero(np.isin(which, list(invalid))).tolist():
            faults.setdefault(position, invalid[which[position]])
    regions, zones, zones_there = np.array(places, object).reshape(-1, 3).T
    return regions.astype(np.int64)[which], zones[which].tolist(), zones_there[which].tolist()


def _each(
    function: Callable[..., Result],
    *columns: Iterable[Any],
    otherwise: Result,
    faults: dict[int, Exception],
) -> list[Result]:
    """Map at the speed of `map`, but note each failure and go on."""
    results: list[Result] = []
    calls = map(function, *columns)
    while True:
        try:
            results.extend(calls)
            return results
        except (InvalidInputError, *_UNREADABLE) as error:
            faults.setdefault(len(results), error.with_traceback(None))
            results.append(otherwise)


def _decoded(
    values: Sequence[bytes | None], faults: dict[int, Exception]
) -> tuple[list[Shout], dict[int, tzinfo | None]]:
    """The shouts, and the zones that check-ins among them state."""
    fitting = [value if value and len(value) <= MAX_SHOUT_BYTES else b"" for value in values]
    not_shouts: dict[int, Exception] = {}
    shouts = _each(_decode_shout, fitting, otherwise=_BLANK, faults=not_shouts)
    stated_zones = {}
    for position, error in not_shouts.items():
        try:
            shouts[position], stated_zones[position] = _as_check_in(values[position], error)
        except (InvalidInputError, _SkipError) as fault:
            faults[position] = fault.with_traceback(None)
    return shouts, stated_zones


def _as_check_in(value: bytes | None, error: Exception) -> tuple[Shout, tzinfo | None]:
    """Try a record that is no shout as a check-in. If it is neither, `error` says why."""
    if not value:
        raise InvalidInputError("empty", "the record has no value")
    if len(value) > MAX_SHOUT_BYTES:
        message = f"{len(value):,} bytes; the limit is {MAX_SHOUT_BYTES:,}"
        raise InvalidInputError("too_large", message)
    if isinstance(error, msgspec.ValidationError) and b'"createdAt"' in value:
        try:
            check_in = _decode_check_in(value)
        except _UNREADABLE as check_in_error:
            error = check_in_error
        else:
            if check_in.created_at is not None and check_in.text is msgspec.UNSET:
                if reason := reason_to_skip(check_in):
                    raise _SkipError(reason)
                return as_shout(check_in, check_in.created_at)
    if isinstance(error, RecursionError):
        raise InvalidInputError("too_large", "the JSON is nested too deeply")
    is_json = isinstance(error, msgspec.ValidationError)
    raise InvalidInputError("invalid_shout" if is_json else "invalid_json", str(error))


def _is_in_window(moment: datetime, rules: ShoutRules) -> bool:
    return (rules.since or moment) <= moment and (rules.until is None or moment < rules.until)
