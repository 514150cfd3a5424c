"""A tally too large for memory, kept in RocksDB as a few runs that add up to it.

A run never changes, so adding to the tally does not rewrite it. It has a column for the phrases of
each length, which is the order in which a refresh asks for them, and one of every phrase's
mentions. A column is cut into pages in order of id.

    key     page <run> <column> <page number, or "index">
    index   the last id of each page
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.counting.tally import Tally, total
from timely_tips.model.sorted_ids import distinct
from timely_tips.model.text.phrases import MAX_WORDS, lengths_of
from timely_tips.state import rocks
from timely_tips.state.formats import Record
from timely_tips.state.segments.packing import pack, unpack

_PAGE_NUMBERS = 2048
_PIECE_NUMBERS = 1 << 18  # what is added up at a time fits the processor's cache
_STEP_NUMBERS = 1 << 20  # of a merge: about 50 ms
_PAGES_A_READ = 6  # or more, since a page on the edge of two pieces is read twice
_MOST_RUNS = 24
_MERGE_RATIO = 4  # a run is merged once the smaller ones add up to this many times its size
_LENGTHS = range(MAX_WORDS + 1)
_MENTIONS = len(_LENGTHS)  # the last column
_ID_LIMIT = 1 << 63
_INDEX = b"index"


class Run(NamedTuple):
    number: int
    size: int


class Pages:
    def __init__(self, db: Rdict, runs: Sequence[Run], prefix: bytes = b"") -> None:
        """Whoever stores `runs` makes a change permanent, and then calls `drop_unused`."""
        self._db, self._prefix = db, prefix
        self.runs = list(runs)
        self._columns = {
            run.number: [_Column.stored(db, prefix) for prefix in self._column_prefixes(run.number)]
            for run in runs
        }
        # Those under way, with the runs that each takes in. Later ones are smaller, and go first.
        self._merges: list[tuple[list[Run], Iterator[bool]]] = []
        self._absorbed: list[int] = []  # their pages stay until the new `runs` are stored
        self.drop_unused()

    def select(self, ids: Ints) -> Iterator[Tally]:
        """Tallies that add up to the rows of the sorted `ids`."""
        lengths = lengths_of(ids)
        for length in _LENGTHS:
            if len(wanted := ids[lengths == length]):
                for run in self.runs:
                    yield unpack(*self._columns[run.number][length].holding(wanted)).select(wanted)

    def mentioned(self, others: Sequence[Tally]) -> Iterator[Mentioned]:
        """The mentions of every phrase, here and in other tallies, a range of ids at a time."""
        columns = [self._columns[run.number][_MENTIONS] for run in self.runs]
        in_memory = [Mentioned.of(tally) for tally in others]
        size = _PAGE_NUMBERS * sum(map(len, columns)) + 2 * sum(map(len, others))
        for id_range in _id_ranges(size, len(columns)):
            pairs = (np.frombuffer(b"".join(c.covering(*id_range)), "<i8") for c in columns)
            stored = [Mentioned(each[::2], each[1::2]) for each in pairs]
            yield Mentioned.total([part.between(*id_range) for part in (*stored, *in_memory)])

    def add(self, tallies: Sequence[Tally]) -> None:
        """Write a new run."""
        deque(self._write_run(tallies, []), maxlen=0)

    def has_too_many_runs(self) -> bool:
        """Whether merging can no longer wait for a quiet moment."""
        return len(self.runs) > _MOST_RUNS

    def merge_a_little(self) -> bool:
        """Take one step towards fewer runs, and say whether there was any to take."""
        taken = [run for absorbed, _ in self._merges for run in absorbed]
        if absorbed := _worth_merging([run for run in self.runs if run not in taken]):
            self._merges.append((absorbed, self._write_run([], absorbed)))
        if not self._merges:
            return False
        _, steps = self._merges[-1]
        if not next(steps, False):
            self._merges.pop()
        return True

    def drop_unused(self) -> None:
        """Delete runs that were absorbed, or left half written by a crash."""
        for number in self._absorbed:
            del self._columns[number]
        used = sorted(self._columns)  # with the runs that are being merged into
        for start, end in zip([0, *(number + 1 for number in used)], [*used, 1 << 31], strict=True):
            if start < end:
                self._db.delete_range(self._run_prefix(start), self._run_prefix(end))
        if self._absorbed:
            rocks.free_deleted(self._db)
        self._absorbed = []

    def _write_run(self, tallies: Sequence[Tally], absorbed: Sequence[Run]) -> Iterator[bool]:
        """In steps, between which the runs still add up to the whole."""
        number, size, paused_at = max(self._columns, default=-1) + 1, 0, 0
        columns = [_Column(self._db, prefix) for prefix in self._column_prefixes(number)]
        self._columns[number] = columns
        for rows in self._sweep(tallies, absorbed):
            rocks.write(self._db, _paginated(rows, columns), logged=False)
            size += len(rows.data)
            if absorbed and size > paused_at + _STEP_NUMBERS:
                # A logged write must not follow unlogged ones that a crash could still lose.
                self._db.flush()
                yield True
                self._db.flush()  # others' values would keep these pages' file when deleted
                paused_at = size
        rocks.write(self._db, [column.index() for column in columns], logged=False)
        self._db.flush()
        self.runs = [run for run in self.runs if run not in absorbed] + [Run(number, size)]
        self._absorbed += [run.number for run in absorbed]

    def _run_prefix(self, run: int) -> bytes:
        return b"%spage %08x" % (self._prefix, run)

    def _column_prefixes(self, run: int) -> list[bytes]:
        return [b"%s %d " % (self._run_prefix(run), column) for column in (*_LENGTHS, _MENTIONS)]

    def _sweep(self, tallies: Sequence[Tally], runs: Sequence[Run]) -> Iterator[Tally]:
        """The sum of tallies and runs, a range of ids at a time."""
        size = sum(len(tally.data) for tally in tallies) + sum(run.size for run in runs)
        columns = [self._columns[run.number][length] for length in _LENGTHS for run in runs]
        for id_range in _id_ranges(size, len(columns)):
            stored = (unpack(*column.covering(*id_range)) for column in columns)
            yield total(tally.between(*id_range) for tally in (*stored, *tallies))


class _Column:
    def __init__(self, db: Rdict, prefix: bytes, index: bytes = b"") -> None:
        self._db, self._prefix = db, prefix
        self._last_ids = np.frombuffer(index, "<i8")

    @classmethod
    def stored(cls, db: Rdict, prefix: bytes) -> "_Column":
        return cls(db, prefix, cast(bytes, db[prefix + _INDEX]))

    def __len__(self) -> int:
        return len(self._last_ids)

    def holding(self, ids: Ints) -> list[bytes]:
        """The pages on which the sorted `ids` would be."""
        pages = distinct([self._last_ids.searchsorted(ids)])
        return self._read(pages[pages < len(self)].tolist())

    def covering(self, first_id: int, last_id: int) -> list[bytes]:
        """The pages on which a range of ids would be."""
        first, last = self._last_ids.searchsorted([first_id, last_id]).tolist()
        return self._read(range(len(self))[first : last + 1])

    def extend(self, last_ids: Ints, pages: Iterable[bytes]) -> list[Record]:
        """The records of some more pages."""
        records: list[Record] = [(self._key(n), page) for n, page in enumerate(pages, len(self))]
        self._last_ids = np.append(self._last_ids, last_ids)
        return records

    def index(self) -> Record:
        return self._prefix + _INDEX, self._last_ids.astype("<i8").tobytes()

    def _read(self, pages: Sequence[int]) -> list[bytes]:
        return [cast(bytes, self._db[self._key(page)]) for page in pages]

    def _key(self, page: int) -> bytes:
        return b"%s%08x" % (self._prefix, page)


def _worth_merging(runs: Sequence[Run]) -> list[Run]:
    """The smallest runs, if a merge makes each several times larger. So it happens few times.

    >>> [run.size for run in _worth_merging([Run(0, size) for size in (90, 3, 3, 3, 3, 3)])]
    [3, 3, 3, 3, 3]
    """
    ordered = sorted(runs, key=lambda run: run.size)
    while ordered and sum(run.size for run in ordered[:-1]) < _MERGE_RATIO * ordered[-1].size:
        ordered.pop()
    return ordered


def _id_ranges(numbers: int, columns: int) -> list[tuple[int, int]]:
    """First and last ids that cut so many numbers into pieces. Ids are hashes, so evenly spread."""
    pieces = numbers // max(_PIECE_NUMBERS, columns * _PAGES_A_READ * _PAGE_NUMBERS) + 1
    edges = (_ID_LIMIT * piece // pieces for piece in range(pieces + 1))
    return [(first, end - 1) for first, end in pairwise(edges)]


def _paginated(rows: Tally, columns: Sequence[_Column]) -> Iterator[Record]:
    lengths = lengths_of(rows.ids)
    for length in _LENGTHS:
        alike = rows.take(np.flatnonzero(lengths == length))
        edges = _page_edges(alike.bounds)
        pages = (pack(alike.span(*ends)) for ends in pairwise(edges))
        yield from columns[length].extend(alike.ids[edges[1:] - 1], pages)
    pairs = np.column_stack(Mentioned.of(rows)).astype("<i8", copy=False)
    edges = _page_edges(np.arange(0, pairs.size + 1, 2))
    pages = (pairs[first:end].tobytes() for first, end in pairwise(edges))
    yield from columns[_MENTIONS].extend(rows.ids[edges[1:] - 1], pages)


def _page_edges(bounds: Ints) -> Ints:
    """The first row of each page, and then the number of rows.

    A long row has a page to itself, or it would be read for each of its neighbours.
    """
    is_first = np.diff(bounds[:-1] // _PAGE_NUMBERS, prepend=-1) > 0
    return np.append(np.flatnonzero(is_first | (np.diff(bounds) > _PAGE_NUMBERS)), len(bounds) - 1)
