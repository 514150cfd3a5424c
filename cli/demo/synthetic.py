"""Invented shouts with daily and yearly rhythms, for the demo. They prove no accuracy."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = "America/New_York"

_AUTHORS = 2000


class Habit(NamedTuple):
    share: float
    hour: float  # the peak
    spread: float  # in hours
    things: str
    peak_day: int | None = None  # of the year


_HABITS = (
    Habit(8, 8.5, 1.3, "pancakes, breakfast, bagels, omelette, coffee, french toast, oatmeal"),
    Habit(8, 12.7, 1.1, "lunch, turkey sandwich, salad, soup, panini"),
    Habit(8, 19.3, 1.3, "dinner, steak, lasagna, roast chicken, red wine, short ribs"),
    Habit(4, 0.5, 1.3, "disco fries, nightcap, jukebox, karaoke, last call"),
    Habit(2, 15, 4.5, "watermelon lemonade, rooftop, peach cobbler, sunshine", peak_day=196),
    Habit(2, 15, 4.5, "pumpkin pie, apple cider, halloween, foliage", peak_day=290),
    Habit(2, 15, 4.5, "hot chocolate, fireplace, snow", peak_day=10),
    Habit(50, 15, 5.5, "friends, family, music, the crew, the staff, this place, the usual, work"),
)
_FORMS = (
    "{}",
    "{}!",
    "{} again",
    "here for {}",
    "time for {}",
    "back for {}",
    "finally, {}",
    "all about {}",
    "nothing beats {}",
    "{} with a view",
    "{}, as promised",
    "thank goodness for {}",
)


def synthetic_shouts(number: int, years: range, seed: int = 0) -> Iterator[dict[str, str]]:
    """Shouts in New York by many authors. The same arguments give the same shouts."""
    chance, zone = random.Random(seed), ZoneInfo(ZONE)
    for habit in chance.choices(_HABITS, [habit.share for habit in _HABITS], k=number):
        day = chance.gauss(habit.peak_day, 18) if habit.peak_day else chance.uniform(0, 365)
        hour = chance.gauss(habit.hour, habit.spread)
        new_year = datetime(chance.choice(years), 1, 1, tzinfo=zone)
        moment = new_year + timedelta(days=int(day % 365), hours=hour % 24)
        yield {
            "text": chance.choice(_FORMS).format(chance.choice(habit.things.split(", "))),
            "created_at": moment.isoformat(timespec="seconds"),
            "lang": "en",
            "timezone": ZONE,
            "user_id": str(chance.randrange(_AUTHORS)),
        }
