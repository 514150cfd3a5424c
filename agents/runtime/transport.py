"""Faust's Kafka driver, changed to hand an agent a whole fetch as one event.

Every use of a private part of Faust or aiokafka is in this file, and a test fails if one of them
moves.
"""

import asyncio
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, groupby
from time import time
from typing import Any, NamedTuple, TypeVar, cast

import faust
from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import ConsumerStoppedError, KafkaError
from aiokafka.record.memory_records import MemoryRecords
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import ConsumerMessage
from rocksdict import Rdict

from timely_tips.state.rocks import open_rocks, write
from timely_tips.streams.kafka.batches import Piece, RecordBatch, split_batches, unpack_pieces

Result = TypeVar("Result")

_FETCH_WAIT_SECONDS = 0.25
_COMMIT_SECONDS = 3


class ReadPositions:
    """Where to read each partition next. A rebalance replaces it, which voids its fetches."""

    def __init__(self, positions: Mapping[TP, int]) -> None:
        self.positions = dict(positions)
        self.to_seek = set(positions)


class Fetch(NamedTuple):
    """A partition's records from one offset up to another, still packed as they came."""

    reading: ReadPositions
    partition: TP
    start: int
    end: int
    batches: list[RecordBatch]

    def pieces(self) -> Iterator[Piece]:
        """The records, a few megabytes at a time. Make room for a piece before taking the next."""
        return unpack_pieces(self.batches, self.start, self.end)


class FetchSchema(faust.Schema[None, Fetch]):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _Fetched:
    """Replaces aiokafka's `MemoryRecords`, which hides the bytes of a fetch."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def has_next(self) -> bool:
        return bool(MemoryRecords(self.data).has_next())

    def size_in_bytes(self) -> int:
        return len(self.data)


class _Packed:
    """Replaces aiokafka's `PartitionRecords`, to give a whole fetch as if it were one record."""

    def __init__(self, tp: TP, fetched: _Fetched, aborted: Any, offset: int, *_: Any) -> None:
        self.next_fetch_offset = offset
        self._data, self._aborted = fetched.data, aborted or ()

    def __iter__(self) -> Iterator[tuple[int, int, list[RecordBatch]]]:
        start, batches = self.next_fetch_offset, split_batches(self._data, self._aborted)
        self.next_fetch_offset = max(batches[-1].end, start)
        yield start, self.next_fetch_offset, batches


def _keep_fetches_packed() -> None:
    fetcher.MemoryRecords, fetcher.PartitionRecords = _Fetched, _Packed


def _seek(kafka: Any, reading: ReadPositions, partitions: set[TP]) -> None:
    for tp in partitions & reading.to_seek:
        kafka.seek(TopicPartition(*tp), reading.positions[tp])
        reading.to_seek.remove(tp)


def _fetches(
    kafka: Any, reading: ReadPositions, partitions: set[TP], arrived: Any
) -> Iterator[Fetch]:
    """A partition also moves on with no batches, when the consumer skips deleted records."""
    for tp in partitions:
        state, start = _state(kafka, tp), reading.positions[tp]
        if state.has_valid_position and state.position != start:
            reading.positions[tp] = state.position
            batches = [batch for *_, batches in arrived.get(tp, ()) for batch in batches]
            yield Fetch(reading, tp, start, state.position, batches)


def _state(kafka: Any, tp: TP) -> Any:
    """None unless the partition is assigned."""
    subscription = kafka._subscription.subscription
    return subscription and subscription.assignment and subscription.assignment.state_value(tp)


class _Thread(driver.AIOKafkaConsumerThread):
    reading = ReadPositions({})

    def _create_worker_consumer(self, transport: Any) -> Any:
        _keep_fetches_packed()
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"  # Faust would count aborted transactions
        consumer._fetch_max_wait_ms = int(_FETCH_WAIT_SECONDS * 1000)
        consumer._fetch_max_bytes = 4 << 20
        return consumer

    async def getmany(self, active_partitions: Any, timeout: float) -> Any:
        return await self.run(self._fetch())

    async def run(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(coroutine, self.thread_loop)
        )

    async def _fetch(self) -> dict[TP, list[Any]]:
        # Faust's own fetch can wait across a rebalance, then take records that it throws away.
        if fetched := await self._take():
            return fetched
        waiter = self._ensure_consumer()._fetcher._create_fetch_waiter()
        await asyncio.wait([waiter], timeout=_FETCH_WAIT_SECONDS)
        waiter.cancel()
        return await self._take()

    async def _take(self) -> dict[TP, list[Any]]:
        """What has arrived: changelog records one by one, and a `Fetch` for any other partition."""
        kafka, reading = self._ensure_consumer(), self.reading
        if kafka._closed:
            raise ConsumerStoppedError
        if not self.consumer.flow_active or kafka._subscription.reassignment_in_progress:
            return {}
        changelogs = self.app.tables.changelog_topics
        active = set(cast(Consumer, self.consumer)._active_partitions or ()) & kafka.assignment()
        sources = active & reading.positions.keys()
        wanted = sources | {tp for tp in active if tp.topic in changelogs}
        _seek(kafka, reading, sources)
        arrived = await kafka._fetcher.fetched_records(wanted) if wanted else {}
        fetched: dict[TP, list[Any]] = {
            tp: [
                record
                for start, end, batches in arrived[tp]
                for piece in unpack_pieces(batches, start, end)
                for record in piece.records
            ]
            for tp in arrived.keys() - sources
        }
        return fetched | {f.partition: [f] for f in _fetches(kafka, reading, sources, arrived)}


