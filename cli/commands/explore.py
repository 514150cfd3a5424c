"""The `explore` command."""

import asyncio
from time import time

import click
from aiohttp import web

from timely_tips.cli.options.common import option, timezone_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.options.scoring import scoring_options
from timely_tips.cli.output.terminal import note
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answer
from timely_tips.web.explorer.routes import Explorer
from timely_tips.web.listener import listen
from timely_tips.web.scoring import ScoringPages


@click.command()
@location_options
@option("--http-port", "--port", type=click.IntRange(0, 65535), default=8080, help="0 picks one.")
@option("--http-host", default="127.0.0.1", help="The address to serve on.")
@timezone_option
@scoring_options
def explore(
    location: StateLocation,
    http_port: int,
    http_host: str,
    timezone: str | None,
    scoring: ScoringSettings,
) -> None:
    """Serve a page for looking at a model, and POST /score, until stopped.

    It follows new versions, settings and stored tips. With neither --data nor --broker, it shows
    what is known before any shout.
    """
    with location.serving(scoring, follow=True) as serving:

        async def answer(payload: bytes) -> Answer:
            answerer, version = serving.answerer, serving.version
            return await asyncio.to_thread(answerer.answer, payload, version, time())

        app = web.Application()
        ScoringPages(answer).add_to(app)
        Explorer(serving, is_refreshed=location.cluster is not None).add_to(app)
        listener, url = listen(http_host, http_port)
        note(f"Exploring at {url} (Ctrl-C stops)")
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)
