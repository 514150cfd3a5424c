"""A venue's scores are kept through the deltas that leave its terms alone, and through no other."""

from functools import cache

import numpy as np
import pytest

from support.counting import tally_of
from support.scoring import DINNER, NOW, request_of
from support.weeks import background, daily, shouts
from timely_tips.model.counting.counts import Changes, CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.published.curves import CurveRows, LearnedCurves
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup import revisions
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.revisions import Revisions
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answerer

MORNING, EVENING = daily(7, 8, 9), daily(19, 20, 21)
ZORP = request_of([{"text": "Get the zorp", "lang": "en"}], at=DINNER)


def models(first, *batches, lang="en"):
    """A snapshot, and the model after a delta for each batch."""
    tally, estimator = background(lang) + tally_of(first), Estimator(EstimationSettings())
    found = [Model.from_snapshot(estimator.snapshot(CountsInMemory(tally)))]
    for batch in map(tally_of, batches):
        tally += batch
        delta = estimator.delta(CountsInMemory(tally), Changes([batch], np.empty(0, np.int64)))
        found.append(found[-1].with_delta(delta))
    return found


@cache
def zorp_then_blick_then_zorp():
    later = shouts("blick", 300, MORNING), shouts("zorp", 900, MORNING)
    return models(shouts("zorp", 300, EVENING), *later)


def replies(request, models):
    """Each model's reply, which is the same from a scorer that has served all of them."""
    warm, versions = Answerer(ScoringSettings()), list(map(ModelVersion, models))
    fresh = [Answerer(ScoringSettings()).answer(request, each, NOW).reply for each in versions]
    assert [warm.answer(request, each, NOW).reply for each in versions * 2] == fresh * 2
    return fresh


def test_a_delta_that_changes_a_term_changes_the_reply_at_once():
    first, second, third = replies(ZORP, zorp_then_blick_then_zorp())
    assert first == second != third


def test_a_delta_of_other_phrases_has_nothing_weighed_again(monkeypatch):
    judges, judge_tips = [], Model.judge_tips

    def watched(model, *arguments):
        judges.append(model)
        return judge_tips(model, *arguments)

    monkeypatch.setattr(Model, "judge_tips", watched)
    answerer, (first, second, third) = Answerer(ScoringSettings()), zorp_then_blick_then_zorp()
    for model in (first, second, third):
        assert answerer.answer(ZORP, ModelVersion(model), NOW).error is None
    assert judges == [first, third]


@pytest.mark.parametrize("first", [[], shouts("blick", 300, MORNING)], ids=["no curves", "some"])
def test_a_first_curve_counts_even_under_the_unknown_language(first):
    later = shouts("{}", 8000, lang="und") + shouts("zorp", 600, EVENING, lang="und")
    unknown = shouts("{}", 8000, lang="und", years=(2023,))
    before, after = replies(ZORP, models(first + unknown, later))
    assert before != after


def test_a_form_stops_borrowing_once_it_has_enough_mentions_of_its_own():
    common = shouts("завтрак", 600, EVENING, lang="ru")
    first = common + shouts("завтраки", 49, MORNING, lang="ru")
    request = request_of([{"text": "завтраки", "lang": "ru"}], at=DINNER)
    before, after = models(first, shouts("завтраки", 1, MORNING, lang="ru"), lang="ru")
    assert after.revisions is before.revisions  # one more mention has no curve estimated again
    assert len(set(replies(request, [before, after]))) == 2


def test_another_say_for_unheard_terms_may_change_any_phrase():
    rows, none = CurveRows.joined([], 168), np.empty(0, np.int64)
    curves = LearnedCurves(rows, np.zeros(256))
    assert curves.updated(none, rows, np.zeros(256)).changed.tolist() == []
    assert curves.updated(none, rows, np.full(256, 0.5)).changed is None


def test_two_deltas_to_one_model_are_told_apart():
    tea, first = np.array([1 << 40]), Revisions.first()
    assert first.changing(tea).latest(tea) is not first.changing(tea).latest(tea)


def test_too_many_changes_to_remember_count_as_a_change_of_everything(monkeypatch):
    monkeypatch.setattr(revisions, "_MOST_CHANGES", 2)
    tea, others, first = np.array([1 << 40]), np.array([2, 3]) << 40, Revisions.first()
    assert first.changing(others).latest(tea) is first.latest(tea)
    assert first.changing(others).changing(others).latest(tea) is not first.latest(tea)
