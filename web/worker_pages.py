"""A worker's HTTP pages: metrics, probes, scoring and the explorer."""

import asyncio
from collections.abc import Callable
from socket import socket
from typing import Protocol

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from timely_tips.streams.messages.answering import Answer
from timely_tips.web.explorer.routes import Explorer
from timely_tips.web.explorer.views import Served
from timely_tips.web.scoring import ScoringPages


class Health(Protocol):
    """The names of the roles that fail each probe."""

    def stalled(self) -> list[str]: ...

    def starting(self) -> list[str]: ...


class Scoring(Protocol):
    is_ready: bool

    @property
    def serving(self) -> Served: ...

    async def answer(self, payload: bytes) -> Answer: ...


async def serve(
    listener: socket, health: Health, metrics: Callable[[], bytes], scorer: Scoring | None
) -> None:
    async def get_metrics(_: web.Request) -> web.Response:
        body = await asyncio.to_thread(metrics)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def get_health(_: web.Request) -> web.Response:
        return _probe("stalled", health.stalled())

    async def get_readiness(_: web.Request) -> web.Response:
        is_behind = scorer is not None and not scorer.is_ready
        return _probe("starting", health.starting() or ["score"] * is_behind)

    async def no_scorer(_: web.Request) -> web.Response:
        raise web.HTTPNotFound(text="This worker does not have the score role.\n")

    app = web.Application()
    app.router.add_get("/metrics", get_metrics)
    app.router.add_get("/healthz", get_health)
    app.router.add_get("/readyz", get_readiness)
    if scorer:
        ScoringPages(scorer.answer, lambda: scorer.is_ready).add_to(app)
        Explorer(scorer.serving).add_to(app)
    else:
        app.router.add_post("/score", no_scorer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.SockSite(runner, listener).start()


def _probe(fault: str, roles: list[str]) -> web.Response:
    if roles:
        return web.Response(status=503, text=f"{fault}: {', '.join(roles)}\n")
    return web.Response(text="ok\n")
