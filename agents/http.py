"""A worker's HTTP pages: metrics, probes, scoring and the explorer."""

import asyncio
from socket import socket

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from timely_tips.agents import metrics
from timely_tips.agents.explorer.routes import Explorer
from timely_tips.agents.pulse import Pulses
from timely_tips.agents.scorer import Scorer
from timely_tips.streams.request_decoding import MAX_REQUEST_BYTES
from timely_tips.streams.requests import error_reply

_STATUS = {None: 200, "too_large": 413, "internal": 500}


async def serve(listener: socket, pulses: Pulses, scorer: Scorer | None) -> None:
    async def get_metrics(_: web.Request) -> web.Response:
        body = await asyncio.to_thread(metrics.exposition)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def get_health(_: web.Request) -> web.Response:
        return _probe("stalled", pulses.stalled())

    async def get_readiness(_: web.Request) -> web.Response:
        # A scorer loads the newest model before it serves at all.
        return _probe("starting", [role for role in pulses.roles if not pulses.has_beaten(role)])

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
