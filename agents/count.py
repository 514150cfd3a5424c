"""The count agent: buffers fetches, and checkpoints them as segments."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from time import monotonic, time

import numpy as np
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP

from timely_tips.agents.continuity import Continuity
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Role
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.topic_watch import TopicChangedError
from timely_tips.agents.runtime.transport import Fetch, PartitionedTable
from timely_tips.model.arrays import Ints
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK, aligned_ranges
from timely_tips.model.errors import HaltError
from timely_tips.state.formats import Record
from timely_tips.state.rocks import discard_if_damaged
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.record_buffer import RecordBuffer
from timely_tips.state.segments.records import topic_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.rejects import rejected_record
from timely_tips.streams.decoders.shouts import decode_shouts
from timely_tips.streams.kafka.admin import ensure_topics

log = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 2
_MERGE_SECONDS_A_TICK = 0.25


class Count(Role):
    name = "count"

    def __init__(self, settings: WorkerSettings, heartbeats: Heartbeats) -> None:
        super().__init__(settings, heartbeats, settings.cluster.topics.shouts)
        shouts, changelog = map(self.watch.partitions_of, self.watched_topics())
        if changelog < shouts:
            ensure_topics(settings.cluster, settings.create_topics)
            raise TopicChangedError(f"{self.topics.changelog} now has {shouts} partitions")
        if changelog > shouts:  # Faust would give a partition and its table to different workers
            raise HaltError(
                f"{self.topics.shouts} has {shouts} partitions, fewer than the changelog. Run: "
                f"kafka-topics.sh --alter --topic {self.topics.shouts} --partitions {changelog} ..."
            )
        for table in settings.data.glob("count/*.db"):
            if complaint := discard_if_damaged(table):
                log.warning("Restoring %s from the changelog: %s", table, complaint)
        topic = self.app.topic(self.topics.changelog, acks=False, allow_empty=True)
        self._table = PartitionedTable(
            self.app.Table("counts", changelog_topic=topic, recovery_buffer_size=8)
        )
        self._continuity = Continuity(settings, self.watch)
        self._sketch = AdmissionSketch()
        self._buffers: dict[TP, RecordBuffer] = {}
        self._wait_seconds = min(_LONGEST_WAIT_SECONDS, settings.refresh_seconds / 2)
        self._lock = asyncio.Lock()  # one checkpoint at a time, and none across a rebalance
        self._merges: dict[TP, Iterator[Sequence[Record]]] = {}

    def watched_topics(self) -> list[str]:
        return [self.topics.shouts, self.topics.changelog]

    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        async with self._lock:
            firsts = await self.app.consumer.earliest_offsets(*partitions) if partitions else {}
            ends = await self.app.consumer.highwaters(*partitions) if partitions else {}
            self._buffers, self._merges = {}, {}
            for tp in partitions:
                store = SegmentStore(self._table.db(tp.partition))
                source = topic_source(tp.topic, self.watch.id_of(tp.topic), tp.partition)
                counted = store.end(source)
                await self._write(tp, store, self._continuity.same_topic(store))
                start = self._continuity.resume_at(tp, counted, firsts[tp], ends[tp])
                self._buffers[tp] = RecordBuffer(
                    SegmentBuilder(store, source, self._sketch), counted, start
                )
            return {tp: buffer.end for tp, buffer in self._buffers.items()}

    async def take(self, fetch: Fetch) -> None:
        async with self._lock:
            if not self.app.consumer.is_current(fetch):
                return
            tp, buffer = fetch.partition, self._buffers[fetch.partition]
            offsets, values = _columns(fetch)
            await self._check_nothing_is_missing(fetch, offsets, buffer.end)
            buffer.add(offsets, values, fetch.end)
            if (edge := buffer.end - buffer.end % BLOCK) > buffer.start:
                await self._checkpoint({tp: edge})
            if sum(held.size for held in self._buffers.values()) > self.settings.buffer_bytes // 2:
                fullest = max(self._buffers, key=lambda tp: self._buffers[tp].size)
                await self._checkpoint({fullest: self._buffers[fullest].end})

    async def tick(self) -> None:
        async with self._lock:
            await self._checkpoint(
                {tp: buffer.end for tp, buffer in self._buffers.items() if self._is_due(tp)}
            )
            self.commit({tp: buffer.start for tp, buffer in self._buffers.items()})
            if not self._is_catching_up():
                await self._merge_a_little()
            builders = [buffer.builder for buffer in self._buffers.values()]
            metrics.SEGMENTS.set(sum(len(each.store.known(each.source)) for each in builders))

    async def release(self) -> None:
        async with self._lock:
            self._buffers, self._merges = {}, {}  # the next owner reads these records again

    async def finish(self) -> None:
        async with self._lock:
            ends = {tp: buffer.end for tp, buffer in self._buffers.items() if buffer.waited()}
            await self._checkpoint(ends)
            await self.app.consumer.commit_offsets(ends)
            self._buffers, self._merges = {}, {}

    async def _check_nothing_is_missing(self, fetch: Fetch, offsets: Ints, expected: int) -> None:
        tp, reached = fetch.partition, int(offsets[0]) if len(offsets) else fetch.end
        if fetch.start != expected or reached < expected:
            raise ConnectionError(f"Reading of {tp} jumped from offset {expected} to {reached}")
        # Mostly the markers of transactions, but a consumer also skips deleted records silently.
        if reached > expected:
            first = (await self.app.consumer.earliest_offsets(tp))[tp]
            self._continuity.resume_at(tp, expected, min(first, reached), fetch.end)

    def _is_due(self, tp: TP) -> bool:
        """In a backlog it pays to wait for a whole block."""
        buffer, unread = self._buffers[tp], self._unread(tp)
        if unread > BLOCK // 4:
            return buffer.waited() > 5 * self._wait_seconds
        is_large = buffer.end - buffer.start > BLOCK // 4
        return buffer.waited() > self._wait_seconds or (is_large and not unread)

    def _is_catching_up(self) -> bool:
        return sum(map(self._unread, self._buffers)) > BLOCK

    def _unread(self, tp: TP) -> int:
        return max((self.app.consumer.end_of(tp) or 0) - self._buffers[tp].end, 0)

    async def _checkpoint(self, ends: Mapping[TP, int]) -> None:
        if ends:
            # Records of a recreated topic must not be stored under the old one's name.
            await asyncio.to_thread(self.watch.check)
        for tp, end in ends.items():
            started, builder = monotonic(), self._buffers[tp].builder
            for start, stop in aligned_ranges(self._buffers[tp].start, end):
                await self._seal(tp, start, stop)
            self._merges.setdefault(tp, builder.tidy())
            metrics.CHECKPOINT_SECONDS.observe(monotonic() - started)

    async def _merge_a_little(self) -> None:
        """One partition at a time, to bound memory, and in slices, so that counting goes on."""
        deadline = monotonic() + _MERGE_SECONDS_A_TICK
        for tp, steps in list(self._merges.items()):
            for step in steps:
                await self._write(tp, self._buffers[tp].builder.store, step)
                if monotonic() > deadline:
                    return
            del self._merges[tp]

    async def _seal(self, tp: TP, start: int, end: int) -> None:
        buffer = self._buffers[tp]
        offsets, values = buffer.take(end)
        shouts, summary, rejects, _, latest = decode_shouts(values, self.settings.rules)
        # Rejects go first: once the segment exists, these records are never read again.
        await self._send(
            self.topics.rejected,
            None,
            [
                rejected_record(r, *tp, int(offsets[r.position]), values[r.position])
                for r in rejects
            ],
        )
        segment = buffer.builder.seal(start, end, shouts, summary, self._is_catching_up())
        await self._write(tp, buffer.builder.store, segment)
        metrics.add_summary(summary)
        if latest:
            metrics.EVENT_DELAY.set(max(time() - latest.timestamp(), 0))

    async def _write(self, tp: TP, store: SegmentStore, records: Sequence[Record]) -> None:
        """The changelog first, so that RocksDB never holds what Kafka does not."""
        offsets = await self._send(self.topics.changelog, tp.partition, records)
        applied = self._table.offset_record(TP(self.topics.changelog, tp.partition), offsets)
        store.apply([*records, *applied])
        metrics.CHANGELOG_BYTES.inc(sum(len(key) + len(value or b"") for key, value in records))
        if records:
            self.heartbeats.beat(self.name)

    async def _send(
        self, topic: str, partition: int | None, records: Sequence[Record]
    ) -> list[int]:
        try:
            sent = [
                await self.app.producer.send(topic, key, value, partition, None, None)
                for key, value in records
            ]
            return [(await acknowledged).offset for acknowledged in sent]
        except (KafkaError, ProducerSendError) as error:
            raise ConnectionError(f"Kafka did not take a write to {topic}: {error!r}") from error


def _columns(fetch: Fetch) -> tuple[Ints, list[bytes | None]]:
    records = fetch.unpack()
    values = [record.value for record in records]
    if len(records) == fetch.end - fetch.start:
        return np.arange(fetch.start, fetch.end), values
    return np.array([record.offset for record in records], np.int64), values
