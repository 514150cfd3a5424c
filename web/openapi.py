"""The OpenAPI description of POST /score, generated from the types that read and write it."""

from functools import cache
from importlib.metadata import version

import msgspec

from timely_tips.model.ranking.reply import ErrorReply, Reply
from timely_tips.model.ranking.request import Request
from timely_tips.streams.messages.request_decoding import MAX_REQUEST_BYTES
from timely_tips.web.uploads import UPLOAD_SECONDS

_ERRORS = {
    "400": "The request cannot be ranked. `error.message` says why.",
    "408": f"The body did not arrive within {UPLOAD_SECONDS} seconds.",
    "413": f"The request is over a limit, such as {MAX_REQUEST_BYTES:,} bytes.",
    "500": "Scoring failed. The server's log has the cause.",
    "503": "The server is starting, or has too many large requests. Try again.",
}
_EXAMPLE = {
    "id": "r1",
    "at": "2026-03-06T08:30:00-05:00",
    "tips": [{"id": "t1", "text": "Get the pancakes"}, {"id": "t2", "text": "Try the steak"}],
}


@cache
def openapi_document() -> bytes:
    (request, reply, error), schemas = msgspec.json.schema_components(
        [Request, Reply, ErrorReply], ref_template="#/components/schemas/{name}"
    )

    def response(description: str, schema: object) -> dict[str, object]:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    score = {
        "operationId": "score",
        "summary": "Rank the tips of one venue, or of several.",
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": request, "example": _EXAMPLE}},
        },
        "responses": {"200": response("The tips to show, best first.", reply)}
        | {status: response(description, error) for status, description in _ERRORS.items()},
    }
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "timely-tips", "version": version("timely-tips")},
            "paths": {"/score": {"post": score}},
            "components": {"schemas": schemas},
        }
    )
