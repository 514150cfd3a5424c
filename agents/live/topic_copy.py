"""Keep a store equal to the tips topic or the venues topic."""

import logging
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic, sleep, time

import msgspec
from kafka import KafkaAdminClient

from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.formats import Record, Versioned, check_version
from timely_tips.state.tips.records import TIPS, StoredKind
from timely_tips.state.tips.store import TipStore, sort_out
from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.rejects import rejected_record
from timely_tips.streams.kafka.admin import TopicInfo, topic_settings
from timely_tips.streams.kafka.connect import kafka_errors
from timely_tips.streams.kafka.keyed import OptionalTopic
from timely_tips.streams.kafka.log import Entry, LogReader
from timely_tips.streams.kafka.topics import Cluster, faults_of, plan_topics

log = logging.getLogger(__name__)

REJECT_NOTES = b"reject "

_BOOKMARK_NOTE = b"place"
_POLL_SECONDS = 0.2
_AUDIT_SECONDS = 5
_SAVE_SECONDS = 60  # chosen: a crash costs at most this much reading again
_TOMBSTONE_SECONDS = 86_400  # Kafka's default `delete.retention.ms`


class StaleCopyError(TimelyTipsError):
    """Reading on would not make the copy equal to the topic. `catch_up` does."""


class _Bookmark(Versioned, frozen=True):
    """How far the topic has been read."""

    topic_id: str
    offsets: dict[int, int]  # the next to read, by partition
    fresh_at: float  # no tombstone written before this time was missed


def reject_note(partition: int, offset: int) -> bytes:
    """The name under which a bad record waits to be reported. Names sort as offsets do."""
    return b"%s%06d %020d" % (REJECT_NOTES, partition, offset)