class Consumer(driver.Consumer):
    _thread: _Thread
    _fetch_numbers = count(1)

    def read(self, reading: ReadPositions) -> None:
        self._thread.reading = reading

    def is_current(self, fetch: Fetch) -> bool:
        return fetch.reading is self._thread.reading

    def end_of(self, tp: TP) -> int | None:
        """The end of a partition's committed records, as of the last fetch."""
        state = _state(self._thread._ensure_consumer(), tp)
        return state.lso if state else None

    async def committed(self, tp: TP) -> int | None:
        kafka = self._thread._ensure_consumer()
        return cast(int | None, await self._thread.run(kafka.committed(TopicPartition(*tp))))

    async def commit_offsets(self, offsets: Mapping[TP, int]) -> bool:
        """Try once, and say whether the group took them. Nothing is lost if it did not."""
        if not offsets:
            return True
        with suppress(KafkaError, TimeoutError):
            commit = self._thread.run(self._commit_unless_joining(offsets))
            return await asyncio.wait_for(commit, _COMMIT_SECONDS)
        return False

    def is_member_of(self, generation: int) -> bool:
        """Whether no rebalance has begun since the one that made that generation of the group."""
        kafka = self._thread._ensure_consumer()
        is_latest = kafka._coordinator.generation == generation
        return is_latest and not kafka._subscription.reassignment_in_progress

    async def leave_group(self) -> None:
        """Hand the partitions over now, not when the session times out."""
        if self._thread._consumer is not None:
            await self._thread.run(self._thread._consumer._coordinator.close())

    def seconds_stalled(self) -> float:
        """How long the slowest partition has gone unfetched. Raises a fatal error of the group."""
        kafka = self._thread._ensure_consumer()
        kafka._coordinator.check_errors()
        assigned = self.assignment()
        active = assigned & set(self._active_partitions or ())
        if not active:
            return float("inf") if assigned or self.app.rebalancing else 0
        return time() - min(_state(kafka, tp).timestamp or 0 for tp in active) / 1000

    async def _commit_unless_joining(self, offsets: Mapping[TP, int]) -> bool:
        # A commit sent during a join waits behind it, is refused for its old generation, and makes
        # aiokafka join again. Only the consumer's thread can check and send in one step.
        kafka = self._thread._ensure_consumer()
        if kafka._coordinator._performed_join_prepare or not offsets.keys() <= kafka.assignment():
            return False
        wanted = {TopicPartition(*tp): OffsetAndMetadata(at, "") for tp, at in offsets.items()}
        await kafka._coordinator._do_commit_offsets(None, wanted)  # `commit` would retry
        return True

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        # Faust drops an event whose offset does not rise, which would defeat reading again.
        offset, key, value = (
            (next(self._fetch_numbers), None, record)
            if isinstance(record, Fetch)
            else (record.offset, record.key, record.value)
        )
        generation = self.app.consumer_generation_id
        return ConsumerMessage(
            *tp,
            offset,
            time(),
            0,
            None,
            key,
            cast(bytes, value),
            None,
            0,
            0,
            tp,
            generation_id=generation,
        )

    async def perform_seek(self) -> None:
        """Positions come from the `ReadPositions`, not from the group."""

    def on_buffer_full(self, tp: TP) -> None:
        """A full queue already holds up the fetcher. Faust would also pause the partition."""

    def on_buffer_drop(self, tp: TP) -> None:
        """Faust would resume the partition, even one that has since been revoked."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust warns of agents that ack nothing. `seconds_stalled` is the check here."""


class Transport(driver.Transport):
    Consumer = Consumer


