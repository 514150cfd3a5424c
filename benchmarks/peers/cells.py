"""Where the Python peers count a shout. A cell's key is its slot, a bar, and its phrase."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from peers.tokeniser import BASELINE, phrases_of, stem

HOURS, WEEKS = 168, 48

Counts = dict[str, tuple[list[int], list[int]]]


def slots_and_phrases(shout: dict[str, Any]) -> tuple[tuple[str, str], set[str]]:
    """Slots look like "en h 37 2019 US" and "en w 12 2019 US"."""
    at = datetime.fromisoformat(shout["created_at"])
    language = shout.get("lang") or "und"
    hour = at.weekday() * 24 + at.hour
    week = (at.month - 1) * 4 + min((at.day - 1) // 7, 3)
    period = f"{at.year} {shout.get('country')}"
    slots = f"{language} h {hour} {period}", f"{language} w {week} {period}"
    return slots, phrases_of(shout["text"], language)


def keys_of(shout: dict[str, Any]) -> list[str]:
    slots, phrases = slots_and_phrases(shout)
    return [f"{slot}|{phrase}" for slot in slots for phrase in phrases]


def phrase_of(word: str) -> str:
    return stem(word) or BASELINE


def curves(cells: Iterable[tuple[str, int]], words: Sequence[str]) -> Counts:
    """Each English word's counts by hour and by week. A key may come once for each partition."""
    sums = {phrase_of(word): ([0] * HOURS, [0] * WEEKS) for word in words}
    for key, count in cells:
        slot, _, phrase = key.partition("|")
        if phrase in sums and slot.startswith("en "):
            _, kind, bucket, *_ = slot.split()
            sums[phrase][kind == "w"][int(bucket)] += count
    return {word: sums[phrase_of(word)] for word in words}
