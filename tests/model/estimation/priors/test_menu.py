"""Verdicts from the menus alone."""

import pytest

from support.weeks import judged, priors_only, verdict
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.verdicts import VERDICTS


@pytest.mark.parametrize(
    ("text", "lang", "timely", "untimely"),
    [
        ("Get the pancakes", "en", [7, 8, 9, 10], [18, 20, 23, 2]),
        ("great lunch spot", "en", [12, 13, 14], [7, 18, 21, 1]),
        ("The ribeye is huge", "en", [18, 19, 20, 21], [6, 8, 10]),
        ("Strong cocktails and a DJ", "en", [22, 23, 0, 2], [7, 9, 12]),
        ("Save room for dessert", "en", [20, 21], [7, 9]),
        ("pancakes", "und", [8], [20]),
        ("El mejor desayuno", "es", [8], [20]),
        ("ランチがおすすめ", "ja", [12], [20]),
    ],
)
def test_verdicts_through_the_day(text, lang, timely, untimely):
    assert {verdict(priors_only(), text, hour, lang) for hour in timely} == {"timely"}
    assert {verdict(priors_only(), text, hour, lang) for hour in untimely} == {"untimely"}


@pytest.mark.parametrize(
    "text", ["Try it, the best place with great service and good food", "Cash only", "!!!", ""]
)
def test_a_tip_about_nothing_timely_is_neutral_all_week(text):
    verdicts = {VERDICTS[judged(priors_only(), text, hour)[0].verdicts[0]] for hour in range(168)}
    assert verdicts == {"neutral"}


def test_thresholds_move_smoothly():
    thresholds = [Profile().thresholds(hour) for hour in (*range(168), 0)]
    for side in zip(*thresholds, strict=True):
        assert max(abs(side[hour + 1] - side[hour]) for hour in range(168)) < 0.3


def test_a_repeated_term_is_scored_once():
    once, often = (judged(priors_only(), text, 8)[0] for text in ("bagel", "Bagels! bagel, bagel"))
    assert once.timeliness == often.timeliness > 0


def test_without_an_hour_only_seasons_are_judged():
    judgement = judged(priors_only(), "eggnog pancakes", None, week=26)[0]
    assert (judgement.timeliness[0], judgement.verdicts[0]) == (0, 0)
    assert judgement.out_of_season[0]


def test_eggnog_is_in_season_in_december():
    seasonality = priors_only().describe("eggnog").seasonality
    assert seasonality[46] > 1 > -1 > seasonality[26]


def test_a_users_menu_adds_and_replaces_entries():
    rows = [
        {"dish": "Our very own Zorp Melt, large", "meals": "Late night"},
        {"dish": "pancakes", "dinner": 3, "breakfast": "0"},
        {"dish": "blick", "lang": "de", "dates": "10-01..10-31"},
    ]
    model = Model.of_priors(EstimationSettings(menus=tuple(map(MenuEntry.parse, rows))))
    assert verdict(model, "their own zorp melts", 1) == verdict(model, "pancakes", 19) == "timely"
    assert verdict(model, "pancakes", 8) == "untimely"
    assert judged(model, "blick", 0, "de", week=37)[0].seasonality[0] > 1


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"meals": "lunch"}, "no phrase"),
        ({"dish": "the zorp", "meals": "lunch"}, "not a phrase"),
        ({"dish": "zorp", "meals": "elevenses"}, "'elevenses' is not one of"),
        ({"dish": "zorp", "lunch": "7"}, "from 0 to 3"),
        ({"dish": "zorp", "lunch": "3", "lang": "klingon"}, "language code"),
        ({"dish": "zorp"}, "no meals"),
    ],
)
def test_a_bad_menu_row_names_its_fault(row, complaint):
    with pytest.raises(InvalidInputError, match=complaint):
        MenuEntry.parse(row)
