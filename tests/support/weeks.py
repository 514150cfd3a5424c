"""Shouts with planted weekly patterns, and quick questions to a model of them."""

import random
from datetime import datetime, timedelta
from functools import cache

from support.counting import tally_of
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.regions import region_of
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import lengths_of
from timely_tips.model.text.tokens import tokenise
from timely_tips.model.verdicts import VERDICTS

WEDNESDAY, FRIDAY = 48, 96
# People are asleep at 04:00.
WAKING_HOURS = [hour for hour in range(168) for _ in range(1 if 1 <= hour % 24 <= 6 else 4)]


def daily(*hours):
    return [day * 24 + hour for day in range(7) for hour in hours]


def word(number):
    """A made-up word with no digits, since anonymous texts that differ in those are one voice."""
    return "q" + "".join("bcdfghjklm"[int(digit)] for digit in str(number)) + "x"


def shouts(text, number, hours=WAKING_HOURS, author="many", lang="en", years=(2024, 2025), **place):
    """`author` is "many", one author's id, or None. A `{}` in the text takes a filler word."""
    rng = random.Random(f"{text}{number}{author}")
    made = []
    for _ in range(number):
        at = datetime.fromisocalendar(rng.choice(years), rng.randrange(2, 52), 1)
        at += timedelta(hours=rng.choice(hours), minutes=30)
        filled = text.format(word(rng.randrange(500)))
        user = f"u{rng.randrange(1000)}" if author == "many" else author
        made.append({"text": filled, "created_at": at.isoformat(), "lang": lang, "user_id": user})
    return [shout | place for shout in made]


@cache
def background(lang="en"):
    return tally_of(shouts("{}", 8000, lang=lang))


def counts_of(*planted, lang="en"):
    return CountsInMemory(background(lang) + tally_of([s for part in planted for s in part]))


def model_of(tally, **settings):
    estimator = Estimator(EstimationSettings(**settings))
    return Model.from_snapshot(estimator.snapshot(CountsInMemory(tally)))


def learned(*planted, lang="en", **settings):
    return model_of(background(lang) + tally_of([s for part in planted for s in part]), **settings)


@cache
def priors_only():
    return Model.of_priors(EstimationSettings())


def judged(model, text, hour, lang="en", country=None, week=12):
    """The judgement of one tip, and the timeliness of each term that has a source."""
    languages = [language_code(lang)]
    tokens = tokenise([text], languages)
    terms = model.matcher.match(tokens, languages)
    day = datetime(2025, week // 4 + 1, week % 4 * 7 + 1)
    moment = day + timedelta(hours=((hour or 0) - 24 * day.weekday()) % 168)
    visit = Visit(moment, hour is not None, region_of(country, None, None, None))
    judgement = model.judge_tips(terms, visit, Profile())
    found = judgement.terms.positions
    columns = terms.words[found], lengths_of(terms.ids[found]), judgement.terms.timeliness
    return judgement, {
        tokens.spelling(word, length): score for word, length, score in zip(*columns, strict=True)
    }


def verdict(model, text, hour_of_day, lang="en", country=None):
    return VERDICTS[judged(model, text, WEDNESDAY + hour_of_day, lang, country)[0].verdicts[0]]
