"""An independent recount, in plain Python, and simple shouts for which it is exact."""

import json
import random
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta, timezone

import numpy as np

from timely_tips.model.counting import slots
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.text.phrases import lengths_of

WORDS = [f"{a}{b}n" for a in ("ka", "lo", "mi", "pu", "ze", "do") for b in ("ra", "tu", "vo", "ge")]


def simple_shouts(number, seed=0):
    """Encoded shouts of made-up words, none of which has a plural."""
    rng = random.Random(seed)
    start = datetime(2023, 1, 1, 0, 30, tzinfo=timezone(timedelta(hours=-5)))
    return [
        json.dumps(
            {
                "text": " ".join(rng.choices(WORDS, k=rng.randint(0, 6))),
                "created_at": (start + timedelta(hours=rng.randrange(24 * 730))).isoformat(),
                "lang": "en",
                "user_id": rng.randrange(500),
            }
        ).encode()
        for _ in range(number)
    ]


def change_of(before=None, after=None):
    """Debezium's record of a change from one encoded shout to another."""
    rows = {"before": before and json.loads(before), "after": after and json.loads(after)}
    operation = "u" if before and after else "d" if before else "c"
    return json.dumps(rows | {"op": operation, "source": {"connector": "postgresql"}}).encode()


def recount(values, words_of=lambda text: re.findall(r"\w+", text)):
    """{word: Counter of ("hour", h) and ("week", w)}, with "" for all shouts."""
    counts = defaultdict(Counter)
    for value in values:
        shout = json.loads(value)
        at = datetime.fromisoformat(shout["created_at"])
        week = (at.month - 1) * 4 + min(at.day - 1, 27) // 7
        for word in {"", *words_of(shout["text"])}:
            counts[word].update([("hour", at.weekday() * 24 + at.hour), ("week", week)])
    return dict(counts)


def word_counts(tally):
    """A tally's baseline and single words, in the form that `recount` gives."""
    tally = tally.select(tally.ids[lengths_of(tally.ids) <= 1])
    counts, spellings = defaultdict(Counter), tally.spellings()
    rows, slot, count = tally.cells()
    is_week = slots.is_week_slot(slot)
    bucket = np.where(is_week, slots.week_parts(slot).bucket, slots.hour_parts(slot).bucket)
    for row, week, where, n in zip(
        *(c.tolist() for c in (rows, is_week, bucket, count)), strict=True
    ):
        counts[spellings[row]]["week" if week else "hour", where] += n
    return dict(counts)


def everything_in(counts):
    return counts.select(Mentioned.joined([*counts.mentioned()]).at_least(1).ids)
