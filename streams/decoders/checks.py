"""Sort records into sound shouts, rejects and skips. A bad record costs no other."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, tzinfo
from itertools import compress, starmap
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Bools, Ints, factorised
from timely_tips.model.clock.local_time import instant
from timely_tips.model.clock.local_times import Zones, local_times
from timely_tips.model.clock.place import place_of
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults, gathered
from timely_tips.streams.decoders.checkins import CheckIn, as_shout, reason_to_skip
from timely_tips.streams.messages.shout import MAX_SHOUT_BYTES, Shout

_decode_shout = msgspec.json.Decoder(Shout, strict=False).decode
_decode_check_in = msgspec.json.Decoder(CheckIn, strict=False).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Holds a faulty record's place in the columns, until they are sifted at the end.
_BLANK = Shout("", "2000-01-01")
_NOWHERE = place_of(None, None, None, None)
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
    days: Ints  # their ordinals
    hours_known: Bools
    summary: Summary  # with no languages
    rejects: list[Reject]
    skips: list[int]  # positions among the values


class _SkipError(Exception):
    """A sound record that is not to be counted. Its argument is the reason."""


def check_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> Checked:
    shouts, stated_zones, faults = _decoded(values)
    regions, zones, zones_there, place_faults = _places(shouts)
    for position, zone in stated_zones.items():
        zones[position] = zone
    stamps = [shout.created_at for shout in shouts]
    moments, days, hours_known, time_faults = local_times(
        stamps, zones, zones_there, rules.timezone
    )
    faults = time_faults | place_faults | faults  # of a record's faults, the first found wins
    if rules.since or rules.until:
        for position, moment in enumerate(moments):
            if not _is_in_window(instant(moment), rules):
                faults.setdefault(position, _SkipError("outside_window"))

    if faults:
        sound = np.ones(len(values), np.bool_)
        sound[list(faults)] = False
        kept = sound.tolist()
        shouts, moments = list(compress(shouts, kept)), list(compress(moments, kept))
        regions, days, hours_known = regions[sound], days[sound], hours_known[sound]
    skips = {at: str(fault) for at, fault in faults.items() if isinstance(fault, _SkipError)}
    rejects = sorted(
        Reject(position, fault.reason, str(fault))
        for position, fault in faults.items()
        if isinstance(fault, InvalidInputError)
    )
    summary = Summary(
        shouts=len(shouts),
        without_hour=int(np.count_nonzero(~hours_known)),
        skipped=dict(Counter(skips.values())),
        rejected=dict(Counter(reject.reason for reject in rejects)),
    )
    return Checked(shouts, regions, moments, days, hours_known, summary, rejects, sorted(skips))


def _decoded(
    values: Sequence[bytes | None],
) -> tuple[list[Shout], dict[int, tzinfo | None], Faults]:
    """The shouts, and the zones that check-ins among them state."""
    fitting = [value if value and len(value) <= MAX_SHOUT_BYTES else b"" for value in values]
    shouts, not_shouts = gathered(map(_decode_shout, fitting), _UNREADABLE, _BLANK)
    stated_zones = {}
    faults: Faults = {}
    for position, error in not_shouts.items():
        try:
            shouts[position], stated_zones[position] = _as_check_in(values[position], error)
        except (InvalidInputError, _SkipError) as fault:
            faults[position] = fault.with_traceback(None)
    return shouts, stated_zones, faults


def _places(shouts: Sequence[Shout]) -> tuple[Ints, Zones, Zones, Faults]:
    """The three columns of `place_of`."""
    clues, which = factorised(map(_PLACE_CLUES, shouts))
    places, invalid = gathered(starmap(place_of, clues), (InvalidInputError,), _NOWHERE)
    faulty = np.flatnonzero(np.isin(which, list(invalid))).tolist() if invalid else []
    regions, zones, zones_there = np.array(places, object).reshape(-1, 3).T
    faults = {position: invalid[which[position]] for position in faulty}
    return regions.astype(np.int64)[which], zones[which], zones_there[which], faults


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
