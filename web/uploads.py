"""Read request bodies within a deadline and a shared allowance of memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

UPLOAD_SECONDS = 10
ALLOWANCE_BYTES = 64 << 20
_FREE_BYTES = 64 * 1024  # chosen: most requests are smaller, and so never wait for the large ones


class Uploads:
    """The bodies being read or answered never add up to more than the allowance, small ones apart.

    `read` raises `HTTPRequestEntityTooLarge`, `HTTPRequestTimeout` or `HTTPServiceUnavailable`.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._held = 0

    @asynccontextmanager
    async def read(self, request: web.Request) -> AsyncIterator[bytes]:
        chunks, size, charged = [], 0, 0
        try:
            self._check_size(request.content_length or 0)
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    async for chunk in request.content.iter_any():
                        self._check_size(size := size + len(chunk))
                        chunks.append(chunk)
                        if size > _FREE_BYTES:
                            self._held, charged = self._held + size - charged, size
                            if self._held > ALLOWANCE_BYTES:
                                raise web.HTTPServiceUnavailable(
                                    text="too many large requests at once: try again"
                                )
            except TimeoutError:
                message = f"the request did not arrive whole within {UPLOAD_SECONDS} s"
                raise web.HTTPRequestTimeout(text=message) from None
            except (web.RequestPayloadError, ConnectionError):
                raise web.HTTPBadRequest(text="the request's body cannot be read") from None
            body = b"".join(chunks)
            chunks.clear()
            yield body
        finally:
            chunks.clear()  # an error's traceback would keep them
            self._held -= charged

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            message = f"a request has at most {self._max_bytes:,} bytes"
            raise web.HTTPRequestEntityTooLarge(self._max_bytes, size, text=message)
