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
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import lengths_of
from timely_tips.model.text.tokens import tokenise
from timely_tips.model.verdicts import VERDICTS

WEDNESDAY, FRIDAY = 48, 96
A_MONDAY = datetime(2024, 1, 1)
# People are asleep at 04:00.
WAKING_HOURS = [hour for hour in range(168) for _ in range(1 if 1 <= hour % 24 <= 6 else 4)]


def daily(*hours):
    return [day * 24 + hour for day in range(7) for hour in hours]


def shouts(text, number, hours=WAKING_HOURS, author="many", lang="en"):
    """`author` is "many", one author's id, or None. A `{}` in the text takes a filler word."""
    rng = random.Random(f"{text}{number}{author}")
    made = []
    for _ in range(number):
        at = A_MONDAY + timedelta(weeks=rng.randrange(104), hours=rng.choice(hours))
        filled = text.format(f"w{rng.randrange(500)}")
        user = f"u{rng.randrange(1000)}" if author == "many" else author
        made.append({"text": filled, "created_at": at.isoformat(), "lang": lang, "user_id": user})
    return made


@cache
def background(lang="en"):
    return tally_of(shouts("{}", 8000, lang=lang))


def counts_of(*planted, lang="en"):
    return CountsInMemory(background(lang) + tally_of([s for part in planted for s in part]))


def learned(*planted, lang="en", **settings):
    estimator = Estimator(EstimationSettings(**settings))
    return Model.from_snapshot(estimator.snapshot(counts_of(*planted, lang=lang)))


@cache
def priors_only():
    return Model.of_priors(EstimationSettings())


def judged(model, text, hour, lang="en", week=0):
    """The judgement of one tip, and the timeliness of each term that has a source."""
    languages = [language_code(lang)]
    tokens = tokenise([text], languages)
    terms = model.match(tokens, languages)
    judgement = model.judge(terms, hour, week, 0, Profile())
    found = judgement.found
    columns = terms.words[found.terms], lengths_of(terms.ids[found.terms]), found.timeliness
    return judgement, {
        tokens.spelling(word, length): score for word, length, score in zip(*columns, strict=True)
    }


def verdict(model, text, hour_of_day, lang="en"):
    return VERDICTS[judged(model, text, WEDNESDAY + hour_of_day, lang)[0].verdicts[0]]
