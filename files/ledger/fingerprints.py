"""Know a shout by its content, whatever its file, format or neighbours.

The content is its text, its instant to the second, and its author or, with none, its place. So
other columns, and the way in which a time is written, do not matter. Fingerprints are stored:
a change to how they are made would have every row counted again.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from timely_tips.files.ledger.multiset import Hashes
from timely_tips.model.arrays import Ints
from timely_tips.streams.decoders.checked import Checked, ShoutColumns

Clocks = NDArray[np.int8]

NO_HOUR = 100  # the clock of a shout that counts for seasons only
_EPOCH = datetime(1970, 1, 1)


class Contents(NamedTuple):
    hashes: Hashes
    clocks: Clocks  # hours from UTC to the local hour that was counted, which options can change


def contents_of(checked: Checked) -> Contents:
    rows = checked.columns
    seconds = _seconds(rows.written)
    hashes = [
        xxh3_64_intdigest(f"{text.strip()}\0{whose}".encode("utf-8", "replace"), second)
        for text, whose, second in zip(_texts(rows), _whose(rows), seconds.tolist(), strict=True)
    ]
    local_hours = (rows.days - _EPOCH.toordinal()) * 24 + rows.hours
    clocks = np.where(rows.hours_known, local_hours - seconds // 3600, NO_HOUR)
    return Contents(np.array(hashes, np.uint64), clocks.astype(np.int8))


def stepped(hashes: Hashes, steps: Ints | Clocks, stride: int) -> Hashes:
    """Hashes that also tell a small number. With an odd `stride`, no two numbers give the same."""
    return hashes + steps.astype(np.uint64) * np.uint64(stride)


def _seconds(moments: Sequence[datetime]) -> Ints:
    """A wall-clock time is taken as UTC, so that --utc and --timezone leave a row the same."""
    seconds = [m.timestamp() if m.tzinfo else (m - _EPOCH).total_seconds() for m in moments]
    return np.array(seconds, np.float64).astype(np.int64)


def _texts(rows: ShoutColumns) -> Sequence[str]:
    """With the line ends that a text has after passing through CSV."""
    if "\r" not in "".join(rows.texts):
        return rows.texts
    return [text.replace("\r\n", "\n").replace("\r", "\n") for text in rows.texts]


def _whose(rows: ShoutColumns) -> Sequence[object]:
    if None not in rows.user_ids:
        return rows.user_ids
    places = map(_place, rows.lats, rows.lons, rows.countries)
    return [
        place if user is None else user for user, place in zip(rows.user_ids, places, strict=True)
    ]


def _place(lat: float | None, lon: float | None, country: str | None) -> str:
    if lat is None or lon is None:
        return "\0" + (country or "").upper()
    return f"\0{lat:.2f} {lon:.2f}"  # formats keep different numbers of digits
