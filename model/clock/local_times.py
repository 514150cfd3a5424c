"""`local_time` for a column of stamps."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, tzinfo
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Ints, small_numbers
from timely_tips.model.clock.local_time import FIRST_YEAR, LAST_YEAR, local_time
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults, gathered

Zones = NDArray[np.object_]  # each a `tzinfo`, or None

_ANY_DAY = "2000-01-01"
_STAND_IN = local_time(_ANY_DAY)
_FIRST_DAY, _LAST_DAY = date(FIRST_YEAR, 1, 1).toordinal(), date(LAST_YEAR, 12, 31).toordinal()


class LocalTimes(NamedTuple):
    moments: list[datetime]
    days: Ints  # their ordinals
    hours_known: Bools
    faults: Faults


def local_times(
    stamps: Sequence[str | float], zones: Zones, zones_at_place: Zones, default_zone: tzinfo | None
) -> LocalTimes:
    # A stamp with an offset of its own needs no more than reading, which is a third of the cost.
    texts = [stamp if type(stamp) is str else _ANY_DAY for stamp in stamps]
    moments, _ = gathered(map(datetime.fromisoformat, texts), (ValueError,), _STAND_IN[0])
    days = _ordinals(moments)
    has_no_offset = small_numbers([(moment.tzinfo or UTC) is UTC for moment in moments])
    rest = np.flatnonzero(
        has_no_offset | zones.astype(bool) | (days != days.clip(_FIRST_DAY, _LAST_DAY))
    )

    positions = rest.tolist()
    calls = map(
        local_time,
        map(stamps.__getitem__, positions),
        zones[rest].tolist(),
        zones_at_place[rest].tolist(),
        repeat(default_zone),
    )
    times, faults = gathered(calls, (InvalidInputError,), _STAND_IN)
    for position, (moment, _known) in zip(positions, times, strict=True):
        moments[position] = moment
    hours_known = np.ones(len(stamps), np.bool_)
    hours_known[rest] = small_numbers([known for _, known in times])
    days[rest] = _ordinals([moment for moment, _ in times])
    return LocalTimes(moments, days, hours_known, {positions[at]: faults[at] for at in faults})


def _ordinals(moments: Sequence[datetime]) -> Ints:
    return np.fromiter(map(date.toordinal, moments), np.int64, len(moments))
