"""Blank the names of the people whom a check-in itself lists."""

import re
from typing import Any

from timely_tips.model.text.companions import without_companions
from timely_tips.streams.decoders.fields.found import Found
from timely_tips.streams.decoders.fields.values import objects

_MOST_PEOPLE = 100
_LONGEST_NAME = 100


def texts_without_names(found: Found) -> list[str]:
    texts: list[str] = found["text"].copy()
    companions, mentions = found["_companions"], found["_mentions"]
    if "_companions" in found.values or "_mentions" in found.values:
        for at, text in enumerate(texts):
            if text and (companions[at] or mentions[at]):
                texts[at] = without_names(text, companions[at], mentions[at])
    # Swarm appends "with Ana, Li". Where it does not list them, only the wording tells.
    for at in found.taken_from("text", ("shout",)):
        if companions[at] in (None, ""):
            texts[at] = without_companions(texts[at], needs_dash=False)
    return texts


def without_names(text: str, companions: Any, mentions: Any) -> str:
    """`companions` is Swarm's `with`, and `mentions` its `entities`. A comma keeps words apart.

    >>> without_names("Ana ate pancakes with Nutella", [{"firstName": "Ana"}], None)
    ', ate pancakes with Nutella'
    """
    spans = [each.get("indices") for each in objects(mentions) if each.get("type") == "user"]
    if spans:
        units = bytearray(text.encode("utf-16-le", errors="replace"))  # which the indices count
        for span in spans[:_MOST_PEOPLE]:
            match span:
                case [int(start), int(end)]:
                    name = slice(2 * start, 2 * end)
                    units[name] = b",\0" * (len(units[name]) // 2)
        text = units.decode("utf-16-le", errors="replace")
    for person in objects(companions)[:_MOST_PEOPLE]:
        for part in (person.get("firstName"), person.get("lastName")):
            if isinstance(part, str) and part and part in text:
                text = re.sub(rf"\b{re.escape(part[:_LONGEST_NAME])}\b", ",", text)
    return text
