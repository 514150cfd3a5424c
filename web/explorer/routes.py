"""The explorer's page and the JSON behind it. Nothing here changes any state."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from time import monotonic, sleep, thread_time
from typing import TypeVar

import msgspec
from aiohttp import web

from timely_tips.model.errors import InvalidInputError
from timely_tips.web.explorer import views
from timely_tips.web.explorer.views import Served

Handler = Callable[[web.Request], Awaitable[web.Response]]
Query = TypeVar("Query")

MAX_WAITING = 32
MAX_BODY_BYTES = 256 * 1024

_REST_PER_WORK = 4
_LONGEST_REST_SECONDS = 1  # a first call may have spent many on compiling
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# DNS rebinding needs a name in public DNS. Addresses, bare names and these endings are not there.
_PRIVATE_HOST = re.compile(
    r"(\[[0-9a-f:.]+\]|[0-9.]+|[\w-]+|[\w.-]+\.(localhost|local|internal|svc))(:\d+)?", re.I
)


class Explorer:
    """Look-ups run one at a time on a thread of their own, so scoring never queues behind them."""

    def __init__(self, served: Served, is_refreshed: bool = True) -> None:
        """`is_refreshed` is false for a folder, whose model may be of any age."""
        self._served, self._is_refreshed = served, is_refreshed
        self._thread = ThreadPoolExecutor(1, "explorer")
        self._waiting = 0
        self._rested_at = 0.0

    def add_to(self, app: web.Application) -> None:
        pages: dict[str, Handler] = {
            "/explore/model": self._model,
            "/explore/choices": partial(self._view, views.choices_view, views.NoQuery),
            "/explore/venues": partial(self._view, views.venues_view, views.NoQuery),
            "/explore/phrase": partial(self._view, views.phrase_view, views.PhraseQuery),
            "/explore/top": partial(self._view, views.top_view, views.TopQuery),
        }
        for file in files(__package__).joinpath("page").iterdir():
            if kind := _TYPES.get(file.name.rpartition(".")[2]):
                path = "/" if file.name == "index.html" else f"/explore/{file.name}"
                pages[path] = partial(_send_file, file.read_bytes(), kind)
        app.add_routes(web.get(path, _guarded(handler)) for path, handler in pages.items())
        app.router.add_post("/explore/score", _guarded(self._score))

    async def _model(self, _: web.Request) -> web.Response:
        """The page polls this to see that the server is alive, so it waits for no look-up."""
        view = views.model_view(self._served, self._is_refreshed)
        return web.json_response(body=msgspec.json.encode(view))

    async def _view(
        self, view: Callable[[Served, Query], object], kind: type[Query], request: web.Request
    ) -> web.Response:
        query = dict(request.query)
        return await self._aside(
            lambda: view(self._served, msgspec.convert(query, kind, strict=False))
        )

    async def _score(self, request: web.Request) -> web.Response:
        """As POST /score, but left out of the metrics: a dragged slider is not traffic."""
        if request.content_type != "application/json":  # which another site's page cannot send
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        payload = await request.clone(client_max_size=MAX_BODY_BYTES).read()
        return await self._aside(lambda: views.ranking_view(self._served, payload))

    async def _aside(self, view: Callable[[], object]) -> web.Response:
        if self._waiting >= MAX_WAITING:
            raise web.HTTPServiceUnavailable(text="The explorer is busy. Try again.")
        self._waiting += 1
        try:
            body = await asyncio.wrap_future(self._thread.submit(self._paced, view))
        except (msgspec.ValidationError, InvalidInputError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        finally:
            self._waiting -= 1
        return web.json_response(body=body)

    def _paced(self, view: Callable[[], object]) -> bytes:
        """Threads share the interpreter, so this one rests to leave scoring most of it."""
        sleep(max(self._rested_at - monotonic(), 0))
        started = thread_time()
        try:
            return msgspec.json.encode(view())
        finally:
            rest = (thread_time() - started) * _REST_PER_WORK
            self._rested_at = monotonic() + min(rest, _LONGEST_REST_SECONDS)


async def _send_file(content: bytes, kind: str, _: web.Request) -> web.Response:
    return web.Response(body=content, content_type=kind, charset="utf-8")


def _guarded(handler: Handler) -> Handler:
    async def guard(request: web.Request) -> web.Response:
        try:
            if not _PRIVATE_HOST.fullmatch(request.headers.get("Host", "localhost")):
                raise web.HTTPForbidden(
                    text="The explorer answers to addresses and private names only. "
                    "Have your proxy send `Host: localhost`."
                )
            response = await handler(request)
        except web.HTTPException as refusal:
            refusal.headers.update(_HEADERS)
            raise
        response.headers.update(_HEADERS)
        return response

    return guard
