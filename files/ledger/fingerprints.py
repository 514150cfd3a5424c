"""Know a shout by its content, whatever its file, format or neighbours.

The content is its text, its instant to the second, and its author or, with none, its place. So
other columns, and the way in which a time is written, do not matter. Fingerprints are stored:
a change to how they are made would have every row counted again.
"""

from collections.abc import Iterable
from datetime import date
from functools import partial
from itertools import repeat
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from timely_tips.files.ledger.multiset import Hashes
from timely_tips.model.arrays import Ints, factorised
from timely_tips.streams.decoders.checked import Checked, ShoutColumns

Clocks = NDArray[np.int8]

NO_HOUR = 100  # the clock of a shout that counts for seasons only
_FIRST_UNIX_DAY = date(1970, 1, 1).toordinal()


class Contents(NamedTuple):
    hashes: Hashes
    clocks: Clocks  # hours from UTC to the local hour that was counted, which options can change


def contents_of(checked: Checked) -> Contents:
    rows = checked.columns
    seconds = rows.instants // 1_000_000  # wall-clock time passes for UTC, so --utc changes nothing
    whose = _whose(rows) + seconds.astype(np.uint64)
    hashes = np.fromiter(map(xxh3_64_intdigest, _texts(rows), whose.tolist()), np.uint64)
    local_hours = (rows.days - _FIRST_UNIX_DAY) * 24 + rows.hours
    clocks = np.where(rows.hours_known, local_hours - seconds // 3600, NO_HOUR)
    return Contents(hashes, clocks.astype(np.int8))


def stepped(hashes: Hashes, steps: Ints | Clocks, stride: int) -> Hashes:
    """Hashes that also tell a small number. With an odd `stride`, no two numbers give the same."""
    return hashes + steps.astype(np.uint64) * np.uint64(stride)


def _texts(rows: ShoutColumns) -> list[bytes]:
    """Free of what saving a file can change: spaces around them, line ends and accents' forms."""
    texts = map(partial(normalize, "NFC"), map(str.strip, rows.texts))
    encoded = list(map(str.encode, texts, repeat("utf-8"), repeat("replace")))
    if b"\r" in b"".join(encoded):
        return [text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for text in encoded]
    return encoded


def _whose(rows: ShoutColumns) -> Hashes:
    """A hash of each row's author or, with none, of its place."""
    clues: Iterable[object] = rows.user_ids
    if None in rows.user_ids:
        places = zip(rows.lats, rows.lons, rows.countries, strict=True)
        pairs = zip(rows.user_ids, places, strict=True)
        clues = [place if user is None else user for user, place in pairs]
    distinct, which = factorised(clues)
    names = (_place(*clue) if isinstance(clue, tuple) else str(clue) for clue in distinct)
    hashes = [xxh3_64_intdigest(name.encode("utf-8", "replace")) for name in names]
    return np.array(hashes, np.uint64)[which]


def _place(lat: float | None, lon: float | None, country: str | None) -> str:
    if lat is None or lon is None:
        return "\0" + (country or "").upper()
    return f"\0{lat:.2f} {lon:.2f}"  # formats keep different numbers of digits
