"""What the shipped lexicons say of tips, with no shouts."""

import subprocess
import sys
from datetime import datetime

import pytest

from timely_tips.model.clock.place import place_of
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.venue_kinds import venue_kind
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.tokens import tokenise
from timely_tips.model.verdicts import VERDICTS

MODEL = Model.of_priors(EstimationSettings())
WEDNESDAY = "2026-03-04T"


def judge(text, at, lang="en", country=None, category=None, lat=None, lon=None, model=MODEL):
    languages = [language_code(lang)]
    terms = model.matcher.match(tokenise([text], languages), languages, [text])
    region = place_of(country, None, lat, lon)[0]
    visit = Visit(datetime.fromisoformat(at), "T" in at, region, lat, lon, venue_kind(category))
    return model.judge_tips(terms, visit, Profile())


def verdict(text, time, *args, **venue):
    at = time if "T" in time else WEDNESDAY + time
    return VERDICTS[judge(text, at, *args, **venue).verdicts[0]]


def seasonality(text, day, *args, **venue):
    return judge(text, day, *args, **venue).seasonality[0]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ru", "Отличные завтраки"),
        ("ru", "Пришёл за круассаном"),
        ("uk", "Смачні сніданки"),
        ("pl", "Najlepsze na śniadaniach"),
        ("cs", "Byli jsme na snídani"),
        ("tr", "Kahvaltısı harika"),
        ("ko", "조식이 맛있어요"),
        ("ar", "وللفطور ممتاز"),
        ("de", "Tolle Frühstücksplatten"),
        ("nl", "Goede ontbijtplankjes"),
        ("sv", "Bästa hotellfrukosten"),
        ("es", "Buenos desayunos"),
        ("id", "Sarapannya enak"),
        ("el", "Ωραία πρωινά"),
        ("ja", "ここの朝ごはんは最高"),
        ("zh", "来这里吃早餐"),
        ("th", "อาหารเช้าอร่อยมาก"),
        ("ja", "エッグベネディクトが絶品"),
        ("ru", "Хорошие pancakes"),
    ],
)
def test_an_inflected_or_borrowed_word_has_its_prior(lang, text):
    assert verdict(text, "08:30", lang) == "timely"
    assert verdict(text, "20:30", lang) == "untimely"


@pytest.mark.parametrize(
    ("lang", "text"), [("it", "Vieni con me"), ("es", "El pasto"), ("de", "Guter Preis")]
)
def test_a_word_that_only_looks_like_a_form_has_none(lang, text):
    assert not len(judge(text, WEDNESDAY + "08:30", lang).terms.positions)


def test_two_forms_of_a_word_count_once():
    once, twice = (
        judge(text, WEDNESDAY + "08:30", "ru") for text in ("завтрак", "завтрак, завтраки")
    )
    assert once.timeliness == twice.timeliness > 0


def test_meals_follow_the_country():
    assert verdict("La cena", "19:30", "es", "ES") != "untimely"
    assert verdict("Great dinner", "22:30", "en", "ES") == "timely"
    assert verdict("Great dinner", "22:30", "en", "SE") != "timely"
    assert [verdict("Great lunch", "16:30", "en", each) for each in ("ES", "SE")] == [
        "timely",
        "untimely",
    ]


def test_in_the_dead_of_night_only_a_time_word_is_timely():
    assert verdict("Great pub, good beer", "00:30") == "timely"
    assert verdict("Great pub, good beer", "03:30") == "neutral"
    assert verdict("Great pub, good beer", "2026-03-07T03:30") == "timely"
    assert verdict("Good for late night", "03:30") == "timely"


def test_the_weekend_follows_the_country():
    friday, sunday = "2026-03-06T08:30", "2026-03-08T08:30"
    for country, working, off in (("EG", sunday, friday), ("GB", friday, sunday)):
        at_work, at_rest = (judge("commute", at, "en", country) for at in (working, off))
        assert at_work.timeliness > at_rest.timeliness


def test_a_food_word_with_another_sense_says_nothing_where_no_food_is_served():
    wing = "The east wing is spectacular"
    assert verdict(wing, "09:30", category="Art Museum") == "neutral"
    assert verdict(wing, "09:30", category="Sports Bar") == verdict(wing, "09:30") == "untimely"
    assert verdict("Try the café's pancakes", "09:30", category="Art Museum") == "timely"


@pytest.mark.parametrize(
    ("lang", "name", "plain"),
    [
        ("en", "See Lunch atop a Skyscraper", "See it at lunch"),
        ("en", "Pancake Ridge is two miles in", "Pancakes are two miles in"),
        ("es", "Busca El Almuerzo de Velázquez", "Ven al almuerzo"),
    ],
)
def test_a_name_is_no_dish_and_no_time(lang, name, plain):
    assert verdict(name, "01:30", lang, category="Park") == "neutral"
    assert verdict(plain, "01:30", lang, category="Park") == "untimely"


