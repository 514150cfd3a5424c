"""The sum of some sources' chains, kept up to date as segments arrive."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import msgspec
import numpy as np
from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.chain import BLOCK, SegmentId
from timely_tips.model.counting.counts import Changes, Mentioned
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally, pile, total
from timely_tips.model.sorted_ids import distinct
from timely_tips.state import rocks
from timely_tips.state.formats import Versioned, check_version
from timely_tips.state.segments.records import is_topic
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.pages import Pages, Run

_MOST_HELD_APART = 32


class RebuildNeededError(Exception):
    """The totals cannot be continued, and must be summed afresh from the segments."""


class Progress(msgspec.Struct, frozen=True):
    end: int = 0
    summary: Summary = Summary()


class Tail(msgspec.Struct):
    """A source's counts since the edge of its last block, where its chain can still fork."""

    progress: Progress
    tallies: list[Tally] = []


class Stored(Versioned, frozen=True):
    runs: Sequence[Run] = ()
    sources: dict[str, Progress] = msgspec.field(default_factory=dict)


class ChainSums:
    """A source's offsets lie in three stretches:

        stored in pages | settled, in a buffer in memory | its tail

    Chains fork only inside a block, so only a tail is ever taken back, by summing it again.
    """

    def __init__(
        self, db: Rdict, buffer_bytes: int, on_progress: Callable[[], object], prefix: bytes = b""
    ) -> None:
        """`prefix` starts every key, so that several sums can share a database."""
        self._key = prefix + b"totals"
        check_version(record := db.get(self._key) or b"{}", "The refresher's folder")
        stored = msgspec.json.decode(record, type=Stored)
        self._db, self._on_progress = db, on_progress
        self._pages = Pages(db, stored.runs, prefix)
        self._buffer_bytes = buffer_bytes
        self._stored = stored.sources
        self._settled = defaultdict(Progress, self._stored)
        self._buffer: list[Tally] = []
        self._tails = {source: Tail(progress) for source, progress in self._stored.items()}
        self._changes: Changes | None = _no_changes()
        self._changed_bytes = 0

    def follow(self, store: SegmentStore, source: str) -> None:
        """Catch up with the farthest chain of a source."""
        settled = self._settled[source].end
        tail = self._tails.setdefault(source, Tail(Progress()))
        chain = store.chain(source, settled)
        reach = chain[-1].end if chain else settled
        whole = filter(store.is_whole, store.known(source))
        if any(segment.start < settled and segment.end > reach for segment in whole):
            # The way on starts inside a segment, and part of a segment cannot be added.
            raise RebuildNeededError(f"segments of {source} were merged before they were read")
        if reach <= tail.progress.end:
            return
        links = store.chain(source, tail.progress.end)
        if not links or links[-1].end < reach:  # the tail is on an abandoned fork
            self._note_taken_back(tail.tallies)
            self._tails[source], links = Tail(self._settled[source]), chain
        for link in links:
            self._extend(store, link)

    def progress(self) -> dict[str, Progress]:
        return {source: tail.progress for source, tail in self._tails.items()}

    def settled_end(self, source: str) -> int:
        return self._settled[source].end

    def stored_end(self, source: str) -> int:
        """Segments up to here are in the pages, and are not needed after a restart."""
        return self._stored.get(source, Progress()).end

    def take_changes(self) -> Changes | None:
        """The changes since the last call, or None if they were too many to hold."""
        changes, self._changes, self._changed_bytes = self._changes, _no_changes(), 0
        return changes

    def has_many_changes(self) -> bool:
        """Whether they are worth a delta already. Three times as many are too many to hold."""
        return self._changed_bytes > self._buffer_bytes // 2

    def merge_a_little(self) -> bool:
        """Say whether there was anything to merge."""
        runs, has_merged = self._pages.runs, self._pages.merge_a_little()
        if self._pages.runs != runs:
            self._store_runs()
        return has_merged

    def mentioned(self) -> Iterator[Mentioned]:
        for piece in self._pages.mentioned(self._in_memory()):
            yield piece
            self._on_progress()

    def select(self, ids: Ints) -> Tally:
        in_memory = total(tally.select(ids) for tally in self._in_memory())
        return total(self._pages.select(ids)) + in_memory

    def _extend(self, store: SegmentStore, link: SegmentId) -> None:
        tail = self._tails[link.source]
        tail.progress = Progress(link.end, tail.progress.summary + store.manifest(link).summary)
        # A file has one writer and never forks, and there may be thousands of files.
        if link.end % BLOCK and is_topic(link.source):
            tally = total(store.tallies(link))
            self._note_added(tally)
            pile(tail.tallies, tally)
            return
        self._hold(total(tail.tallies))
        tail.tallies, has_spilled = [], False
        for tally in store.tallies(link):
            self._note_added(tally)
            self._hold(tally)
            if sum(held.data.nbytes for held in self._buffer) > self._buffer_bytes:
                self._spill()
                has_spilled = True
        self._settled[link.source] = tail.progress
        if has_spilled:
            self._store()

    def _hold(self, tally: Tally) -> None:
        # Large tallies are added up only when they are read, in pieces that need no fresh memory.
        if tally.data.nbytes * _MOST_HELD_APART > self._buffer_bytes:
            self._buffer.insert(0, tally)
        else:
            pile(self._buffer, tally)

    def _spill(self) -> None:
        if any(map(len, self._buffer)):
            self._pages.add(self._buffer)
        self._buffer = []
        self._on_progress()
        while self._pages.has_too_many_runs() and self._pages.merge_a_little():
            self._on_progress()

    def _store(self) -> None:
        """Make all that is settled permanent, in one write."""
        self._spill()
        self._stored = {source: done for source, done in self._settled.items() if done.end}
        self._store_runs()

    def _store_runs(self) -> None:
        stored = msgspec.json.encode(Stored(self._pages.runs, self._stored))
        rocks.write(self._db, [(self._key, stored)])
        self._pages.drop_unused()

    def _in_memory(self) -> list[Tally]:
        return self._buffer + [tally for tail in self._tails.values() for tally in tail.tallies]

    def _note_added(self, tally: Tally) -> None:
        self._changed_bytes += tally.data.nbytes
        if self._changed_bytes > 3 * (self._buffer_bytes // 2):
            self._changes = None
        elif self._changes:
            self._changes.added.append(tally)

    def _note_taken_back(self, tallies: Sequence[Tally]) -> None:
        if self._changes:
            reduced = distinct([self._changes.reduced, *(tally.ids for tally in tallies)])
            self._changes = self._changes._replace(reduced=reduced)


def _no_changes() -> Changes:
    return Changes([], np.empty(0, np.int64))
