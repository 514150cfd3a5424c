"""POST /score and its description, for workers and `explore` alike."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from timely_tips.model.ranking.reply import ErrorCode
from timely_tips.streams.messages.answering import Answer, error_reply
from timely_tips.streams.messages.request_decoding import MAX_REQUEST_BYTES
from timely_tips.web.openapi import openapi_document
from timely_tips.web.uploads import Uploads

_STATUS = {None: 200, "too_large": 413, "internal": 500}
_CODES: dict[int, ErrorCode] = {408: "expired", 413: "too_large", 503: "unavailable"}


class ScoringPages:
    def __init__(
        self,
        answer: Callable[[bytes], Awaitable[Answer]],
        is_ready: Callable[[], bool] = lambda: True,
    ) -> None:
        self._answer, self._is_ready = answer, is_ready
        self._uploads = Uploads(MAX_REQUEST_BYTES)

    def add_to(self, app: web.Application) -> None:
        app.router.add_post("/score", self._post_score)
        app.router.add_get("/openapi.json", _get_description)

    async def _post_score(self, request: web.Request) -> web.Response:
        try:
            if not self._is_ready():
                raise web.HTTPServiceUnavailable(text="still reading the stored tips: try again")
            async with self._uploads.read(request) as payload:
                answer = await self._answer(payload)
        except web.HTTPError as refusal:
            code = _CODES.get(refusal.status, "invalid_request")
            return web.json_response(
                body=error_reply(None, code, refusal.text or ""),
                status=refusal.status,
                headers={"Retry-After": "1"} if code == "unavailable" else None,
            )
        return web.json_response(body=answer.reply, status=_STATUS.get(answer.error, 400))


async def _get_description(_: web.Request) -> web.Response:
    return web.json_response(body=openapi_document())
