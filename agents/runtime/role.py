"""What the three roles share: a Faust app and consumer group of their own, and a heartbeat."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Coroutine, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar

import faust
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError
from faust.auth import OAuthCredentials
from faust.types import TP

from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.topic_watch import TopicWatch
from timely_tips.agents.runtime.transport import Fetch, FetchApp, FetchSchema, ReadPositions
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import IDLE_MS, MAX_PRODUCE_BYTES
from timely_tips.streams.tokens import TokenProvider

log = logging.getLogger(__name__)

Chore = Coroutine[Any, Any, None]

# Other workers take over this long after a crash. It is the least that brokers allow by default.
SESSION_SECONDS = 6
_TICK_SECONDS = 0.25
_FETCHED_WITHIN_SECONDS = 5


class Role(ABC):
    name: ClassVar[str]

    def __init__(self, settings: WorkerSettings, heartbeats: Heartbeats, topic: str) -> None:
        self.settings = settings
        self.topics = settings.cluster.topics
        self.heartbeats = heartbeats
        self.watch = TopicWatch(settings.cluster, self.watched_topics())
        self.app = _new_app(settings, self.name)
        self.app.rebalanced = asyncio.Event()
        self.app.on_partitions_revoked.connect(self._on_revoked)
        self._topic = topic
        self._tasks: set[asyncio.Task[None]] = set()
        self._outcome: asyncio.Future[None] = asyncio.Future()
        self._committing: asyncio.Task[None] | None = None
        self._committed: Mapping[TP, int] = {}

        source = self.app.topic(topic, schema=FetchSchema(), acks=False, maxsize=4)

        @self.app.agent(source, name=self.name)
        async def agent(fetches: AsyncIterable[Fetch]) -> None:
            async for fetch in fetches:
                try:
                    if self.app.consumer.is_current(fetch):
                        await self.take(fetch)
                except Exception as error:  # Faust would log it and go on to the next event
                    self.app.consumer.read(ReadPositions({}))
                    self._fail(error)

    @abstractmethod
    def watched_topics(self) -> list[str]:
        """The role starts again if one of these is recreated or gains partitions."""

    @abstractmethod
    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        """Take on partitions after a rebalance, and say where to read each from."""

    @abstractmethod
    async def take(self, fetch: Fetch) -> None: ...

    @abstractmethod
    async def tick(self) -> None: ...

    @abstractmethod
    async def release(self) -> None:
        """Give up all partitions, for a rebalance."""

    @abstractmethod
    async def finish(self) -> None:
        """Save what can be saved quickly, before the process ends."""

    def chores(self) -> list[Chore]:
        """The background loops that run for as long as the role does."""
        return [self._run_app(), self._resumes(), self._ticks(), self._checks()]

    async def run(self) -> None:
        """Work until `stop`. Any failure is raised at once, so that the process is replaced."""
        for chore in self.chores():
            self.spawn(chore)
        await self._outcome
        self.app.consumer.read(ReadPositions({}))
        await self.finish()

    def stop(self) -> None:
        if not self._outcome.done():
            self._outcome.set_result(None)

    def spawn(self, chore: Chore) -> asyncio.Task[None]:
        """Run something beside the agent. If it fails, so does the role."""
        task = asyncio.create_task(chore)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def commit(self, offsets: Mapping[TP, int]) -> None:
        """Commit group offsets in the background, and report the lag behind them."""
        ends = {tp: self.app.consumer.end_of(tp) or 0 for tp in offsets}
        metrics.LAG.labels(self.name).set(sum(max(ends[tp] - offsets[tp], 0) for tp in offsets))
        if offsets != self._committed and (not self._committing or self._committing.done()):
            self._committing = self.spawn(self._commit(offsets))

    def is_progressing(self) -> bool:
        return self.app.consumer.seconds_stalled() < _FETCHED_WITHIN_SECONDS

    async def _commit(self, offsets: Mapping[TP, int]) -> None:
        if await self.app.consumer.commit_offsets(offsets):  # else the next tick tries again
            self._committed = offsets

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if not self._outcome.done():
            self._outcome.set_exception(error)

    async def _run_app(self) -> None:
        await self.app.start()

    async def _on_revoked(self, *_: object, **__: object) -> None:
        self.app.rebalanced.clear()
        self.app.consumer.read(ReadPositions({}))
        await self.release()
        self._committed = {}

    async def _resumes(self) -> None:
        while await self.app.rebalanced.wait():
            # If new partitions caused this rebalance, restart: the producer does not know them.
            await asyncio.to_thread(self.watch.check)
            self.app.rebalanced.clear()
            rebalances = self.app.rebalancing_count
            if self.app.rebalancing:
                continue
            partitions = {tp for tp in self.app.consumer.assignment() if tp.topic == self._topic}
            positions = await self.resume(partitions)
            if rebalances == self.app.rebalancing_count:
                self.app.consumer.read(ReadPositions(positions))
                log.info("Partitions: %s", sorted(tp.partition for tp in partitions) or "none")

    async def _ticks(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if reason := self.app.crash_reason:
                raise reason
            if self.app.rebalancing_count:
                await self.tick()
                if self.is_progressing():
                    self.heartbeats.beat(self.name)

    async def _checks(self) -> None:
        while True:
            if (self.settings.data / self.name).exists():
                metrics.ROCKSDB_BYTES.labels(self.name).set(_size(self.settings.data / self.name))
            await asyncio.sleep(5)
            with suppress(TimelyTipsError):  # an outage shows in the heartbeat
                await asyncio.to_thread(self.watch.check)


def _size(folder: Path) -> int:
    size = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # compacted away meanwhile
            size += file.stat().st_size
    return size


def _new_app(settings: WorkerSettings, role: str) -> FetchApp:
    connection = settings.cluster.connection
    return FetchApp(
        settings.cluster.topics.group(role),
        env={},  # or some 80 variables, such as APP_VERSION and PRODUCER_ACKS, would beat these
        broker=[f"kafka://{address}" for address in connection.addresses],
        broker_credentials=_credentials(connection),
        broker_client_id=f"timely-tips-{role}",
        datadir=settings.data,
        tabledir=settings.data / role,
        store="rocksdb://" if role == "count" else "memory://",
        key_serializer="raw",
        value_serializer="raw",
        web_enabled=False,  # Faust's pages would show the tables to anyone
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=0.5,
        broker_request_timeout=30,
        broker_rebalance_timeout=25,
        # We fetch around aiokafka's own poll, so after this long it would think us dead and leave
        # the group for good. Stalled roles are noticed through `Heartbeats` instead.
        broker_max_poll_interval=timedelta(days=36_500),
        consumer_max_fetch_size=1 << 19,
        consumer_metadata_max_age_ms=10_000,
        producer_acks=-1,
        producer_request_timeout=30,
        producer_max_batch_size=1 << 16,
        producer_max_request_size=MAX_PRODUCE_BYTES,
        producer_metadata_max_age_ms=IDLE_MS,
        producer_connections_max_idle_ms=IDLE_MS,
        consumer_connections_max_idle_ms=IDLE_MS,
        stream_buffer_maxsize=8,
        stream_wait_empty=False,
    )


class _AsyncTokens(AbstractTokenProvider):  # type: ignore[misc]
    """Gives aiokafka a token for each new connection. A broker closes one whose token expires."""

    def __init__(self, tokens: TokenProvider) -> None:
        self._tokens = tokens

    async def token(self) -> str:
        try:
            return await asyncio.to_thread(self._tokens.token)
        except TimelyTipsError as error:
            log.warning("%s", error)
            raise KafkaConnectionError(str(error)) from error  # which aiokafka tries again

    def extensions(self) -> Mapping[str, str]:
        return self._tokens.extensions()


def _credentials(connection: Connection) -> Any:
    context = connection.ssl_context()
    if tokens := connection.token_provider():
        return OAuthCredentials(oauth_cb=_AsyncTokens(tokens), ssl_context=context)
    if connection.sasl_mechanism:
        return faust.SASLCredentials(
            username=connection.sasl_username,
            password=connection.sasl_password,
            mechanism=connection.sasl_mechanism,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None
