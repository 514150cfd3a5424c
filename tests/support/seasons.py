"""Streams with planted seasons."""

import re
from datetime import date, timedelta

import numpy as np

from support.counting import tally_of
from support.weeks import model_of, word
from timely_tips.model.places.regions import region_of

NEW_YORK = {"lat": 40.73, "lon": -73.99}
DALLAS = {"lat": 32.78, "lon": -96.8}
MIAMI = {"lat": 25.77, "lon": -80.2}
PHOENIX = {"lat": 33.45, "lon": -112.07}
SEATTLE = {"lat": 47.61, "lon": -122.33}
LONDON = {"lat": 51.51, "lon": -0.12}
SYDNEY = {"lat": -33.87, "lon": 151.21}
SINGAPORE = {"lat": 1.3, "lon": 103.85}

JANUARY, MARCH, EARLY_JULY, JULY, EARLY_NOVEMBER, MID_NOVEMBER, DECEMBER = 1, 9, 24, 26, 40, 41, 46


def days(first="2021-01-01", last="2023-12-31"):
    first, last = date.fromisoformat(first), date.fromisoformat(last)
    return [first + timedelta(step) for step in range((last - first).days + 1)]


def stream(words, place=None, during=None, per_day=8, authors=200, seed=0):
    """Shouts that each hold a word with the chance that `words[word](day)` gives."""
    random = np.random.default_rng(seed)
    during = during or days()
    volumes = random.poisson([per_day(day) if callable(per_day) else per_day for day in during])
    chances = np.array([[chance(day) for chance in words.values()] for day in during])
    said = random.random((volumes.sum(), len(words))) < chances.repeat(volumes, axis=0)
    names, stamps = np.array(list(words), str), np.repeat(list(map(str, during)), volumes).tolist()
    return [
        {
            "text": ". ".join([f"hello. {word(number % 300)}", *names[held]]),
            "created_at": stamp,
            "lang": "en",
            **({"user_id": f"u{random.integers(authors)}"} if authors else {}),
            **(place or {}),
        }
        for number, (stamp, held) in enumerate(zip(stamps, said, strict=True))
    ]


def repeated(text, during, per_day, **fields):
    return [
        {"text": text, "created_at": str(day), "lang": "en", **fields} for day in during
    ] * per_day


def between(first, last, inside=0.5, outside=0.005):
    """A yearly span of `MM-DD`, or a single one of `YYYY-MM-DD`."""

    def chance(day):
        day = str(day)[-len(first) :]
        within = first <= day <= last if first <= last else not last < day < first
        return inside if within else outside

    return chance


def wave(peak_month, mean=0.05, swing=0.9):
    peak = (peak_month - 0.5) * 30.4
    return lambda day: mean * (1 + swing * np.cos((day.timetuple().tm_yday - peak) / 58.1))


def region(country=None, timezone=None, lat=None, lon=None):
    return region_of(country, timezone, lat, lon)


def seasons_of(shouts, **settings):
    """A function from a phrase and a venue to the 48 scores, or to zeros if it is not seasonal.

    Words are disguised, so that the lexicons have nothing to say.
    """

    def disguised(text):
        return re.sub(r"\b(?=[a-z])", "zq", text)

    model = model_of(tally_of([s | {"text": disguised(s["text"])} for s in shouts]), **settings)

    def curve(text, **venue):
        found = model.describe(disguised(text), region=region(**venue))
        return np.array(found.seasonality) * found.seasonal

    return curve
