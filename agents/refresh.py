"""The refresh agent. Whoever owns the one partition of the refresh topic is the refresher."""

import asyncio
from collections.abc import Mapping
from time import monotonic

from faust.types import TP

from timely_tips.agents.refresher import DeposedError, serve_term
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Role
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.transport import Fetch

_LONGEST_STEP_SECONDS = 120


class Refresh(Role):
    name = "refresh"

    def __init__(self, settings: WorkerSettings, heartbeats: Heartbeats) -> None:
        super().__init__(settings, heartbeats, settings.cluster.topics.refresh)
        self._elected = False
        self._stepped_at = monotonic()
        self._term: asyncio.Task[None] | None = None

    def watched_topics(self) -> list[str]:
        return [self.topics.changelog, self.topics.model]

    async def resume(self, partitions: set[TP]) -> Mapping[TP, int]:
        self._elected = any(tp.partition == 0 for tp in partitions)
        return dict.fromkeys(partitions, 0)

    async def take(self, fetch: Fetch) -> None:
        """The topic is there to be owned. Its records mean nothing."""

    async def tick(self) -> None:
        metrics.REFRESHER_ACTIVE.set(self._elected)
        if self._elected and not self._is_working():
            self._stepped_at = monotonic()
            self._term = self.spawn(asyncio.to_thread(serve_term, self.settings, self._check_in))

    async def release(self) -> None:
        """Work on through a rebalance, which mostly elects the same process again."""

    async def finish(self) -> None:
        self._elected = False  # the folder is sound at every moment

    def is_progressing(self) -> bool:
        is_stuck = self._is_working() and monotonic() - self._stepped_at > _LONGEST_STEP_SECONDS
        return super().is_progressing() and not is_stuck

    def _is_working(self) -> bool:
        return self._term is not None and not self._term.done()

    def _check_in(self) -> None:
        self._stepped_at = monotonic()
        if not self._elected:
            raise DeposedError
