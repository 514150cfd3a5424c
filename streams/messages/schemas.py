"""JSON Schemas of the messages, generated from the types that read and write them."""

from typing import Any

import msgspec

from timely_tips.model.ranking.reply import ErrorReply, Reply
from timely_tips.model.ranking.request import Request
from timely_tips.streams.messages.shout import Rejected, Shout

MESSAGES: dict[str, list[type]] = {
    "shout": [Shout],
    "request": [Request],
    "reply": [Reply, ErrorReply],
    "rejected": [Rejected],
}


def schema_of(name: str) -> dict[str, Any]:
    forms, definitions = msgspec.json.schema_components(MESSAGES[name])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"timely-tips {name}",
        **(forms[0] if len(forms) == 1 else {"oneOf": list(forms)}),
        "$defs": definitions,
    }


def schema_text(name: str) -> str:
    return msgspec.json.format(msgspec.json.encode(schema_of(name))).decode() + "\n"
