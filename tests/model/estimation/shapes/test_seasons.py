"""What is a season, and what only looks like one."""

from datetime import date

import numpy as np
import pytest

from support.counting import tally_of
from support.seasons import (
    DECEMBER,
    EARLY_JULY,
    JANUARY,
    JULY,
    MARCH,
    MID_NOVEMBER,
    between,
    days,
    region,
    repeated,
    seasons_of,
    stream,
    wave,
)
from support.weeks import model_of

FIREWORKS = between("07-01", "07-07")
MARCHES = [day for day in days() if day.month == 3]
SPANS = {
    "five months": days("2022-03-01", "2022-07-31"),
    "one year": days("2022-01-01", "2022-12-31"),
    "a year from June": days("2021-06-10", "2022-06-09"),
    "eighteen months": days("2021-07-01", "2022-12-31"),
    "two years": days("2021-01-01", "2022-12-31"),
    "three years": days(),
}


def steady(day):
    return 0.05


def names(count):
    letters = "bcdfghjklm"
    return [f"zq{''.join(letters[int(digit)] for digit in f'{n:03}')}o" for n in range(count)]


@pytest.mark.parametrize("span", ["two years", "three years"])
@pytest.mark.parametrize("authors", [0, 12, 200])
def test_a_yearly_pattern_is_found(span, authors):
    words = {"fireworks": FIREWORKS, "sunscreen": wave(7), "tinsel": between("12-15", "01-05")}
    curve = seasons_of(stream(words, during=SPANS[span], authors=authors))
    assert curve("fireworks").argmax() == EARLY_JULY
    assert curve("fireworks")[EARLY_JULY] > 2
    assert curve("sunscreen")[JULY] > 0.4
    assert curve("sunscreen")[JANUARY] < -1
    assert curve("tinsel")[DECEMBER] > 1.5
    assert curve("tinsel")[JULY] < -1.2


def test_a_one_year_spike_is_smoothed_and_a_yearly_holiday_stays():
    words = {
        "james bond": between("2022-11-08", "2022-11-21", 0.9, 0.02),
        "star trek": between("2021-06-01", "2021-06-30", 0.9, 0.02),
        "fireworks": FIREWORKS,
    }
    curve = seasons_of(stream(words))
    assert not curve("james bond").any()
    assert not curve("star trek").any()
    assert curve("fireworks")[EARLY_JULY] > 2


@pytest.mark.parametrize("span", ["two years", "three years"])
def test_a_holiday_survives_a_larger_spike_of_its_word(span):
    spike = between("2022-11-08", "2022-11-28", 1, 0)
    words = {"fireworks": lambda day: FIREWORKS(day) / 3 + spike(day)}
    curve = seasons_of(stream(words, during=SPANS[span], per_day=20))("fireworks")
    assert curve[EARLY_JULY] > 2
    assert curve[MID_NOVEMBER] < 0.3


def test_a_growing_word_keeps_its_true_season():
    words = {"sunscreen": lambda day: wave(7)(day) * 2 ** ((day - date(2022, 7, 1)).days / 365)}
    curve = seasons_of(stream(words))("sunscreen")
    assert 22 <= curve.argmax() <= 29
    assert curve[JANUARY] < -1


def test_a_holiday_may_move_from_year_to_year():
    easters = [date(2021, 4, 4), date(2022, 4, 17), date(2023, 4, 9)]
    words = {"bunny": lambda day: 0.4 if min(abs(day - e).days for e in easters) < 4 else 0.002}
    assert seasons_of(stream(words))("bunny")[12:15].min() > 1.5


def test_a_months_long_last_week_is_no_peak():
    curve = seasons_of(stream({"sunscreen": wave(7, 0.3)}, per_day=20))("sunscreen")
    assert abs(curve[27] - (curve[26] + curve[28]) / 2) < 0.1


