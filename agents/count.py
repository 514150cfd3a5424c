"""The count agent: buffers shouts and retractions, and checkpoints them as segments."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from time import monotonic, time

import numpy as np
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP

from timely_tips.agents.counting.continuity import Continuity
from timely_tips.agents.counting.input_checks import Advice, FieldMapCheck
from timely_tips.agents.counting.partition import Partition, Taken
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Chore, Role
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.topic_watch import TopicChangedError
from timely_tips.agents.runtime.transport import Consumer, Fetch, PartitionedTable, SideConsumer
from timely_tips.model.arrays import Ints
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK, roundest_end
from timely_tips.model.errors import HaltError
from timely_tips.state.formats import Record
from timely_tips.state.rocks import discard_if_damaged
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.records import partition_of
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.formats.registry import RegistryUnavailableError
from timely_tips.streams.decoders.rejects import rejected_record
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.batches import Piece

log = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 2
_MERGE_SECONDS_A_TICK = 0.25
_REGISTRY_PAUSE_SECONDS = 1


class Count(Role):
    """Whoever owns a partition of the shouts also counts that partition of the retractions."""

    name = "count"

    def __init__(self, settings: WorkerSettings, heartbeats: Heartbeats) -> None:
        super().__init__(settings, heartbeats, settings.cluster.topics.shouts)
        self._continuity = {topic: self._continuity_of(topic) for topic in self._check_topics()}
        for table in settings.data.glob("count/*.db"):
            if complaint := discard_if_damaged(table):
                log.warning("Restoring %s from the changelog: %s", table, complaint)
        topic = self.app.topic(self.topics.changelog, acks=False, allow_empty=True)
        self._table = PartitionedTable(
            self.app.Table("counts", changelog_topic=topic, recovery_buffer_size=8)
        )
        self._retractions = SideConsumer(self.app, self.topics.retractions)
        self._decoder = Decoder(settings.rules)
        self._field_map = FieldMapCheck(self._decoder, settings.rules, settings.accept_gaps)
        self._advice = Advice()
        self._sketch = AdmissionSketch()
        self._held: dict[TP, Partition] = {}
        self._wait_seconds = min(_LONGEST_WAIT_SECONDS, settings.refresh_seconds / 2)
        self._lock = asyncio.Lock()  # one checkpoint at a time, and none across a rebalance
        self._merges: dict[SegmentBuilder, Iterator[Sequence[Record]]] = {}
        self._awaiting_registry: set[TP] = set()

    def watched_topics(self) -> list[str]:
        return [self.topics.shouts, self.topics.changelog]

    def chores(self) -> list[Chore]:
        return [*super().chores(), self._read_retractions()]

    def is_progressing(self) -> bool:
        return super().is_progressing() and not self._awaiting_registry

    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        async with self._lock:
            self._held, self._merges = {}, {}
            stores = {tp.partition: SegmentStore(self._table.db(tp.partition)) for tp in partitions}
            for topic in self._continuity if stores else ():
                await self._resume_topic(topic, stores)
            return {tp: held.buffer.end for tp, held in self._held.items()}

    async def take(self, fetch: Fetch) -> None:
        tp = fetch.partition
        if fetch.end < fetch.start:
            raise ConnectionError(f"Reading of {tp} went back from {fetch.start} to {fetch.end}")
        for piece in fetch.pieces():
            values = [record.value for record in piece.records]
            await self._await_schemas(fetch, values)
            async with self._lock:
                if not self.app.consumer.is_current(fetch):
                    return
                buffer = self._held[tp].buffer
                await self._check_nothing_is_missing(tp, piece, buffer.end)
                if tp.topic == self.topics.shouts:
                    self._field_map.see(values)
                buffer.add(_offsets_of(piece), values, piece.end)
                if (edge := buffer.end - buffer.end % BLOCK) > buffer.start:
                    await self._checkpoint({tp: edge})
                await self._make_room()

    async def tick(self) -> None:
        async with self._lock:
            await self._checkpoint(
                {tp: held.buffer.end for tp, held in self._held.items() if self._is_due(tp)}
            )
            self.commit(self._counted_shouts())
            if not self._is_catching_up():
                await self._merge_a_little()
            builders = [b for held in self._held.values() for b in (held.main, held.opposite)]
            metrics.SEGMENTS.set(sum(len(each.store.known(each.source)) for each in builders))
            metrics.AWAITING_REGISTRY.set(bool(self._awaiting_registry))

    async def release(self) -> None:
        async with self._lock:
            self._held, self._merges = {}, {}  # the next owner reads these records again

    async def finish(self) -> None:
        async with self._lock:
            await self._checkpoint(
                {tp: held.buffer.end for tp, held in self._held.items() if held.buffer.waited()}
            )
            await self.app.consumer.commit_offsets(self._counted_shouts())
            self._held, self._merges = {}, {}

    def _check_topics(self) -> list[str]:
        """The topics to count. Each of their partitions needs one of the changelog."""
        topics = self.topics
        shouts, changelog = map(self.watch.partitions_of, self.watched_topics())
        if changelog < shouts:
            ensure_topics(self.settings.cluster, self.settings.create_topics)
            raise TopicChangedError(f"{topics.changelog} now has {shouts} partitions")
        retractions = self.watch.watch_optional(topics.retractions)
        # With fewer than the changelog, Faust would give a partition and its table to two workers.
        needed, other = max(
            (changelog, "the changelog"),
            (retractions.partitions if retractions else 0, topics.retractions),
        )
        if needed > shouts:
            raise HaltError(
                f"{topics.shouts} has {shouts} partitions, fewer than {other}. Run: "
                f"kafka-topics.sh --alter --topic {topics.shouts} --partitions {needed} ..."
            )
        return [topics.shouts, topics.retractions] if retractions else [topics.shouts]

    def _continuity_of(self, topic: str) -> Continuity:
        accepted = self.settings.accept_gaps, self.settings.accept_compaction
        continuity = Continuity(topic, self.watch.id_of(topic), *accepted)
        continuity.check_policy(self.watch.settings_of(topic).get("cleanup.policy", ""))
        return continuity

    async def _resume_topic(self, topic: str, stores: Mapping[int, SegmentStore]) -> None:
        retracts = topic == self.topics.retractions
        consumer = self._consumer_of(topic)
        every = [TP(topic, number) for number in range(self.watch.partitions_of(topic))]
        firsts, ends = await consumer.earliest_offsets(*every), await consumer.highwaters(*every)
        for tp in every:
            if store := stores.get(tp.partition):
                source, counted, start, notes = self._continuity[topic].resume(
                    store, tp.partition, [firsts[each] for each in every], ends[tp], retracts
                )
                self._held[tp] = Partition(
                    store, source, counted, start, self._decoder, self._sketch
                )
                self._field_map.recall(store, source)
                if start > counted:
                    await self._checkpoint({tp: start})
                await self._write(tp.partition, store, notes)

    async def _read_retractions(self) -> None:
        while self.topics.retractions in self._continuity:
            for fetch in await self._retractions.fetches():
                await self.take(fetch)

    async def _await_schemas(self, fetch: Fetch, values: Sequence[bytes | None]) -> None:
        """Records are buffered only once they can be decoded, so an outage rejects none."""
        while self.settings.rules.registry and self.app.consumer.is_current(fetch):
            try:
                await asyncio.to_thread(self._decoder.fetch_schemas, values)
                break
            except RegistryUnavailableError as error:
                if not self._awaiting_registry:
                    log.warning("Counting waits for the schema registry: %s", error)
                self._awaiting_registry.add(fetch.partition)
                await asyncio.sleep(_REGISTRY_PAUSE_SECONDS)
        self._awaiting_registry.discard(fetch.partition)

    async def _check_nothing_is_missing(self, tp: TP, piece: Piece, expected: int) -> None:
        if piece.start != expected:
            raise ConnectionError(f"Reading of {tp} jumped from offset {expected} to {piece.start}")
        if piece.missing:
            first = (await self._consumer_of(tp.topic).earliest_offsets(tp))[tp]
            self._continuity[tp.topic].explain_missing(tp.partition, piece, first)

    def _counted_shouts(self) -> dict[TP, int]:
        shouts = self.topics.shouts
        return {tp: held.buffer.start for tp, held in self._held.items() if tp.topic == shouts}

    def _is_due(self, tp: TP) -> bool:
        """In a backlog it pays to wait for a whole block."""
        buffer, unread = self._held[tp].buffer, self._unread(tp)
        if unread > BLOCK // 4:
            return buffer.waited() > 5 * self._wait_seconds
        is_large = buffer.end - buffer.start > BLOCK // 4
        return buffer.waited() > self._wait_seconds or (is_large and not unread)

    def _is_catching_up(self) -> bool:
        return sum(map(self._unread, self._held)) > BLOCK

    def _unread(self, tp: TP) -> int:
        return max((self._consumer_of(tp.topic).end_of(tp) or 0) - self._held[tp].buffer.end, 0)

    def _consumer_of(self, topic: str) -> Consumer | SideConsumer:
        return self.app.consumer if topic == self.topics.shouts else self._retractions

    async def _checkpoint(self, ends: Mapping[TP, int]) -> None:
        if ends:
            # Records of a recreated topic must not be stored under the old one's name.
            await asyncio.to_thread(self.watch.check)
        for tp, end in ends.items():
            started, held = monotonic(), self._held[tp]
            await self._write(tp.partition, held.store, self._field_map.notes(held.store))
            for taken in held.take(end):
                await self._seal(tp, taken)
            for builder in (held.main, held.opposite):
                self._merges.setdefault(builder, builder.tidy())
            metrics.CHECKPOINT_SECONDS.observe(monotonic() - started)

    async def _make_room(self) -> None:
        """Count the fullest buffers. Their last few records stay, or they would be segments too."""
        buffers = {tp: held.buffer for tp, held in self._held.items()}
        while sum(each.size for each in buffers.values()) > self.settings.buffer_bytes // 2:
            tp, fullest = max(buffers.items(), key=lambda item: item[1].size)
            await self._checkpoint({tp: roundest_end(fullest.start, fullest.end)})

    async def _merge_a_little(self) -> None:
        """One chain at a time, to bound memory, and in slices, so that counting goes on."""
        deadline = monotonic() + _MERGE_SECONDS_A_TICK
        for builder, steps in list(self._merges.items()):
            for step in steps:
                await self._write(partition_of(builder.source), builder.store, step)
                if monotonic() > deadline:
                    return
            del self._merges[builder]

    async def _seal(self, tp: TP, taken: Taken) -> None:
        held, decoded = self._held[tp], taken.decoded
        # Rejects go first: once the segment exists, these records are never read again.
        rejects = [
            rejected_record(r, *tp, int(taken.offsets[r.position]), taken.values[r.position])
            for r in decoded.rejects
        ]
        await self._send(self.topics.rejected, None, rejects)
        for segment in held.segments(taken, self._is_catching_up()):
            await self._write(tp.partition, held.store, segment)
        metrics.add_summary(decoded.summary, retracted=tp.topic == self.topics.retractions)
        if decoded.retracted:
            metrics.add_summary(decoded.retracted.summary, retracted=tp.topic == self.topics.shouts)
        if tp.topic == self.topics.shouts:
            self._advice.consider(decoded.summary)
            if decoded.latest:
                metrics.EVENT_DELAY.set(max(time() - decoded.latest.timestamp(), 0))

    async def _write(self, partition: int, store: SegmentStore, records: Sequence[Record]) -> None:
        """The changelog first, so that RocksDB never holds what Kafka does not."""
        if records:
            offsets = await self._send(self.topics.changelog, partition, records)
            applied = self._table.offset_record(TP(self.topics.changelog, partition), offsets)
            store.apply([*records, *applied])
            metrics.CHANGELOG_BYTES.inc(sum(len(key) + len(value or b"") for key, value in records))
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


def _offsets_of(piece: Piece) -> Ints:
    if len(piece.records) == piece.end - piece.start:
        return np.arange(piece.start, piece.end)
    return np.array([record.offset for record in piece.records], np.int64)
