"""Answers a worker's requests, whether they come over Kafka or HTTP."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from time import perf_counter, time
from typing import get_args

from timely_tips.agents.live.cluster_serving import WorkerServing
from timely_tips.agents.live.cluster_tips import ClusterCopy
from timely_tips.agents.live.rejects import report_rejects
from timely_tips.agents.live.serving import Serving
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.priors.groups import lexicon_languages
from timely_tips.model.ranking.reply import ErrorCode
from timely_tips.model.ranking.replying import TooManyTipsError
from timely_tips.model.ranking.request import Variant
from timely_tips.state.settings.values import UnusableSettingError
from timely_tips.state.tips.records import KINDS
from timely_tips.streams.messages.answering import Answer
from timely_tips.streams.messages.request_building import build_request

log = logging.getLogger(__name__)

# Chosen: up to these, a request takes a few milliseconds, and is answered on the event loop.
_LARGE_BYTES = 32 * 1024
_MANY_TIPS = 2000
_VARIANTS = ("default", *get_args(Variant))


def is_large(payload: bytes | None) -> bool:
    return len(payload or b"") > _LARGE_BYTES


def _warm_up(serving: Serving) -> None:
    """Load each lexicon and kernel now, since one that a request loads holds up all the others."""
    tips = [{"text": "Warm up at 4pm", "lang": tag} for tag in lexicon_languages()]
    tips.append({"text": "la pasta"})  # its language is a close call, which loads fastText
    user, venue = {"languages": ["en"]}, {"hours": "Mo-Fr 08:00-17:00"}
    request = build_request({"id": ""}, tips, at="2026-03-06T08:30", user=user, venue=venue)
    serving.answerer.answer(request, serving.version, time())
    serving.version.model.describe("lunch")  # looks up learned curves, even before there are any


class LiveScorer:
    def __init__(self, settings: WorkerSettings) -> None:
        """Returns with the newest model loaded, and the first request no slower than the rest."""
        self.is_ready = False  # until it holds the stored tips and venues
        self._cluster = settings.cluster
        self._copy = ClusterCopy(settings.cluster, settings.data / "score", settings.buffer_bytes)
        self.serving = WorkerServing(settings, self._copy.store)
        _warm_up(self.serving)
        self._one_large_request = asyncio.Lock()
        # A series that appears at 1 shows no increase, so an alert would miss the first error.
        for labels in product(("http", "kafka"), ("ok", *get_args(ErrorCode)), _VARIANTS):
            metrics.REQUESTS.labels(*labels)

    async def catch_up(self, on_progress: Callable[[], None]) -> None:
        """Read the stored tips and venues, and go on following them."""

        def on_step() -> None:
            metrics.STORED_LAG.set(sum(copy.lag() for copy in self._copy.copies))
            on_progress()

        try:
            await asyncio.to_thread(self._copy.catch_up, on_step)
        finally:
            self._copy.check()
        self._copy.follow()
        self.is_ready = True

    async def follow_model(self) -> None:
        while True:
            try:
                await asyncio.to_thread(self.serving.update, 1)
            except UnusableSettingError as error:
                log.error("Keeping the last settings: %s", error)
            version = self.serving.version
            metrics.MODEL_VERSION.set(version.number)
            metrics.MODEL_PHRASES.set(len(version.model))
            metrics.MODEL_SHOUTS.set(version.summary.shouts)
            if version.refreshed_at:
                metrics.MODEL_AGE.set(time() - version.refreshed_at.timestamp())

    async def watch_store(self, is_reporter: Callable[[], bool]) -> None:
        """Fails if the copy cannot go on. One scorer at a time should be the reporter."""
        complaint = ""
        while True:
            await asyncio.sleep(0.5)
            self._copy.check()
            metrics.STORED_LAG.set(sum(copy.lag() for copy in self._copy.copies))
            for kind in KINDS:
                metrics.STORED_RECORDS.labels(kind).set(self._copy.store.count(kind))
                try:
                    arguments = self._cluster, self._copy, kind, is_reporter()
                    sent = await asyncio.to_thread(report_rejects, *arguments)
                    metrics.STORED_REJECTED.inc(sent)
                except TimelyTipsError as error:
                    if complaint != (complaint := str(error)):
                        log.warning("Bad %s are waiting to be reported: %s", kind, error)

    async def answer(self, payload: bytes | None, sent_at: float | None = None) -> Answer:
        """`sent_at` is when a Kafka record was sent. A large request goes beside the small ones."""
        if not is_large(payload):
            with suppress(TooManyTipsError):
                return self._answer(payload, sent_at, _MANY_TIPS)
        async with self._one_large_request:
            return await asyncio.to_thread(self._answer, payload, sent_at, None)

    def _answer(self, payload: bytes | None, sent_at: float | None, max_tips: int | None) -> Answer:
        started, serving = perf_counter(), self.serving
        interface = "http" if sent_at is None else "kafka"
        topic = None if sent_at is None else self._cluster.topics.replies
        answer = serving.answerer.answer(
            payload, serving.version, time(), sent_at, topic, max_tips=max_tips
        )
        variant = answer.variant or "default"
        metrics.REQUEST_SECONDS.labels(interface, variant).observe(perf_counter() - started)
        metrics.REQUESTS.labels(interface, answer.error or "ok", variant).inc()
        metrics.add_counts(metrics.VERDICTS, answer.verdicts)
        metrics.add_counts(metrics.DROPPED, answer.drops)
        return answer
