"""The score agent. A request's offset is committed only after its reply is, so none is lost."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from time import time
from typing import NamedTuple

from faust.types import TP

from timely_tips.agents.live_scorer import LiveScorer, is_large
from timely_tips.agents.replies import Replies
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Chore, Role
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.transport import Fetch
from timely_tips.streams.kafka.batches import KafkaRecord

_AT_A_TIME = 64  # requests taken, or expired ones answered, before others get a turn
_TASK_BYTES = 3000  # measured: what a waiting request holds besides its value
_MOST_REPLIES = 256  # chosen: a short request can have a reply of 1 MB, which is held until sent


class Waiting(NamedTuple):
    value: bytes | None
    sent_at: float


class Underway(NamedTuple):
    end: int
    size: int
    replies: list[asyncio.Task[None]]


class Score(Role):
    name = "score"

    def __init__(self, settings: WorkerSettings, heartbeats: Heartbeats) -> None:
        super().__init__(settings, heartbeats, settings.cluster.topics.requests)
        self.scorer = LiveScorer(settings)
        self._replies = Replies(self.app, self.watch, self.topics.replies)
        self._underway: dict[TP, deque[Underway]] = {}
        self._size_underway = 0
        self._answered: dict[TP, int] = {}
        self._slow_lane = asyncio.Lock()
        self._reply_slots = asyncio.Semaphore(_MOST_REPLIES)

    def watched_topics(self) -> list[str]:
        return [self.topics.model, self.topics.replies]

    def chores(self) -> list[Chore]:
        return [self._once_caught_up(super().chores()), self.scorer.follow_model()]

    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        self._answered = {tp: await self.app.consumer.committed(tp) or 0 for tp in partitions}
        self._underway = {tp: deque() for tp in partitions}
        return dict(self._answered)

    async def take(self, fetch: Fetch) -> None:
        for piece in fetch.pieces():
            records = piece.records
            for start in range(0, max(len(records), 1), _AT_A_TIME):
                stop = start + _AT_A_TIME
                end = records[stop].offset if stop < len(records) else piece.end
                self._start_answering(fetch.partition, records[start:stop], end)
                while self._size_underway > self.settings.buffer_bytes:
                    await asyncio.sleep(0.01)
                    self._collect()
                if not self.app.consumer.is_current(fetch):
                    return

    async def tick(self) -> None:
        self._collect()
        self.commit(dict(self._answered))

    async def release(self) -> None:
        """Finish what is underway if that is quick. The next owner answers the rest."""
        if replies := [
            r for held in self._underway.values() for each in held for r in each.replies
        ]:
            await asyncio.wait(replies, timeout=2)
        self._collect()
        await self.app.consumer.commit_offsets(self._answered)
        for reply in replies:
            reply.cancel()
        self._underway, self._answered, self._size_underway = {}, {}, 0

    async def finish(self) -> None:
        await self.release()

    async def _once_caught_up(self, chores: list[Chore]) -> None:
        """A scorer that lacks some stored tips stays out of the group, so others answer."""
        await self.scorer.catch_up(lambda: self.heartbeats.beat(self.name))
        for chore in (*chores, self.scorer.watch_store(self._owns_first_partition)):
            self.spawn(chore)

    def _owns_first_partition(self) -> bool:
        return any(tp.partition == 0 for tp in self._answered)

    def _start_answering(self, partition: TP, records: Sequence[KafkaRecord], end: int) -> None:
        now, expired, replies = time(), [], []
        for record in records:
            # A record with no timestamp has -1, and is taken as sent just now.
            request = Waiting(
                record.value, record.timestamp / 1000 if record.timestamp > 0 else now
            )
            if self.scorer.serving.answerer.expired(request.value, now, request.sent_at):
                expired.append(request)
            else:
                replies.append(self.spawn(self._reply(request)))
        if expired:
            replies.append(self.spawn(self._reply_slowly(expired)))
        size = sum(len(record.value or b"") + _TASK_BYTES for record in records)
        self._underway[partition].append(Underway(end, size, replies))
        self._size_underway += size

    def _collect(self) -> None:
        for tp, underway in self._underway.items():
            while underway and all(map(_has_succeeded, underway[0].replies)):
                self._answered[tp], size, _ = underway.popleft()
                self._size_underway -= size

    async def _reply(self, request: Waiting) -> None:
        # Large requests are answered one at a time, and must not hold every slot as they wait.
        async with nullcontext() if is_large(request.value) else self._reply_slots:
            await self._replies.deliver(await self.scorer.answer(request.value, request.sent_at))
        metrics.REQUEST_DELAY.observe(max(time() - request.sent_at, 0))

    async def _reply_slowly(self, requests: Sequence[Waiting]) -> None:
        """Nobody waits for these, so they go a few at a time, between the requests that matter."""
        async with self._slow_lane:
            await asyncio.gather(*map(self._reply, requests))


def _has_succeeded(task: asyncio.Task[None]) -> bool:
    return task.done() and not task.cancelled() and task.exception() is None
