"""The poster's examples about the hours of the week, on planted shouts, with both estimators."""

import numpy as np
import pytest

from support.counting import tally_of
from support.weeks import FRIDAY, background, daily, judged, learned, shouts, verdict
from timely_tips.model.counting.counts import CountsInMemory, Mentioned
from timely_tips.model.estimation.dirichlet import fit_dirichlet
from timely_tips.model.estimation.poster import PosterMethod
from timely_tips.model.estimation.shapes.cells import by_bucket
from timely_tips.model.estimation.shapes.cycles import hours_of_week
from timely_tips.model.lookup.listings import bhattacharyya
from timely_tips.model.text.language_codes import ENGLISH, language_code

both = pytest.mark.parametrize("estimator", ["default", "poster"])
LUNCH, DINNER, NIGHT = daily(11, 12, 12, 13), daily(18, 19, 20), daily(23, 0, 1, 2)


@both
def test_the_sandwiches_of_table_1_are_nearest_to_lunch(estimator):
    dishes = ["salad sandwich", "turkey sandwich", "cuban sandwich", "panini"]
    model = learned(
        *(shouts(f"{{}}, {text}", 400, LUNCH) for text in ["lunch", *dishes]),
        shouts("steak, {}", 400, DINNER),
        shouts("pancakes, {}", 400, daily(7, 8, 9)),
        estimator=estimator,
    )
    similarity = {each.phrase: each.score for each in model.similar("lunch", limit=1000)}
    assert set(dishes) <= set(list(similarity)[:8])
    assert min(similarity[dish] for dish in dishes) > 0.9
    assert max(similarity["steak"], similarity["pancakes"]) < 0.6
    assert "lunch" not in similarity


@both
def test_thai_has_its_own_table_1(estimator):
    model = learned(
        shouts("ข้าวเที่ยง {}", 400, LUNCH, lang="th"),
        shouts("ก๋วยเตี๋ยว {}", 400, LUNCH, lang="th"),
        shouts("เบียร์ {}", 400, NIGHT, lang="th"),
        lang="th",
        estimator=estimator,
    )
    nearest = model.similar("ข้าวเที่ยง", language_code("th"), limit=3)
    assert "ก๋วยเตี๋ยว" in [each.phrase for each in nearest]


@both
def test_the_veselka_tip_is_timely_on_sunday_night(estimator):
    model = learned(
        *(shouts(f"{text}, {{}}", 400, NIGHT) for text in ("24/7", "turn up", "night out")),
        shouts("pierogi, {}", 400, LUNCH + DINNER),
        estimator=estimator,
    )
    tip = "They're open 24/7 - turn up after your night out and partake of the pierogis"
    judgement, terms = judged(model, tip, 0)
    assert min(terms["24/7"], terms["turn up"], terms["night out"]) > 0 > terms["pierogis"]
    assert judgement.timeliness[0] == pytest.approx(sum(terms.values()))
    assert verdict(model, tip, 0) == "timely"


@both
@pytest.mark.parametrize(("first", "food"), [("breakfast", "burrito"), ("zorp", "blick")])
def test_a_burrito_is_only_the_other_burritos(estimator, first, food):
    model = learned(
        shouts(f"{first} {food}, {{}}", 900, daily(7, 8, 9)),
        shouts(f"{food}, {{}}", 600, LUNCH + DINNER),
        estimator=estimator,
    )
    compound, word = model.describe(f"{first} {food}"), model.describe(food)
    assert compound.timeliness[FRIDAY + 8] > 1 > -0.5 > word.timeliness[FRIDAY + 8]
    assert word.timeliness[FRIDAY + 12] > 0.5 > -0.5 > compound.timeliness[FRIDAY + 12]
    assert (word.mentions, sum(word.by_hour), compound.mentions) == (1500, 1500, 900)
    assert list(judged(model, f"Get the {first} {food}", 8)[1]) == [f"{first} {food}"]


@both
def test_a_food_with_few_shouts_takes_its_meal(estimator):
    model = learned(shouts("omelette, {}", 6, DINNER), estimator=estimator)
    assert (verdict(model, "omelette", 8), verdict(model, "omelette", 19)) == ("timely", "untimely")
    assert model.describe("omelette").source == "menu"


def test_the_poster_estimator_is_the_published_formula():
    planted = shouts("zorp", 300, LUNCH)
    tally = background() + tally_of(planted)
    words = Mentioned.of(tally.span(1, len(tally)))
    alpha = PosterMethod(CountsInMemory(tally), ENGLISH, words).hour_alpha
    everyone = by_bucket(tally.span(0, 1), hours_of_week())[0]
    zorp = learned(planted, estimator="poster").describe("zorp")
    expected = np.log((zorp.by_hour + alpha) / (300 + alpha.sum())) - np.log(
        (everyone + alpha) / (everyone.sum() + alpha.sum())
    )
    assert zorp.timeliness == pytest.approx(expected, abs=0.03)


def test_the_coefficient_runs_from_disjoint_to_equal():
    others = np.array([[2.0, 2, 0, 0], [0, 0, 1, 3], [5, 0, 5, 0]])
    assert bhattacharyya(others, np.array([1.0, 1, 0, 0])) == pytest.approx([1, 0, 0.5])


@pytest.mark.parametrize("strength", [0.5, 20, 300])
def test_the_dirichlet_fit_recovers_alpha(strength):
    rng = np.random.default_rng(0)
    alpha = strength * np.array([0.4, 0.3, 0.2, 0.1])
    counts = np.array([rng.multinomial(400, shares) for shares in rng.dirichlet(alpha, 3000)])
    unused_bucket = np.zeros((3000, 1), np.int64)
    assert fit_dirichlet(np.hstack((counts, unused_bucket))) == pytest.approx(
        [*alpha, 0], rel=0.1, abs=1e-3
    )