def test_capitals_do_not_hide_a_dish_at_a_restaurant_or_in_german():
    assert verdict("Get the Pancakes", "08:30", category="Diner") == "timely"
    assert verdict("Gutes Frühstück hier", "08:30", "de", category="Hotel") == "timely"


def test_a_users_dish_counts_at_any_venue():
    menus = (MenuEntry.parse({"dish": "duck", "meal": "breakfast"}),)
    model = Model.of_priors(EstimationSettings(menus=menus))
    assert verdict("Get the duck", "08:30", category="Zoo", model=model) == "timely"


def test_a_time_word_beats_a_dish():
    assert verdict("Il cornetto", "19:30", "it") == "untimely"
    assert verdict("Cornetto e cappuccino la sera", "19:30", "it") == "timely"
    assert verdict("Pizza la sera", "12:30", "it") == "untimely"


def test_what_is_in_season_at_a_park_is_seen_by_day():
    tip = "Come for the camellias"
    assert verdict(tip, "12:30", category="Park") == "timely"
    assert verdict(tip, "23:30", category="Park") == "untimely"


@pytest.mark.parametrize(
    ("place", "day", "timely", "untimely"),
    [
        ({"lat": 59.9, "lon": 10.7}, "2026-06-21", "22:30", "15:30"),
        ({"lat": 59.9, "lon": 10.7}, "2026-12-21", "15:30", "22:30"),
        ({"country": "NZ"}, "2026-06-21", "17:10", "21:10"),
        ({"country": "NZ"}, "2026-12-21", "21:10", "16:10"),
    ],
)
def test_sunset_follows_the_place_and_the_date(place, day, timely, untimely):
    for time, expected in ((timely, "timely"), (untimely, "untimely")):
        assert verdict("Best sunset", f"{day}T{time}", category="Beach", **place) == expected


@pytest.mark.parametrize(
    ("text", "lang", "country", "inside", "outside"),
    [
        ("easter eggs", "en", "GB", "2027-03-25", "2025-03-10"),
        ("iftar", "tr", "TR", "2026-03-01", "2022-03-01"),
        ("carnaval", "pt", "BR", "2025-03-03", "2027-03-03"),
        ("春节", "zh", "CN", "2026-02-20", "2028-02-20"),
        ("diwali", "en", "IN", "2026-11-08", "2025-11-08"),
        ("thanksgiving", "en", "US", "2026-11-26", "2026-10-12"),
        ("thanksgiving", "en", "CA", "2026-10-12", "2026-11-26"),
        ("fireworks", "en", "GB", "2026-11-05", "2026-07-04"),
    ],
)
def test_a_holiday_falls_on_its_true_date(text, lang, country, inside, outside):
    assert seasonality(text, inside, lang, country) > 1
    assert seasonality(text, outside, lang, country) < -1


def test_a_holiday_is_not_lent_to_another_country():
    assert seasonality("thanksgiving", "2026-11-26", country="DE") == 0
    germany = place_of("DE", None, None, None)[0]
    assert MODEL.describe("thanksgiving", region=germany).no_pattern == "not_in_this_place"


def test_weather_follows_the_hemisphere_and_leaves_the_tropics_alone():
    in_july = [
        seasonality("mulled wine", "2026-07-15", country=each) for each in ("AU", "SG", "GB")
    ]
    assert in_july[0] > in_july[1] == 0 > in_july[2]


def test_only_what_a_tip_needs_is_loaded():
    program = """
import sys
from timely_tips import Scorer
from timely_tips.model.estimation.priors.groups import shipped_listings
Scorer().score([{"text": "Eggnog pancakes", "lang": "en"}], at="2026-03-04T08:30")
print(shipped_listings.cache_info().currsize, "holidays" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["1", "False"]


def test_a_vague_word_tells_the_hour_only_at_its_venues():
    assert verdict("Lots of powder", "09:30", category="ski resort") == "timely"
    assert verdict("Lots of powder", "23:30", category="ski resort") == "untimely"
    assert verdict("Lots of powder", "23:30", category="bakery") == "neutral"


def test_a_phrase_for_other_venues_hides_no_word_inside_it():
    texts = ("every night", "night")
    at_a_bar = [judge(text, WEDNESDAY + "09:30", category="bar") for text in texts]
    assert at_a_bar[0].timeliness[0] == at_a_bar[1].timeliness[0] < 0


def test_illuminations_end_before_the_stars_do():
    times = ("12:30", "20:30", "02:30")
    shows = [verdict("A fine light show", time, category="park") for time in times]
    assert shows == ["untimely", "timely", "untimely"]
    assert verdict("Good for stargazing", "02:30", category="park") == "timely"
