"""The score agent. A request's offset is committed only after its reply is, so none is lost."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from time import time
from typing import NamedTuple

from faust.types import TP

from timely_tips.agents.live_scorer import LiveScorer
from timely_tips.agents.replies import Replies
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Chore, Role
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.transport import Fetch, KafkaRecord

_EXPIRED_AT_A_TIME = 64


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

    def watched_topics(self) -> list[str]:
        return [self.topics.model, self.topics.replies]

    def chores(self) -> list[Chore]:
        return [*super().chores(), self.scorer.follow_model()]

    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        self._answered = {tp: await self.app.consumer.committed(tp) or 0 for tp in partitions}
        self._underway = {tp: deque() for tp in partitions}
        return dict(self._answered)

    async def take(self, fetch: Fetch) -> None:
        now, requests, expired, replies = time(), fetch.unpack(), [], []
        for request in requests:
            if self.scorer.answerer.expired(request.value, now, request.timestamp / 1000):
                expired.append(request)
            else:
                replies.append(self.spawn(self._reply(request)))
        if expired:
            replies.append(self.spawn(self._reply_slowly(expired)))
        size = sum(len(request.value or b"") + 200 for request in requests)
        self._underway[fetch.partition].append(Underway(fetch.end, size, replies))
        self._size_underway += size
        while self._size_underway > self.settings.buffer_bytes:
            await asyncio.sleep(0.05)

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

    def _collect(self) -> None:
        for tp, underway in self._underway.items():
            while underway and all(map(_has_succeeded, underway[0].replies)):
                self._answered[tp], size, _ = underway.popleft()
                self._size_underway -= size

    async def _reply(self, request: KafkaRecord) -> None:
        sent_at = request.timestamp / 1000
        await self._replies.deliver(await self.scorer.answer(request.value, sent_at))
        metrics.REQUEST_DELAY.observe(max(time() - sent_at, 0))

    async def _reply_slowly(self, requests: Sequence[KafkaRecord]) -> None:
        """Nobody waits for these, so they go a few at a time, between the requests that matter."""
        async with self._slow_lane:
            for start in range(0, len(requests), _EXPIRED_AT_A_TIME):
                await asyncio.gather(
                    *map(self._reply, requests[start : start + _EXPIRED_AT_A_TIME])
                )


def _has_succeeded(task: asyncio.Task[None]) -> bool:
    return task.done() and not task.cancelled() and task.exception() is None
