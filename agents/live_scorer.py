"""Answers requests from the newest model, whether they come over Kafka or HTTP."""

import asyncio
from itertools import product
from time import perf_counter, time
from typing import get_args

from timely_tips.agents.model_topic.feed import ModelFeed
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.reply import ErrorCode
from timely_tips.streams.messages.answering import Answer, Answerer

_LARGE_BYTES = 32 * 1024
# The second tip's language is a close call, which loads fastText.
_WARM_UP = b"""{"id": "", "at": "2026-03-06T08:30", "user": {"languages": ["en"]}, "tips": [
    {"id": 1, "text": "Warm up here with a pumpkin spice latte."}, {"id": 2, "text": "la pasta"}
]}"""


class LiveScorer:
    def __init__(self, settings: WorkerSettings) -> None:
        """Returns with the newest model loaded, and the first request no slower than the rest."""
        self.answerer = Answerer(settings.scoring)
        self._feed = ModelFeed(settings.cluster)
        self._replies_topic = settings.cluster.topics.replies
        # Replaced in one step, and read once for each request: a reply has one whole version.
        self.version = self._feed.load() or ModelVersion(Model.of_priors(settings.estimation))
        self.answerer.answer(_WARM_UP, self.version, time())
        self._one_large_request = asyncio.Lock()
        # A series that appears at 1 shows no increase, so an alert would miss the first error.
        for labels in product(("http", "kafka"), ("ok", *get_args(ErrorCode))):
            metrics.REQUESTS.labels(*labels, "default")

    async def follow_model(self) -> None:
        while True:
            newest = await asyncio.to_thread(self._feed.poll, 1)
            version = self.version = newest or self.version
            metrics.MODEL_VERSION.set(version.number)
            metrics.MODEL_PHRASES.set(len(version.model))
            metrics.MODEL_SHOUTS.set(version.summary.shouts)
            if version.refreshed_at:
                metrics.MODEL_AGE.set(time() - version.refreshed_at.timestamp())

    def is_large(self, payload: bytes | None) -> bool:
        return len(payload or b"") > _LARGE_BYTES

    async def answer(self, payload: bytes | None, sent_at: float | None = None) -> Answer:
        """`sent_at` is a Kafka record's timestamp. A large request goes beside the small ones."""
        if not self.is_large(payload):
            return self._answer(payload, sent_at)
        async with self._one_large_request:
            return await asyncio.to_thread(self._answer, payload, sent_at)

    def _answer(self, payload: bytes | None, sent_at: float | None) -> Answer:
        started = perf_counter()
        interface, topic = ("http", None) if sent_at is None else ("kafka", self._replies_topic)
        answer = self.answerer.answer(payload, self.version, time(), sent_at, topic)
        metrics.REQUEST_SECONDS.labels(interface, "default").observe(perf_counter() - started)
        metrics.REQUESTS.labels(interface, answer.error or "ok", "default").inc()
        metrics.add_counts(metrics.VERDICTS, answer.verdicts)
        metrics.add_counts(metrics.DROPPED, answer.drops)
        return answer
