"""Print three years of invented shouts from a café, for the manual's examples.

The café sells two things that no lexicon knows: the doorstopper, a breakfast sandwich, and the
frostbiter, a drink that is on the menu in December and January.
"""

import json
import random
from datetime import date, timedelta

chance = random.Random(0)
DAYS = [date(2023, 1, 1) + timedelta(days=n) for n in range(3 * 365)]
OPEN = range(7, 23)


def shout(text, times, days=DAYS, hours=OPEN):
    for _ in range(times):
        when = f"{chance.choice(days)}T{chance.choice(hours):02}:{chance.randrange(60):02}"
        user = chance.randrange(500)
        print(json.dumps({"text": text, "created_at": when, "lang": "en", "user_id": user}))


for chatter in ("here again", "with friends", "nice place", "busy", "hello"):
    shout(chatter, 2000)
shout("doorstopper", 160, hours=range(7, 11))
shout("doorstopper", 40)
shout("frostbiter", 200, days=[day for day in DAYS if day.month in (12, 1)])
shout("comet", 200, days=[date(2024, 10, day) for day in range(8, 15)])  # in the sky, once
