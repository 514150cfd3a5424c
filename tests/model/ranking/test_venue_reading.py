"""What is kept of a venue as models come that may find other terms in it."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from support.scoring import NOW, request_of
from support.weeks import daily, learned, shouts
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.lookup.matching import Matcher
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import phrase_ids
from timely_tips.streams.messages.answering import Answerer

STEAK, CONGEE, OTHER = "Get the zorp steak", "Try the ribeye congee", "Lovely garden seats"
TIPS = [{"text": text, "lang": "en"} for text in (STEAK, CONGEE, OTHER)]


@cache
def taught():
    texts = ("zorp steak, {}", "ribeye congee, {}")
    return learned(*(shouts(text, 600, daily(19, 20, 21)) for text in texts))


def knowing(*compounds):
    """The same model, as a delta leaves it that changes only its compounds."""
    ids = np.sort(phrase_ids(compounds, [ENGLISH] * len(compounds)))
    return ModelVersion(replace(taught(), matcher=taught().matcher.with_compounds(ids)))


@pytest.mark.parametrize("explain", [False, True])
def test_a_compound_that_comes_or_goes_changes_the_reply_at_once(explain):
    versions = [knowing(), knowing("zorp steak"), knowing("zorp steak", "ribeye congee")]
    request = request_of(TIPS, explain=explain)
    fresh = [Answerer(ScoringSettings()).answer(request, each, NOW).reply for each in versions]
    assert len(set(fresh)) == len(versions)
    warm = Answerer(ScoringSettings())
    for order in permutations(range(len(versions))):
        for at in order:
            assert warm.answer(request, versions[at], NOW).reply == fresh[at]


@pytest.fixture
def matched(monkeypatch):
    """The texts in which terms are looked for."""
    seen, match = [], Matcher.match

    def watched(self, tokens, languages, texts=()):
        seen.extend(texts)
        return match(self, tokens, languages, texts)

    monkeypatch.setattr(Matcher, "match", watched)
    return seen


def test_only_the_tips_that_hold_a_changed_compound_are_matched_again(matched):
    warm = Answerer(ScoringSettings())
    for other in ("blick soup", "plim pie", "ribeye congee"):
        assert warm.answer(request_of(TIPS), knowing("zorp steak", other), NOW).error is None
    assert matched == [STEAK, CONGEE, OTHER, CONGEE]


def test_a_snapshot_has_only_the_tips_matched_again_whose_words_have_learned_forms(matched):
    russian = ModelVersion(learned(shouts("глокая, {}", 600, daily(19, 20), lang="ru"), lang="ru"))
    request = request_of([TIPS[2], {"text": "глокую", "lang": "ru"}])
    warm = Answerer(ScoringSettings())
    before, after = (warm.answer(request, each, NOW) for each in (knowing(), russian))
    assert matched == [OTHER, "глокую", "глокую"]
    assert after == Answerer(ScoringSettings()).answer(request, russian, NOW) != before


def test_another_menu_has_every_tip_matched_again(matched):
    warm, empty = Answerer(ScoringSettings()), LearnedModel.empty()
    for priors in (Priors(), Priors()):
        version = ModelVersion(Model(priors, empty, Matcher(priors, empty)))
        assert warm.answer(request_of(TIPS), version, NOW).error is None
    assert matched == [STEAK, CONGEE, OTHER] * 2