@pytest.mark.parametrize("span", SPANS)
def test_histories_are_hardly_ever_seasons(span):
    during = SPANS[span]

    def age(day):
        return (day - during[0]).days / len(during)

    histories = {"flat": steady}
    for rate in (1, 2, 4, 8):
        histories[f"growing {rate}"] = lambda day, r=rate: 0.5 * np.exp(r * (age(day) - 1))
        histories[f"fading {rate}"] = lambda day, r=rate: 0.5 * np.exp(-r * age(day))
        histories[f"power {rate}"] = lambda day, r=rate: 0.5 * age(day) ** r
    for at in np.arange(0.05, 1, 0.1):
        histories[f"new {at}"] = lambda day, at=at: 0.2 * (age(day) > at)
        histories[f"dead {at}"] = lambda day, at=at: 0.2 * (age(day) < at)
        histories[f"step {at}"] = lambda day, at=at: 0.05 + 0.2 * (age(day) > at)
        for width in (0.01, 0.05, 0.15):
            for floor in (0, 0.02):
                histories[f"burst {at} {width} {floor}"] = lambda day, at=at, w=width, f=floor: (
                    f + 0.5 * (abs(age(day) - at) < w)
                )
    words = dict(zip(names(len(histories)), histories, strict=True))
    curve = seasons_of(stream({w: histories[h] for w, h in words.items()}, during=during))
    mistaken = [history for word, history in words.items() if curve(word).any()]
    assert len(mistaken) <= 0.03 * len(words)


@pytest.mark.parametrize("authors", [0, 200])
def test_at_most_one_in_a_hundred_patternless_words_is_seasonal(authors):
    random = np.random.default_rng(1)
    shouts = stream({}, per_day=lambda day: 5 + 15 * (day.month in (6, 7, 12)), authors=authors)
    for name, mentions in zip(names(1000), np.geomspace(20, 2000, 1000).astype(int), strict=True):
        for index in random.choice(len(shouts), mentions, replace=False):
            shouts[index]["text"] += f". {name}"
    curve = seasons_of(shouts)
    assert sum(curve(name).any() for name in names(1000)) <= 10


def test_a_changing_mix_of_regions_is_no_season():
    resort = stream(
        {"chips": lambda day: 0.4},
        {"country": "GB"},
        per_day=lambda day: 30 if day.month in (7, 8) else 1,
    )
    curve = seasons_of(resort + stream({"chips": lambda day: 0.01}, {"country": "US"}))
    assert not any(curve("chips", country=country).any() for country in (None, "GB", "US"))


@pytest.mark.parametrize("bot", [{"user_id": "bot"}, {}])
@pytest.mark.parametrize("per_day", [1, 100])
def test_one_author_or_repeated_text_gives_no_season(bot, per_day):
    words = {"widget": steady, "fireworks": FIREWORKS, "bystander": steady}
    shouts = stream(words, authors=200 if bot else 0)
    curve = seasons_of(shouts + repeated("widget. fireworks", MARCHES, per_day, **bot))
    assert not curve("widget").any()
    assert not curve("bystander").any()
    assert curve("fireworks")[EARLY_JULY] > 2
    assert curve("fireworks")[MARCH] < 0.3


def test_a_word_of_one_author_has_no_season():
    assert not seasons_of(stream({}) + repeated("gizmo", MARCHES, 5, user_id="bot"))("gizmo").any()


def test_stray_dates_do_no_harm():
    strays = [
        shout for year in range(1990, 2099) for shout in repeated("hi", [date(year, 5, 5)], 1)
    ]
    assert seasons_of(stream({"fireworks": FIREWORKS}) + strays)("fireworks").argmax() == EARLY_JULY


def test_shouts_overrule_a_listed_season_only_if_they_contradict_it():
    words = {"eggnog": between("07-01", "07-31", 0.3), "gingerbread": wave(12, 0.1, 0.5)}
    model = model_of(tally_of(stream(words, {"country": "US"})))
    eggnog, gingerbread = (model.describe(w, region=region("US")).seasonality for w in words)
    assert eggnog[JULY] > 1 > -1 > eggnog[DECEMBER]
    assert gingerbread[DECEMBER] > 0.3 > -0.3 > gingerbread[JULY]
