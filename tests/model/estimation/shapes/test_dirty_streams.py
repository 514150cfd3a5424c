"""Ordinary dirt must not bend what is learned."""

import random
from datetime import datetime
from functools import cache

import numpy as np
import pytest

from support import seasons
from support.counting import tally_of
from support.weeks import (
    WAKING_HOURS,
    background,
    daily,
    learned,
    model_of,
    shouts,
    verdict,
    word,
)
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import tokenise

MORNING, EVENING = daily(7, 8, 9), daily(19, 20, 21)
WORDS = [word(number) for number in range(1000, 1400)]


@cache
def talk():
    """Three years of shouts. A tenth of the words keep to some hours, and a tenth to a season."""
    rng, size = np.random.default_rng(0), 30_000
    hours = rng.choice(WAKING_HOURS, size) % 24
    days = np.array(seasons.days())[rng.integers(1095, size=size)]
    months, numbers = np.array([day.month for day in days]), np.arange(len(WORDS))
    is_its_hour = (hours[:, None] - numbers // 10) % 24 < 5
    is_its_month = (months[:, None] - numbers // 10) % 12 < 4
    chances = np.where(numbers % 10 == 0, 0.1 + 4 * is_its_hour, 1)
    chances *= np.where(numbers % 10 == 5, 0.1 + 3 * is_its_month, 1)
    said = rng.random(chances.shape) < chances / (numbers + 30)
    return [
        {
            "text": ". ".join(np.array(WORDS)[held]) or "hi",
            "created_at": f"{day}T{hour:02}:30",
            "lang": "en",
            "user_id": int(rng.integers(5000)),
        }
        for held, day, hour in zip(said, days, hours, strict=True)
    ]


def rulings(rows):
    """The verdicts of 1,000 tips at some hours, and whether each is out of season."""
    model, rng = model_of(tally_of(rows)), random.Random(0)
    texts, languages = [". ".join(rng.sample(WORDS, 6)) for _ in range(1000)], [ENGLISH] * 1000
    terms = model.matcher.match(tokenise(texts, languages), languages)
    visits = [Visit(datetime(2025, hour // 2 + 1, 10, hour)) for hour in (4, 8, 12, 19)]
    judged = [model.judge_tips(terms, visit, Profile()) for visit in visits]
    return np.array([[each.verdicts, each.out_of_season] for each in judged])


@cache
def clean_rulings():
    found = rulings(talk())
    assert (found != 0).mean(axis=(0, 2)).min() > 0.1
    return found


def assert_unbent(rows, clean=None):
    clean = clean_rulings() if clean is None else clean
    assert (rulings(rows) != clean).mean(axis=(0, 2)).max() <= 0.01


@pytest.mark.parametrize("when", ["2022-{month:02}-09T12:10", "{year}-07-10T{hour:02}:10"])
def test_a_burst_of_automatic_posts_changes_few_verdicts(when):
    posts = [
        {
            "text": f"Station report {word(n % 40)}: wind {n % 9}",
            "created_at": when.format(year=2021 + n % 3, month=n % 12 + 1, hour=8 + n % 14),
            "lang": "en",
            "user_id": f"station{n}",
        }
        for n in range(1500)
    ]
    assert_unbent(talk() + posts)


@pytest.mark.parametrize("year", [1999, 2024, 2088])
def test_shouts_copied_to_a_wrong_year_change_few_verdicts(year):
    copies = [s | {"created_at": f"{year}{s['created_at'][4:]}"} for s in talk()[::20]]
    assert_unbent(talk() + copies)


@pytest.mark.parametrize("anonymous", [False, True])
def test_redelivery_changes_few_verdicts(anonymous):
    rows = [shout | {"user_id": None} for shout in talk()] if anonymous else talk()
    assert_unbent(rows * 3, rulings(rows) if anonymous else None)


@pytest.mark.parametrize("volume", [1, 3, 20, 500])
@pytest.mark.parametrize("hours", [daily(3), daily(20), daily(*range(17, 23)), [68]], ids=str)
def test_ten_accounts_change_no_verdict(volume, hours):
    honest = (
        shouts("zorp, {}", 110),
        shouts("blick, {}", 110, MORNING),
        shouts("bagel", 110, MORNING),
    )
    campaign = [shouts("zorp, blick, bagel", volume, hours, f"bot{n}") for n in range(10)]

    def verdicts(model):
        return [verdict(model, w, at) for w in ("zorp", "blick", "bagel") for at in (3, 8, 20)]

    expected = ["neutral"] * 3 + ["untimely", "timely", "untimely"] * 2
    assert verdicts(learned(*honest, *campaign)) == expected


@pytest.mark.parametrize("step", [30, 7, 1])
def test_ten_accounts_make_no_season(step):
    marches = [day for day in seasons.days() if day.month == 3][::step]
    campaign = [seasons.repeated("zorp", marches, 1, user_id=f"bot{n}") for n in range(10)]
    honest = seasons.stream({"zorp": lambda day: 0.015}, authors=5000)
    curve = seasons.seasons_of(honest + [shout for part in campaign for shout in part])
    assert not curve("zorp").any()


def test_anonymous_texts_that_differ_only_in_numbers_are_one_voice():
    posts = [
        shout | {"text": f"zorp at {n}.{n % 7} of {n * 37:,}"}
        for n, shout in enumerate(shouts("", 500, EVENING, author=None))
    ]
    assert learned(posts).describe("zorp").mentions == 0
    assert verdict(learned(posts, shouts("zorp, {}", 100)), "zorp", 20) == "neutral"


@pytest.mark.parametrize(("author", "is_pointed_out"), [("everyone", True), ("many", False)])
def test_one_constant_user_id_is_pointed_out(author, is_pointed_out):
    estimator = Estimator(EstimationSettings())
    estimator.snapshot(
        CountsInMemory(tally_of(shouts("zorp, {}", 500, author=author) + shouts("zorp", 20)))
    )
    assert estimator.has_few_voices == is_pointed_out


@pytest.mark.parametrize("estimator", ["default", "poster"])
def test_no_phrase_is_shown_from_under_five_voices_and_ten_are_enough(estimator):
    secrets = [shouts("Jane Zorp", 50, EVENING, author) for author in ("a", "b", "c", None)]
    common = [shouts(word(number), 10) for number in range(1000, 1300)]
    model = learned(*secrets, *common, estimator=estimator)
    for text in ("jane", "jane zorp"):
        assert (model.describe(text).mentions, any(model.describe(text).timeliness)) == (0, False)
    assert not any("jane" in each.phrase for each in model.top(68, limit=1000))
    assert all(model.describe(word(number)).mentions for number in range(1000, 1300))


@pytest.mark.parametrize("text", ["zorp", "pancakes"])
@pytest.mark.parametrize("first", [1995, 2016])
@pytest.mark.parametrize("a_year", [20, 300])
def test_habits_change(text, first, a_year):
    years = range(first, first + 10)
    rows = shouts("{}", 8000, years=years) + shouts(text, 8 * a_year, daily(21), years=years[:8])
    model = model_of(tally_of(rows + shouts(text, 2 * a_year, daily(12), years=years[8:])))
    assert (verdict(model, text, 12), verdict(model, text, 21)) == ("timely", "untimely")


@pytest.mark.parametrize("text", ["zorp", "dinner"])
def test_hours_differ_by_country_and_back_off_to_the_language(text):
    rows = shouts(text, 1500, daily(17, 18, 19), country="US") + shouts(text, 4, country="IE")
    model = model_of(background() + tally_of(rows + shouts(text, 200, daily(21, 22), country="IN")))
    for country in ("US", "IE", None):
        assert verdict(model, text, 18, country=country) == "timely"
    assert verdict(model, text, 22, country="US") == "untimely"
    assert [verdict(model, text, at, country="IN") for at in (18, 22)] == ["untimely", "timely"]
