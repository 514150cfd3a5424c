"""Faust's Kafka driver, changed to hand an agent a whole fetch as one event.

Every use of a private part of Faust or aiokafka is in this file, and a test fails if one of them
moves.
"""

import asyncio
from bisect import bisect_left
from collections.abc import Coroutine, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from operator import attrgetter
from time import time
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import faust
from aiokafka import OffsetAndMetadata, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import ConsumerStoppedError, KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import ConsumerMessage
from rocksdict import Rdict

from timely_tips.state.rocks import open_rocks

Result = TypeVar("Result")

_FETCH_WAIT_SECONDS = 0.25
_COMMIT_SECONDS = 3


class KafkaRecord(Protocol):
    offset: int
    timestamp: int  # in milliseconds
    key: bytes | None
    value: bytes | None


class Reading:
    """Where to read each partition next. A rebalance replaces it, which voids its fetches."""

    def __init__(self, positions: Mapping[TP, int]) -> None:
        self.positions = dict(positions)
        self.to_seek = set(positions)


class _Unread(NamedTuple):
    """A record batch as it came, and the first offset that is wanted of it."""

    batch: Any
    start: int


def _records_of(batches: Iterable[_Unread]) -> list[KafkaRecord]:
    records: list[KafkaRecord] = []
    for batch, start in batches:
        whole = list(batch)
        records += whole[bisect_left(whole, start, key=attrgetter("offset")) :]
    return records


class Fetch(NamedTuple):
    """The committed records from one offset up to another. Offsets can have gaps."""

    reading: Reading
    partition: TP
    start: int
    end: int
    batches: list[_Unread]

    def unpack(self) -> list[KafkaRecord]:
        """Call it once. Records that are made only now are used while still in the cache."""
        return _records_of(self.batches)


class FetchSchema(faust.Schema[None, Fetch]):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _WholeBatch:
    """A record batch that passes through aiokafka's per-record loop as one record."""

    def __init__(self, batch: Any) -> None:
        self.batch = batch
        self.offset = batch.next_offset - 1

    def __getattr__(self, name: str) -> Any:
        return getattr(self.batch, name)

    def __iter__(self) -> Iterator["_WholeBatch"]:
        yield self

    def __next__(self) -> KafkaRecord:  # how aiokafka reads a transaction's marker
        return cast(KafkaRecord, next(self.batch))


class _BareRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    """Gives batches as they are. Handling each record costs more than decoding it."""

    def __init__(self, tp: TP, records: Any, *others: Any) -> None:
        batches = SimpleNamespace(
            has_next=records.has_next, next_batch=lambda: _WholeBatch(records.next_batch())
        )
        super().__init__(tp, batches, *others)

    def _consumer_record(self, tp: TP, whole: _WholeBatch) -> _Unread:
        return _Unread(whole.batch, self.next_fetch_offset)


class _Thread(driver.AIOKafkaConsumerThread):
    reading = Reading({})

    def _create_worker_consumer(self, transport: Any) -> Any:
        fetcher.PartitionRecords = _BareRecords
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
        """What has arrived: changelog records one by one, and the rest folded."""
        kafka, reading = self._ensure_consumer(), self.reading
        if kafka._closed:
            raise ConsumerStoppedError
        if not self.consumer.flow_active or kafka._subscription.reassignment_in_progress:
            return {}
        changelogs = self.app.tables.changelog_topics
        active = set(cast(Consumer, self.consumer)._active_partitions or ()) & kafka.assignment()
        sources = active & reading.positions.keys()
        wanted = sources | {tp for tp in active if tp.topic in changelogs}
        for tp in sources & reading.to_seek:
            kafka.seek(TopicPartition(*tp), reading.positions[tp])
            reading.to_seek.remove(tp)
        batches = await kafka._fetcher.fetched_records(wanted) if wanted else {}
        fetched: dict[TP, list[Any]] = {
            tp: _records_of(batches[tp]) for tp in batches.keys() - sources
        }
        for tp in sources:
            unread, state = batches.get(tp, []), self._state(tp)
            if state.has_valid_position and state.position != reading.positions[tp]:
                fetched[tp] = [Fetch(reading, tp, reading.positions[tp], state.position, unread)]
                reading.positions[tp] = state.position
        return fetched

    def _state(self, tp: TP) -> Any:
        """None unless the partition is assigned."""
        assignment = self._ensure_consumer()._subscription.subscription.assignment
        return assignment and assignment.state_value(tp)


class Consumer(driver.Consumer):
    _thread: _Thread
    _fetch_numbers = count(1)

    def read(self, reading: Reading) -> None:
        self._thread.reading = reading

    def is_current(self, fetch: Fetch) -> bool:
        return fetch.reading is self._thread.reading

    def end_of(self, tp: TP) -> int | None:
        """The end of a partition's committed records, as of the last fetch."""
        state = self._thread._state(tp)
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
        self._thread._ensure_consumer()._coordinator.check_errors()
        assigned = self.assignment()
        active = assigned & set(self._active_partitions or ())
        if not active:
            return float("inf") if assigned or self.app.rebalancing else 0
        return time() - min(self._thread._state(tp).timestamp or 0 for tp in active) / 1000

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
        """Positions come from the `Reading`, not from the group."""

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

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self)


class PartitionedTable:
    """A Faust table's RocksDB, a partition at a time and outside any event."""

    def __init__(self, table: Any) -> None:
        self._store = table.data
        # Faust's options would take 2 GB of cache and 192 MB of write buffers for each partition.
        self._store._open_for_partition = lambda n: open_rocks(self._store.partition_path(n))

    def db(self, partition: int) -> Rdict:
        return cast(Rdict, self._store._db_for_partition(partition))

    def offset_record(self, changelog: TP, offsets: list[int]) -> list[tuple[bytes, bytes | None]]:
        """Marks changelog records as applied, unless another writer's came before or between."""
        applied = self._store.persisted_offset(changelog)
        first = 0 if applied is None else applied + 1
        if not offsets or sorted(offsets) != list(range(first, first + len(offsets))):
            return []
        return [(self._store.offset_key, b"%d" % max(offsets))]