class FetchApp(faust.App):
    """An app whose agents get `Fetch` events, once `consumer.read` has said where to start."""

    consumer: Consumer
    rebalanced: asyncio.Event

    def on_rebalance_end(self) -> None:
        # Faust ends a rebalance when its recovery is done, even if the next one has begun.
        if self.consumer.is_member_of(cast(Any, self.tables).recovery._generation_id):
            super().on_rebalance_end()
            # Faust's own signals come before it clears the agents' queues for the last time.
            self.rebalanced.set()

    async def refresh_metadata(self) -> None:
        """The producer fails an assertion on a partition that it has not heard of."""
        await cast(Any, self.producer)._producer.client.force_metadata_update()

    def _init_fixups(self) -> list[Any]:
        """Faust would set up Django if DJANGO_SETTINGS_MODULE happened to be set."""
        return []

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self)


class SideConsumer:
    """Reads one more topic outside the group: those of its partitions that have a position.

    Faust would share such a topic out by itself, apart from the tables that it is counted into.
    """

    def __init__(self, app: FetchApp, topic: str) -> None:
        self._app, self._topic = app, topic
        self._kafka: Any = None

    async def earliest_offsets(self, *partitions: TP) -> Mapping[TP, int]:
        kafka, wanted = await self._started(), [TopicPartition(*tp) for tp in partitions]
        return cast(Mapping[TP, int], await kafka.beginning_offsets(wanted))

    async def highwaters(self, *partitions: TP) -> Mapping[TP, int]:
        kafka, wanted = await self._started(), [TopicPartition(*tp) for tp in partitions]
        return cast(Mapping[TP, int], await kafka.end_offsets(wanted))

    def end_of(self, tp: TP) -> int | None:
        state = self._kafka and _state(self._kafka, tp)
        return state.lso if state else None

    async def fetches(self) -> list[Fetch]:
        """What has arrived, after a short wait if nothing has."""
        reading = self._app.consumer._thread.reading
        partitions = {tp for tp in reading.positions if tp.topic == self._topic}
        if not partitions:
            await asyncio.sleep(_FETCH_WAIT_SECONDS)
            return []
        kafka = await self._started()
        if partitions != kafka.assignment():
            kafka.assign([TopicPartition(*tp) for tp in partitions])
        _seek(kafka, reading, partitions)
        arrived = await kafka._fetcher.fetched_records(partitions, _FETCH_WAIT_SECONDS)
        return list(_fetches(kafka, reading, partitions, arrived))

    async def _started(self) -> Any:
        if self._kafka is None:
            conf = self._app.conf
            kafka = AIOKafkaConsumer(
                bootstrap_servers=driver.server_list(conf.broker, Transport.default_port),
                client_id=conf.broker_client_id,
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                isolation_level="read_committed",
                max_partition_fetch_bytes=conf.consumer_max_fetch_size,
                metadata_max_age_ms=conf.consumer_metadata_max_age_ms,
                connections_max_idle_ms=conf.consumer_connections_max_idle_ms,
                **driver.credentials_to_aiokafka_auth(conf.broker_credentials),
            )
            await kafka.start()
            self._kafka = kafka
        return self._kafka


class PartitionedTable:
    """A Faust table's RocksDB, a partition at a time and outside any event."""

    def __init__(self, table: Any) -> None:
        self._store = table.data
        # Faust's options would take 2 GB of cache and 192 MB of write buffers for each partition.
        self._store._open_for_partition = lambda n: open_rocks(self._store.partition_path(n))
        table.apply_changelog_batch = self._restore

    def db(self, partition: int) -> Rdict:
        return cast(Rdict, self._store._db_for_partition(partition))

    def offset_record(self, changelog: TP, offsets: list[int]) -> list[tuple[bytes, bytes | None]]:
        """Marks changelog records as applied, unless another writer's came before or between."""
        applied = self._store.persisted_offset(changelog)
        first = 0 if applied is None else applied + 1
        if not offsets or sorted(offsets) != list(range(first, first + len(offsets))):
            return []
        return [(self._store.offset_key, b"%d" % max(offsets))]

    def _restore(self, events: Sequence[faust.EventT[Any]]) -> None:
        """Faust's own writes bear no marks, so the loss of some of them would go unnoticed."""
        for partition, run in groupby(events, lambda event: event.message.partition):
            messages = [event.message for event in run]
            records = [(cast(bytes, message.key), message.value) for message in messages]
            applied = (self._store.offset_key, b"%d" % messages[-1].offset)
            write(self.db(partition), [*records, applied])
