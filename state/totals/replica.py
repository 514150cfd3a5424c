"""The refresher's folder: the totals, and the changelog's segments that are not yet in them."""

from collections.abc import Callable, Iterable
from math import inf
from pathlib import Path
from time import monotonic

from timely_tips.model.counting.chain import BLOCK, SegmentId
from timely_tips.state import rocks
from timely_tips.state.formats import Record
from timely_tips.state.segments.records import MANIFEST, SEGMENT_PREFIX, decode_manifest, parse_key
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.totals import Totals

# After the last segment that is marked as catching up, unfinished blocks are still to come. A
# stream that fell behind for only a moment is waited for less.
_BACKLOG_MEMORY_SECONDS = 2
_LONGEST_BACKLOG_MEMORY_SECONDS = 4


class ChangelogReplica:
    def __init__(
        self, path: Path, buffer_bytes: int, on_progress: Callable[[], object] = lambda: None
    ) -> None:
        self._db = rocks.open_rocks(path)
        try:
            self._store = SegmentStore(self._db)
            self.totals = Totals(self._db, buffer_bytes, on_progress)
            # A compacted log can hold a block and, later on, only a larger merge around it.
            # So a new replica takes in all that there is before it adds anything up.
            self._is_following = False
            if self.totals.progress():
                self.start_following()
        except BaseException:
            self._db.close()
            raise
        self._backlog_began = self._backlog_over_at = -inf

    def start_following(self) -> None:
        self._is_following = True
        for source in self._store.sources():
            self._follow(source)

    def position(self, partition: int) -> int:
        """The next offset to read from a partition of the changelog."""
        return int(self._db.get(_position_key(partition)) or 0)

    def counters_are_catching_up(self) -> bool:
        return monotonic() < self._backlog_over_at

    def read(self, partition: int, records: Iterable[tuple[int, bytes, bytes | None]]) -> None:
        """Take in records of the changelog, each with its offset."""
        kept: list[Record] = []
        position = None
        for offset, key, value in records:
            position = (_position_key(partition), b"%d" % (offset + 1))
            if not key.startswith(SEGMENT_PREFIX):
                continue
            segment, part = parse_key(key)
            if self._matters(segment, value):
                kept.append((key, value))
                if part == MANIFEST and value and self._is_following:
                    self._store.apply([*kept, position])
                    kept = []
                    self._follow(segment.source)
                    if decode_manifest(value).catching_up:
                        self._note_backlog()
        if position:
            self._store.apply([*kept, position])

    def close(self) -> None:
        self._db.close()

    def _note_backlog(self) -> None:
        now = monotonic()
        if now >= self._backlog_over_at:
            self._backlog_began = now
        memory = _BACKLOG_MEMORY_SECONDS + now - self._backlog_began
        self._backlog_over_at = now + min(memory, _LONGEST_BACKLOG_MEMORY_SECONDS)

    def _matters(self, segment: SegmentId, value: bytes | None) -> bool:
        if segment.end > self.totals.settled_end(segment.source):
            return True
        # Settled blocks are in memory only until they are stored, so a restart needs them one
        # by one: merges into single blocks are followed, and larger merges are not.
        size = segment.end - segment.start
        is_needed = segment.end > self.totals.stored_end(segment.source)
        return is_needed and (size < BLOCK or (size == BLOCK and value is not None))

    def _follow(self, source: str) -> None:
        self.totals.follow(self._store, source)
        stored_end = self.totals.stored_end(source)
        if done := [segment for segment in self._store.known(source) if segment.end <= stored_end]:
            self._store.apply(self._store.tombstones(done))


def _position_key(partition: int) -> bytes:
    return b"position %d" % partition
