"""What is kept of a venue as deltas change the compounds that shouts have taught."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from support.scoring import NOW, request_of
from support.weeks import daily, learned, shouts
from timely_tips.model.lookup.matching import Matcher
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


def test_only_the_tips_that_hold_a_changed_compound_are_matched_again(monkeypatch):
    warm, matched, match = Answerer(ScoringSettings()), [], Matcher.match
    warm.answer(request_of(TIPS), knowing("zorp steak"), NOW)

    def watched(self, tokens, languages, texts=()):
        matched.extend(texts)
        return match(self, tokens, languages, texts)

    monkeypatch.setattr(Matcher, "match", watched)
    for compounds in (("zorp steak", "blick soup"), ("zorp steak", "ribeye congee")):
        assert warm.answer(request_of(TIPS), knowing(*compounds), NOW).error is None
    assert matched == [CONGEE]
