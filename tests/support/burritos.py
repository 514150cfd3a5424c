"""The demo's invented shouts, with burritos and fireworks planted in them.

As a script it prints them, for the pictures in the docs.
"""

import json
import random
from datetime import datetime, timedelta

from support.workers import run
from timely_tips.cli.demo.synthetic import synthetic_shouts

YEARS = range(2023, 2026)
_FORMS = ("{}", "{}!", "here for {}", "time for {}", "finally, {}", "{} again", "craving {}")
# A phrase's share of shouts, its peak hours, their spread, its day of the year and its zone.
_PLANTED = (
    ("breakfast burrito", 0.012, (8.5,), 1.5, None, "America/New_York"),
    ("burrito", 0.02, (12.8, 13, 19.3), 1.4, None, "America/New_York"),
    ("fireworks", 0.004, (21,), 1, 184, "America/New_York"),
    ("fireworks", 0.004, (20,), 1, 308, "Europe/London"),
    ("this place", 0.1, (15,), 5.5, None, "Europe/London"),
)


def shouts(number):
    yield from synthetic_shouts(number, YEARS)
    chance = random.Random(0)
    for phrase, share, hours, spread, day, zone in _PLANTED:
        for _ in range(round(share * number)):
            moment = datetime(chance.choice(YEARS), 1, 1) + timedelta(
                days=day or chance.randrange(365), hours=chance.gauss(chance.choice(hours), spread)
            )
            yield {
                "text": chance.choice(_FORMS).format(phrase),
                "created_at": moment.isoformat(timespec="seconds"),
                "lang": "en",
                "timezone": zone,
                "user_id": str(chance.randrange(2000)),
            }


def learn(folder, rows):
    file = folder.with_suffix(".jsonl")
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    run("learn", file, "--data", folder)
    return folder


def learned(tmp_path_factory):
    """One folder for the whole run. A test that changes it takes a copy."""
    folder = tmp_path_factory.getbasetemp() / "burritos"
    return folder if (folder / "model").exists() else learn(folder, shouts(40_000))


if __name__ == "__main__":
    for shout in shouts(200_000):
        print(json.dumps(shout))
