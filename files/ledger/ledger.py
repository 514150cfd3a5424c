"""Decide which rows to take, from the fingerprints of those that were taken before.

A row's fingerprint tells its content, and how many rows like it came before it in its file. So
identical rows within a file all count, and any files add up to their union: each row as often as
the file that has it most often. Once a fingerprint is retracted it is spent, and the row goes by
the next one in a fixed series. Every fact is therefore a member of a set: the ledger's records
may be read in any order, and any number of times.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from timely_tips.files.ledger.fingerprints import Clocks, Contents, stepped
from timely_tips.files.ledger.multiset import Hashes, Multiset
from timely_tips.model.arrays import Bools, Ints

Kind = Literal["added", "retracted", "arrived"]
Marks = NDArray[np.void]  # an array of `MARK`, or of `ARRIVAL` for the kind "arrived"

MARK = np.dtype([("fingerprint", "<u8"), ("clock", "i1")])
# A record of the shouts topic that `retract` has dealt with: hashes of its place and its content.
ARRIVAL = np.dtype([("place", "<u8"), ("content", "<u8")])
LEDGER_PREFIX = "ledger/"

_MARKS_A_RECORD = 8000  # derived: a record stays under the folder's least blob, of 128 kB
_ANY_CLOCK = -100  # the first release did not keep a row's clock
# Arbitrary odd numbers. Stored fingerprints depend on them.
_COPY_STRIDE, _LIFE_STRIDE, _CLOCK_STRIDE = (
    0x9E3779B97F4A7C15,
    0xC2B2AE3D27D4EB4F,
    0x165667B19E3779F9,
)


class FileRows(NamedTuple):
    fingerprints: Hashes
    clocks: Clocks
    in_first_release: Bools  # it took them, and knew them by other fingerprints

    @classmethod
    def of(cls, contents: Contents, earlier: Multiset, in_first_release: Bools) -> "FileRows":
        """`earlier` holds the contents of the file's rows so far, and gains these."""
        copies = earlier.add_numbered(contents.hashes)
        fingerprints = stepped(contents.hashes, copies, _COPY_STRIDE)
        return cls(fingerprints, contents.clocks, in_first_release)


class Choice(NamedTuple):
    kind: Kind
    rows: Ints  # those to take
    marks: Marks  # one for each, to be stored in the same write
    adopted: Marks  # of the kind "added", for rows that only the first release had noted
    passed_over: dict[str, int]  # by reason


