"""A worker's HTTP pages: metrics, probes, scoring and the explorer."""

import asyncio
from collections.abc import Callable
from socket import socket
from typing import Protocol

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from timely_tips.model.lookup.version import ModelVersion
from timely_tips.streams.messages.answering import Answer, Answerer, error_reply
from timely_tips.streams.messages.request_decoding import MAX_REQUEST_BYTES
from timely_tips.web.explorer.routes import Explorer

_STATUS = {None: 200, "too_large": 413, "internal": 500}


class Health(Protocol):
    """The names of the roles that fail each probe."""

    def stalled(self) -> list[str]: ...

    def starting(self) -> list[str]: ...


class Scoring(Protocol):
    answerer: Answerer
    version: ModelVersion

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
        # A scorer loads the newest model before it serves at all.
        return _probe("starting", health.starting())

    async def post_score(request: web.Request) -> web.Response:
        if scorer is None:
            raise web.HTTPNotFound(text="This worker does not have the score role.\n")
        try:
            answer = await scorer.answer(await request.read())
        except web.HTTPRequestEntityTooLarge:
            message = f"a request has at most {MAX_REQUEST_BYTES:,} bytes"
            return web.json_response(body=error_reply(None, "too_large", message), status=413)
        return web.json_response(body=answer.reply, status=_STATUS.get(answer.error, 400))

    app = web.Application(client_max_size=2 * MAX_REQUEST_BYTES)
    app.router.add_get("/metrics", get_metrics)
    app.router.add_get("/healthz", get_health)
    app.router.add_get("/readyz", get_readiness)
    app.router.add_post("/score", post_score)
    if scorer:
        Explorer(scorer.answerer, lambda: scorer.version).add_to(app)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.SockSite(runner, listener).start()


def _probe(fault: str, roles: list[str]) -> web.Response:
    if roles:
        return web.Response(status=503, text=f"{fault}: {', '.join(roles)}\n")
    return web.Response(text="ok\n")
