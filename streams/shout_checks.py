"""Sort records into sound shouts, rejects and skips. A bad record costs no other."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo
from itertools import compress, repeat
from typing import Any, NamedTuple, TypeVar

import msgspec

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
    regions: Sequence[int]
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
    places = _each(
        place_of,
        [shout.country for shout in shouts],
        [shout.timezone for shout in shouts],
        [shout.lat for shout in shouts],
        [shout.lon for shout in shouts],
        otherwise=_NOWHERE,
        faults=faults,
    )
    zones = [place[1] for place in places]
    for position, zone in stated_zones.items():
        zones[position] = zone
    times = _each(
        local_time,
        [shout.created_at for shout in shouts],
        zones,
        [place[2] for place in places],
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
        shouts = list(compress(shouts, sound))
        places, times = list(compress(places, sound)), list(compress(times, sound))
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
    regions, moments = [place[0] for place in places], [time[0] for time in times]
    return Checked(shouts, regions, moments, hours_known, summary, rejects, sorted(skips))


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
