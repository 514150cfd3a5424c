"""The sum of every source's chain, kept up to date as segments arrive."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.chain import BLOCK, SegmentId
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally, pile, total
from timely_tips.state.pages import Pages
from timely_tips.state.segments import SegmentStore

_STORED_KEY = b"totals stored"
_WRITING_KEY = b"totals writing"
_TOUCHED_LISTS = 64  # before their repeats are dropped


class RebuildNeededError(Exception):
    """The totals cannot be continued, and must be summed afresh from the segments."""


class Progress(msgspec.Struct, frozen=True):
    end: int = 0
    summary: Summary = Summary()


class Tail(msgspec.Struct):
    """A source's counts since the edge of its last block, where its chain can still fork."""

    progress: Progress
    tallies: list[Tally] = []


class Totals:
    """Implements `Counts` in three layers: pages on disk, settled blocks in memory, and tails.

    Only a tail is ever taken back, by summing it again, so nothing is subtracted.
    """

    def __init__(self, db: Rdict, buffer_bytes: int) -> None:
        if _WRITING_KEY in db:
            raise RebuildNeededError("the last run ended while it was writing its totals")
        self._db = db
        self._pages = Pages(db)
        self._buffer_bytes = buffer_bytes
        self._stored = msgspec.json.decode(db.get(_STORED_KEY) or b"{}", type=dict[str, Progress])
        self._settled = defaultdict(Progress, self._stored)
        self._buffer: list[Tally] = []
        self._tails = {source: Tail(progress) for source, progress in self._stored.items()}
        self._touched: list[Ints] = []

    def follow(self, store: SegmentStore, source: str) -> None:
        """Catch up with the farthest chain of a source."""
        settled = self._settled[source].end
        tail = self._tails.setdefault(source, Tail(Progress()))
        chain = store.chain(source, settled)
        reach = chain[-1].end if chain else settled
        if any(
            s.start < settled <= reach < s.end for s in filter(store.is_whole, store.known(source))
        ):
            raise RebuildNeededError(f"segments of {source} were merged before they were read")
        if reach <= tail.progress.end:
            return
        links = store.chain(source, tail.progress.end)
        if not links or links[-1].end < reach:  # the tail is on an abandoned fork
            self._touch(tail.tallies)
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

    def take_touched(self) -> Ints:
        """The sorted ids whose counts have changed since the last call."""
        touched, self._touched = self._touched, []
        return _distinct(touched)

    def frequent(self, least: int) -> tuple[Ints, Ints]:
        self._buffer = [total(self._buffer)]
        in_memory = [*self._buffer, total(self._tail_tallies())]
        found: list[tuple[Ints, Ints]] = []
        for first_id, last_id, stored in self._pages.sweep():
            layers = [stored, *(tally.between(first_id, last_id) for tally in in_memory)]
            ids, row = np.unique(np.concatenate([t.ids for t in layers]), return_inverse=True)
            mentions = np.bincount(row, np.concatenate([t.mentions() for t in layers]))
            found.append((ids[mentions >= least], mentions[mentions >= least].astype(np.int64)))
        all_ids, all_mentions = map(np.concatenate, zip(*found, strict=True))
        return all_ids, all_mentions

    def select(self, ids: Ints) -> Tally:
        rows = total(tally.select(ids) for tally in (*self._buffer, *self._tail_tallies()))
        return rows + self._pages.select(ids) if self._stored else rows

    def save(self) -> None:
        """Move the settled blocks to the pages."""
        if any(map(len, self._buffer)):
            self._spill()
        self._stored = {source: done for source, done in self._settled.items() if done.end}
        self._db[_STORED_KEY] = msgspec.json.encode(self._stored)
        self._db.delete(_WRITING_KEY)

    def _extend(self, store: SegmentStore, link: SegmentId) -> None:
        tail = self._tails[link.source]
        tail.progress = Progress(link.end, tail.progress.summary + store.manifest(link).summary)
        if link.end % BLOCK:
            tally = total(store.tallies(link))
            self._touch([tally])
            pile(tail.tallies, tally)
            return
        pile(self._buffer, total(tail.tallies))
        tail.tallies = []
        for tally in store.tallies(link):
            self._touch([tally])
            pile(self._buffer, tally)
            if sum(held.data.nbytes for held in self._buffer) > self._buffer_bytes:
                self._spill()
        self._settled[link.source] = tail.progress
        if _WRITING_KEY in self._db:
            self.save()

    def _spill(self) -> None:
        # The pages are too large for one atomic write, so a crash among them discards them.
        self._db[_WRITING_KEY] = b""
        self._pages.add(self._buffer)
        self._buffer = []

    def _tail_tallies(self) -> list[Tally]:
        return [tally for tail in self._tails.values() for tally in tail.tallies]

    def _touch(self, tallies: Iterable[Tally]) -> None:
        self._touched += (tally.ids for tally in tallies)
        if len(self._touched) > _TOUCHED_LISTS:
            self._touched = [_distinct(self._touched)]


def _distinct(id_lists: Sequence[Ints]) -> Ints:
    ids = np.sort(np.concatenate([np.empty(0, np.int64), *id_lists]))
    return ids.compress(np.diff(ids, prepend=-1))