class Ledger:
    def __init__(self, checks_clocks: bool = False) -> None:
        self.first_release = Multiset()
        self._arrivals, self._arrived_contents = Multiset(), Multiset()
        self._added, self._retracted = Multiset(), Multiset()
        self._with_clocks = Multiset() if checks_clocks else None

    def rows_known(self) -> int:
        """No fewer than the rows that have been added."""
        return len(self._added) + len(self.first_release)

    def load(self, key: str, value: bytes) -> None:
        """Take in one of `ledger_records`."""
        kind: Kind = key.split("/")[1]  # type: ignore[assignment]
        self.note(kind, np.frombuffer(value, ARRIVAL if kind == "arrived" else MARK))

    def note(self, kind: Kind, marks: Marks) -> None:
        if kind == "arrived":
            self._arrivals.add(marks["place"])
            self._arrived_contents.add(marks["content"])
        elif kind == "retracted":
            self._retracted.add(marks["fingerprint"])
        else:
            self._added.add(marks["fingerprint"])
            if self._with_clocks is not None:
                self._with_clocks.add(stepped(marks["fingerprint"], marks["clock"], _CLOCK_STRIDE))

    def to_add(self, rows: FileRows, retracted_too: bool, known_too: bool) -> Choice:
        """By default, the rows that were never taken. A retracted row stays out."""
        current, was_retracted = self._current(rows.fingerprints)
        is_noted = self._added.has(current)
        is_adopted = rows.in_first_release & ~is_noted & ~was_retracted & (not known_too)
        is_known = (is_noted | is_adopted) & (not known_too)
        stays_out = was_retracted & ~is_noted & (not retracted_too)
        chosen = np.flatnonzero(~is_known & ~stays_out)
        return Choice(
            "added",
            chosen,
            _marks(current[chosen], rows.clocks[chosen]),
            _marks(current[is_adopted], _ANY_CLOCK),
            _counted(known=is_known, retracted=stays_out),
        )

    def to_retract(self, rows: FileRows, unknown_too: bool, retracted_too: bool) -> Choice:
        """By default, the rows that are counted now, and in the hour that they now seem to have."""
        current, was_retracted = self._current(rows.fingerprints)
        is_noted = self._added.has(current)
        is_counted = is_noted | rows.in_first_release & ~was_retracted
        is_gone = was_retracted & ~is_counted & (not retracted_too)
        is_unknown = ~was_retracted & ~is_counted & (not unknown_too)
        is_moved = is_noted & ~self._has_clocks(current, rows.clocks)
        chosen = np.flatnonzero(~is_gone & ~is_unknown & ~is_moved)
        return Choice(
            "retracted",
            chosen,
            _marks(current[chosen], rows.clocks[chosen]),
            np.empty(0, MARK),
            _counted(retracted=is_gone, unknown=is_unknown, other_hour=is_moved),
        )

    def to_retract_arrivals(
        self, places: Hashes, contents: Contents, retracted_too: bool
    ) -> tuple[Choice, Marks]:
        """For records of the shouts topic, each known by its place there. Also gives their marks.

        Records with one content are numbered like the rows of one endless file, so a shout that a
        file has taken back is not taken again with its span, nor the other way round.
        """
        is_new = ~self._arrivals.has(places)
        arrivals = np.empty(np.count_nonzero(is_new), ARRIVAL)
        arrivals["place"], arrivals["content"] = places[is_new], contents.hashes[is_new]
        copies = self._arrived_contents.count(contents.hashes)
        copies[is_new] += Multiset().add_numbered(contents.hashes[is_new])
        fingerprints = stepped(contents.hashes, copies, _COPY_STRIDE)
        is_due = is_new & ~self._retracted.has(fingerprints)
        marks = _marks(fingerprints[is_due], contents.clocks[is_due])
        is_chosen = is_due | retracted_too
        passed_over = _counted(retracted=~is_chosen)
        return Choice(
            "retracted", np.flatnonzero(is_chosen), marks, marks[:0], passed_over
        ), arrivals

    def _current(self, fingerprints: Hashes) -> tuple[Hashes, Bools]:
        """Each row's first fingerprint that is not spent, and whether any was."""
        current = fingerprints.copy()
        spent = np.flatnonzero(self._retracted.has(current))
        while len(spent):
            current[spent] += np.uint64(_LIFE_STRIDE)
            spent = spent[self._retracted.has(current[spent])]
        return current, current != fingerprints

    def _has_clocks(self, fingerprints: Hashes, clocks: Clocks) -> Bools:
        if self._with_clocks is None:
            return np.ones(len(clocks), np.bool_)
        exact = self._with_clocks.has(stepped(fingerprints, clocks, _CLOCK_STRIDE))
        any_clock = stepped(fingerprints, np.full_like(clocks, _ANY_CLOCK), _CLOCK_STRIDE)
        return exact | self._with_clocks.has(any_clock)


def ledger_records(kind: Kind, marks: Marks) -> Iterator[tuple[str, bytes]]:
    """Keyed by their content, so that no record ever replaces a different one."""
    for first in range(0, len(marks), _MARKS_A_RECORD):
        value = marks[first : first + _MARKS_A_RECORD].tobytes()
        yield f"{LEDGER_PREFIX}{kind}/{xxh3_128_hexdigest(value)}", value


def _marks(fingerprints: Hashes, clocks: Clocks | int) -> Marks:
    marks = np.empty(len(fingerprints), MARK)
    marks["fingerprint"], marks["clock"] = fingerprints, clocks
    return marks


def _counted(**reasons: Bools) -> dict[str, int]:
    return {reason: int(rows.sum()) for reason, rows in reasons.items() if rows.any()}
