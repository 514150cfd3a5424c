"""How priors and what shouts taught come together."""

from datetime import datetime
from functools import cache

import numpy as np
import pytest

from support.weeks import daily, learned, priors_only, shouts
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.venue_kinds import VenueKind
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import NO_PHRASE
from timely_tips.model.text.tokens import tokenise

EVENING, MORNING = Visit(datetime(2026, 3, 4, 20, 30)), Visit(datetime(2026, 3, 4, 8, 30))
TIPS = ["Get the pancakes", "", "The zorp steak, ribeye congee and congee", "Nice zorp", "Eggnog"]


@cache
def taught():
    evenings = daily(19, 20, 21)
    return learned(
        *(
            shouts(f"{text}, {{}}", 600, evenings)
            for text in ("pancakes", "zorp steak", "ribeye congee")
        )
    )


def judge(model, texts, visit, lang="en"):
    languages = [language_code(lang)] * len(texts)
    terms = model.matcher.match(tokenise(texts, languages), languages)
    return terms, model.judge_tips(terms, visit, Profile())


@pytest.mark.parametrize("visit", [MORNING, EVENING])
def test_menu_only_is_the_model_before_any_shout(visit):
    terms, ignoring = judge(taught(), TIPS, visit._replace(menu_only=True))
    _, before = judge(priors_only(), TIPS, visit)
    assert NO_PHRASE in terms.ids  # a learned compound holds two listed phrases
    assert ignoring.timeliness == pytest.approx(before.timeliness)
    assert ignoring.seasonality == pytest.approx(before.seasonality)
    assert judge(taught(), TIPS, visit)[1].timeliness[0] * before.timeliness[0] < 0


@pytest.mark.parametrize("visit", [MORNING, EVENING, EVENING._replace(hour_known=False)])
def test_terms_add_up_to_their_tips(visit):
    terms, judgement = judge(taught(), TIPS, visit)
    shown = judgement.terms
    tips = terms.bounds.searchsorted(shown.positions, "right") - 1
    assert NO_PHRASE not in terms.ids[shown.positions]
    assert np.bincount(tips, shown.timeliness, len(TIPS)) == pytest.approx(judgement.timeliness)
    assert np.bincount(tips, shown.seasonality, len(TIPS)) == pytest.approx(judgement.seasonality)


def test_shouts_about_a_food_say_nothing_of_its_other_sense():
    model = learned(shouts("wings, {}", 600, daily(19, 20, 21)))
    at_a_bar, at_a_museum = (
        judge(model, ["The east wing"], MORNING._replace(kind=kind))[1].timeliness[0]
        for kind in (VenueKind.BAR, VenueKind.MUSEUM)
    )
    assert at_a_bar < at_a_museum == 0


def test_a_rare_form_takes_what_shouts_taught_of_a_common_one():
    model = learned(
        shouts("глокая, {}", 600, daily(19, 20, 21), lang="ru"),
        shouts("завтрак, {}", 600, daily(19, 20, 21), lang="ru"),
        shouts("завтраки, {}", 600, daily(7, 8, 9), lang="ru"),
        lang="ru",
    )
    _, judgement = judge(model, ["глокую", "завтраком", "завтраки"], EVENING, "ru")
    assert np.sign(judgement.timeliness).tolist() == [1, 1, -1]
    assert model.describe("глокую", language_code("ru")).form_of == ["глокая"]


def test_a_description_says_why_there_is_no_pattern():
    model = learned(shouts("blick, {}", 20), shouts("plim, {}", 400))
    reasons = [model.describe(text).no_pattern for text in ("zorp", "blick", "plim", "pancakes")]
    assert reasons == ["unknown", "too_few_shouts", "evenly_used", ""]