class TopicCopy:
    """The bookmark is stored in the same write as the records, so the two always agree.

    The copy is made afresh if the topic was replaced or cut short, or if compaction may have
    removed a tombstone that it has not read.
    """

    def __init__(
        self, cluster: Cluster, admin: KafkaAdminClient, store: TipStore, kind: StoredKind
    ) -> None:
        self.kind = kind
        name = cluster.topics.tips if kind == TIPS else cluster.topics.venues
        self.topic = OptionalTopic(admin, name)
        self._cluster, self._admin, self._store = cluster, admin, store
        self._reader: LogReader | None = None
        self._reading: TopicInfo | None = None
        self._bookmark = _Bookmark("", {}, 0)
        self._ends: dict[int, int] = {}
        self._tombstone_seconds: float = _TOMBSTONE_SECONDS
        self._audited_at = self._saved_at = -inf

    def lag(self) -> int:
        offsets = self._bookmark.offsets
        return sum(max(end - offsets.get(number, 0), 0) for number, end in self._ends.items())

    def catch_up(self, on_step: Callable[[], None]) -> None:
        """Check what the store holds, and read all that the topic has now."""
        self.close()
        bookmark, found = self._stored_bookmark(), self.topic.look()
        if bookmark and self.topic.is_denied:
            raise TimelyTipsError(
                f"may no longer read {self.topic.name}: `timely-tips topics` lists the ACLs needed"
            )
        if found is None:
            if bookmark:
                self._store.clear(self.kind)
            return
        with kafka_errors(f"read {self.topic.name}"):
            reader = self._reader = LogReader(self._cluster.connection, self.topic.name)
            self._read_topic_settings(found)
            firsts, self._ends = reader.firsts(), reader.ends()
            if not (bookmark and self._can_resume(bookmark, found, firsts)):
                self._store.clear(self.kind)
                bookmark = _Bookmark(found.id, {}, time())
            self._bookmark = bookmark
            reader.seek(firsts | bookmark.offsets)
            for _ in range(2):  # more may have come during a long first pass
                self._read_to_end(reader, on_step)
        self._reading = found

    def step(self, on_step: Callable[[], None]) -> None:
        """After `catch_up`, wait a little for records, and store them."""
        if self.topic.is_due():
            self.topic.look()
        if self._reading is None or self._reader is None:
            if self.topic.found:
                self.catch_up(on_step)
            else:
                sleep(_POLL_SECONDS)
        elif self.topic.found != self._reading:
            raise StaleCopyError(f"{self.topic.name} was deleted, recreated or given partitions")
        else:
            with kafka_errors(f"read {self.topic.name}"):
                self._read_on(self._reader, on_step)

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = self._reading = None

    def _read_on(self, reader: LogReader, on_step: Callable[[], None]) -> None:
        if time() - self._bookmark.fresh_at > max(self._tombstone_seconds, _SAVE_SECONDS):
            raise StaleCopyError(f"{self.topic.name} may have lost tombstones that were not read")
        if monotonic() - self._audited_at > _AUDIT_SECONDS:
            self._read_to_end(reader, on_step)
        for partition, entries in reader.poll(_POLL_SECONDS).items():
            self._apply(partition, entries)

    def _read_to_end(self, reader: LogReader, on_step: Callable[[], None]) -> None:
        asked_at, self._ends = time(), reader.ends()
        if any(self._bookmark.offsets.get(number, 0) > end for number, end in self._ends.items()):
            raise StaleCopyError(f"{self.topic.name} is shorter than what was read of it")
        for partition, entries in reader.read_to(self._ends):
            self._apply(partition, entries)
            on_step()
        offsets = {n: max(end, self._bookmark.offsets.get(n, 0)) for n, end in self._ends.items()}
        self._bookmark = _Bookmark(self._bookmark.topic_id, offsets, asked_at)
        self._audited_at = monotonic()
        if self._audited_at - self._saved_at > _SAVE_SECONDS:
            self._store.write_notes(self.kind, [self._bookmark_note()])
            self._store.flush()
            self._saved_at = self._audited_at

    def _apply(self, partition: int, entries: list[Entry]) -> None:
        items, bad = sort_out(self.kind, [(key, value) for _, key, value in entries])
        notes: list[Record] = []
        for position, error in bad:
            offset, _, value = entries[position]
            reject = Reject(position, error.reason, str(error))
            _, report = rejected_record(reject, self.topic.name, partition, offset, value)
            notes.append((reject_note(partition, offset), report))
        offsets = self._bookmark.offsets | {partition: entries[-1][0] + 1}
        self._bookmark = msgspec.structs.replace(self._bookmark, offsets=offsets)
        self._store.put(self.kind, items, [*notes, self._bookmark_note()])

    def _bookmark_note(self) -> Record:
        return _BOOKMARK_NOTE, msgspec.json.encode(self._bookmark)

    def _stored_bookmark(self) -> _Bookmark | None:
        for note in self._store.notes(self.kind, _BOOKMARK_NOTE):
            check_version(note, f"The copy of {self.topic.name}")
            return msgspec.json.decode(note, type=_Bookmark)
        return None

    def _can_resume(self, bookmark: _Bookmark, found: TopicInfo, firsts: dict[int, int]) -> bool:
        return (
            bookmark.topic_id == found.id
            and time() - bookmark.fresh_at < self._tombstone_seconds
            and all(
                firsts.get(number, 0) <= offset <= self._ends.get(number, -1)
                for number, offset in bookmark.offsets.items()
            )
        )

    def _read_topic_settings(self, found: TopicInfo) -> None:
        """Learn how long tombstones are kept. If we may not ask, assume Kafka's default."""
        name = self.topic.name
        with suppress(TimelyTipsError, KeyError):
            settings = topic_settings(self._admin, name)
            self._tombstone_seconds = int(settings["delete.retention.ms"]) / 1000
            # A topic that the broker auto-created may have unsafe settings. They are only logged,
            # because stopping would fail every request.
            (plan,) = (plan for plan in plan_topics(self._cluster.topics) if plan.name == name)
            for fault in faults_of(plan, found.partitions, settings):
                log.error("%s", fault)
