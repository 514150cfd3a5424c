import gzip
import json
import random
import weakref
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.counting import tally_of
from support.data import shared_file
from support.scoring import (
    BREAKFAST,
    DINNER,
    NOW,
    ask,
    by_id,
    kept,
    priors,
    reasons,
    request_of,
    shared_answerer,
)
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answerer

PANCAKES = "Get the blueberry pancakes with maple syrup"
STEAK = "Order the ribeye steak with a glass of red wine"
SEATS = "There are more seats and outlets upstairs"
EGGNOG = "The homemade eggnog is thick and spiced"
SPAM = "Subscribe to my channel and win free money now http://win.example.com"
FRENCH = "Il faut absolument réserver une table près de la fenêtre, la vue est magnifique"
OLD_NEWS = {"text": "Half price lobster special today", "created_at": "2011-08-03"}
ALL_KINDS = [
    *(PANCAKES, STEAK, SEATS, EGGNOG, SPAM, FRENCH, OLD_NEWS, PANCAKES + "!!"),
    *("Breakfast all day!", "Mondays after 4pm any burger $5.99", "Eggnog shakes all year", "!!!"),
    {"text": "Skip the ramen, get the waffles", "likes": 9, "author_id": 7},
]
USER = {"languages": ["en"], "tastes": ["waffles", "ramen"], "dislikes": ["wine"], "friends": [7]}


def test_the_order_follows_the_hour():
    assert kept(ask([STEAK, SEATS, PANCAKES], at=BREAKFAST)) == [PANCAKES, SEATS, STEAK]
    assert kept(ask([STEAK, SEATS, PANCAKES], at=DINNER)) == [STEAK, SEATS, PANCAKES]


def test_every_drop_has_its_reason():
    copy = {"id": "copy", "text": PANCAKES}
    tips = [PANCAKES, STEAK, SEATS, EGGNOG, SPAM, FRENCH, OLD_NEWS, copy, "!!!", ""]
    reply = ask(tips, at="2026-07-09T08:00", user={"languages": ["en-GB"]}, limit=1)
    assert kept(reply) == [PANCAKES]
    assert reasons(reply) == {
        SEATS: "limit",
        STEAK: "untimely",
        EGGNOG: "out_of_season",
        SPAM: "spam",
        FRENCH: "language",
        OLD_NEWS["text"]: "stale",
        "copy": "duplicate",
        "!!!": "low_quality",
        "": "invalid",
    }
    assert by_id(reply)["copy"]["duplicate_of"] == PANCAKES


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [SEATS, STEAK]),
        ({"min_tips": 1}, [SEATS]),
        ({"min_tips": 5, "limit": 1}, [SEATS]),
        ({"limit": 0}, []),
    ],
)
def test_only_tips_dropped_for_time_refill(fields, expected):
    assert kept(ask([STEAK, SPAM, OLD_NEWS, SEATS], **fields)) == expected


def test_a_refilled_tip_stays_below_the_others():
    reply = ask([STEAK, SEATS], user={"tastes": ["steak"]}, weights={"personal": 50}, explain=True)
    assert kept(reply) == [SEATS, STEAK]
    assert by_id(reply)[STEAK]["parts"]["refill"] < 0
    assert [tip.get("kept_despite") for tip in reply["tips"]] == [None, "untimely"]


def test_an_explanation_quotes_what_made_a_tip_stale():
    (stale,) = ask([OLD_NEWS], explain=True)["dropped"]
    assert any(
        "today" in term["phrase"] and term["source"] == "stated" for term in stale["phrases"]
    )


def test_only_a_sure_language_is_dropped():
    tips = [FRENCH, "Best tacos!", {"text": SEATS, "lang": "DE_at"}]
    reply = ask(tips, user={"languages": ["EN"]}, venue={"country": "US"})
    assert {tip for tip, why in reasons(reply).items() if why == "language"} == {FRENCH, SEATS}
    assert [by_id(reply)[tip]["lang"] for tip in (FRENCH, SEATS)] == ["fr", "de"]
    assert "language" not in reasons(ask(tips)).values()
    assert "language" not in reasons(ask(tips, user={"languages": ["de", "fr"]})).values()


def test_statements_overrule_phrases():
    burger, all_day = "Mondays after 4pm any burger $5.99", "Breakfast all day!"
    thursday = ask([burger, all_day], at=DINNER, min_tips=0)
    assert (kept(thursday), reasons(thursday)) == ([all_day], {burger: "untimely"})
    assert by_id(ask([burger], at="2026-04-06T17:00"))[burger]["verdict"] == "timely"
    assert not ask(["Eggnog shakes are sold year-round"], at="2026-07-09", min_tips=0)["dropped"]


def test_personal_signals():
    tips = [
        "The spicy ramen is rich",
        "Skip the ramen",
        "Ramen and gyoza are both fine",
        "Lovely oysters",
        {"text": "By a friend", "author_id": 7},
        {"text": "By a followed author", "author_id": "8"},
    ]
    user = {"tastes": ["Ramen", "ramens", "gyoza", ""], "dislikes": ["oyster"]}
    rated = by_id(ask(tips, user=user | {"friends": ["7"], "following": [7, 8]}))
    ids = [tip if isinstance(tip, str) else tip["text"] for tip in tips]
    assert [rated[tip]["personal"] for tip in ids] == [0.5, 0, 0.75, -0.5, 0.5, 0.3]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ({}, {"likes": 1}),
        ({"likes": 100}, {"likes": 200}),
        ({"created_at": "2012-01-01"}, {"created_at": "2025-01-01T10:00:00Z"}),
    ],
)
def test_likes_and_youth_help(worse, better):
    tips = [{"id": "worse", "text": SEATS, **worse}, {"id": "better", "text": SEATS, **better}]
    assert kept(ask(tips)) == ["better"]


def test_a_request_may_change_the_weights():
    user = {"tastes": ["outlets"]}
    assert kept(ask([PANCAKES, SEATS], user=user, weights={"personal": 0}))[0] == PANCAKES
    assert kept(ask([PANCAKES, SEATS], user=user, weights={"timeliness": 0}))[0] == SEATS


def test_near_duplicates_go_but_a_contradiction_stays():
    tips = ["Get the lemon ricotta waffles", "get the LEMON ricotta waffle here!"]
    assert list(reasons(ask(tips)).values()) == ["duplicate"]
    assert not ask([tips[0], "Don't get the lemon ricotta waffles"])["dropped"]


def test_the_top_tips_cover_different_subjects():
    fillings = str.split("pistachio almond lemon mocha hazelnut mint plain cherry fig orange")
    cannoli = [f"The {filling} cannoli is the one to get" for filling in fillings]
    tips = [*cannoli, "Cash only, so stop at a bank", "Take cash: they refuse cards", SEATS]
    top = kept(ask(tips, at="2026-04-09T15:00", limit=3))
    assert sum("cash" in tip.lower() for tip in top) == 1
    assert SEATS in top
    assert SEATS not in kept(ask(tips, at="2026-04-09T15:00", limit=3, weights={"variety": 0}))


@pytest.mark.parametrize("at", ["2026-04-08T08:30", DINNER, "2026-01-14T14:00", "2026-07-15T14:00"])
def test_cannoli_does_not_fill_a_real_venues_page(at):
    venues = defaultdict(list)
    with gzip.open(shared_file("tips-yelp-boston.jsonl.gz")) as lines:
        for tip in map(json.loads, lines):
            venues[tip["venue_id"]].append(tip)
    texts = {tip["id"]: tip["text"].lower() for tip in max(venues.values(), key=len)}
    top = [texts[tip] for tip in kept(ask(max(venues.values(), key=len), at=at, limit=5))]
    assert sum("cannoli" in text for text in top) <= 3


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    tips=st.lists(st.sampled_from(ALL_KINDS), unique_by=str),
    hours=st.integers(0, 24 * 365),
    limit=st.none() | st.integers(0, 6),
    min_tips=st.integers(0, 6),
)
def test_every_ranking_accounts_for_itself(tips, hours, limit, min_tips):
    at = (datetime(2026, 1, 1) + timedelta(hours=hours)).isoformat()
    fields = {"at": at, "limit": limit, "min_tips": min_tips, "user": USER}
    reply = ask(tips, explain=True, **fields)
    assert len(by_id(reply)) == len(reply["tips"] + reply["dropped"]) == len(tips)
    assert limit is None or len(reply["tips"]) <= limit
    scores = [tip["score"] for tip in reply["tips"]]
    assert scores == sorted(scores, reverse=True)
    assert not any("reason" in tip for tip in reply["tips"])
    for tip in by_id(reply).values():
        assert tip["score"] == pytest.approx(sum(tip["parts"].values()), abs=1e-3)
        for field in ("timeliness", "seasonality"):
            assert tip[field] == pytest.approx(sum(one[field] for one in tip["phrases"]), abs=1e-3)
    assert [tip["score"] for tip in ask(tips[::-1], **fields)["tips"]] == scores


def test_a_thousand_tips_rank_alike_in_any_order():
    rng = random.Random(0)
    words = str.split("soup salad bread patio staff booth mural cider olive tart fig rye corn lamb")
    tips = list({"Try the " + " and ".join(sorted(rng.sample(words, 5))) for _ in range(1000)})
    assert kept(ask(sorted(tips))) == kept(ask(sorted(tips, reverse=True)))


@cache
def snapshot_with_evening_seats():
    shouts = [
        {"text": text, "created_at": f"2026-03-{day:02}T{hour}:00", "lang": "en", "user_id": user}
        for day in range(1, 29)
        for user in range(8)
        for text, hour in (("seats", "20"), ("outlets upstairs", "08"), ("hello there", "14"))
    ]
    return Estimator(EstimationSettings()).snapshot(CountsInMemory(tally_of(shouts)))


def test_no_cache_changes_a_reply_even_across_models():
    learned = ModelVersion(Model.from_snapshot(snapshot_with_evening_seats()))
    warm = Answerer(ScoringSettings())
    replies = set()
    for version in (priors(), learned, priors()):
        for user in (USER, {"languages": ["fr"]}, None, USER):
            request = request_of(ALL_KINDS, user=user, explain=True)
            cold = Answerer(ScoringSettings(cache_megabytes=0)).answer(request, version, NOW)
            assert warm.answer(request, version, NOW) == cold
            replies.add(cold.reply)
    assert len(replies) == 6


@pytest.mark.parametrize(
    "change",
    [
        {"at": "2026-04-09T20:00"},
        {"at": "2026-04-09"},
        {"at": "2026-10-09T08:00"},
        {"at": "2026-04-09T08:00+14:00"},
        {"venue": {"country": "AU"}},
        {"venue": {"category": "park"}},
        {"venue": {"hours": "Mo-Su 17:00-23:00"}},
        {"user": {"languages": ["fr"]}},
        {"user": {"tastes": ["pancakes"], "friends": ["ana"]}},
        {"weights": {"quality": 0}},
        {"variant": "no_time"},
        {"variant": "menu_only"},
        {"only": {"verdict": ["neutral"]}},
        {"only": {"stance": ["warns"]}},
        {"tips": [{"text": PANCAKES, "likes": 9}, SEATS]},
        {"version": priors},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_venue_that_was_just_ranked_is_ranked_afresh_after_any_change(change):
    def answer(answerer, version=with_evening_seats, **fields):
        dated = {"text": PANCAKES, "author_id": "ana", "created_at": "2026-04-01T12:00Z"}
        request = request_of(**{"tips": [dated, SEATS, "Pumpkin pie in the east wing"]} | fields)
        return answerer.answer(request, version(), NOW)

    warm = Answerer(ScoringSettings())
    before = answer(warm)
    assert answer(warm, **change) == answer(Answerer(ScoringSettings()), **change) != before
    assert answer(warm) == before


@cache
def with_evening_seats():
    return ModelVersion(Model.from_snapshot(snapshot_with_evening_seats()))


def test_the_caches_keep_no_old_model_in_memory():
    answerer, model = Answerer(ScoringSettings()), Model.of_priors(EstimationSettings())
    assert answerer.answer(request_of([PANCAKES]), ModelVersion(model), NOW).error is None
    reference = weakref.ref(model)
    del model
    assert reference() is None


def test_a_new_model_does_not_have_tips_read_again():
    assessed = []

    class Watched:
        to_json = QualityModel.shipped().to_json

        def assess(self, texts, *others):
            assessed.extend(texts)
            return QualityModel.shipped().assess(texts, *others)

    answerer = Answerer(ScoringSettings(quality=Watched()))
    for version in (priors(), ModelVersion(Model.of_priors(EstimationSettings()))):
        assert answerer.answer(request_of([PANCAKES, STEAK]), version, NOW).error is None
    assert assessed == [PANCAKES, STEAK]


def test_a_weekend_is_the_venues_own():
    tip, friday = "Half price entry on weekends only", "2026-04-10T15:00"
    verdicts = [
        by_id(ask([tip], at=friday, venue={"country": cc}))[tip]["verdict"] for cc in ("US", "EG")
    ]
    assert verdicts[0] == "untimely" != verdicts[1]


def test_menu_only_ignores_what_shouts_taught():
    version = ModelVersion(Model.from_snapshot(snapshot_with_evening_seats()))
    taught, plain = (
        json.loads(
            shared_answerer().answer(request_of([SEATS], variant=variant), version, NOW).reply
        )
        for variant in (None, "menu_only")
    )
    assert by_id(plain) == by_id(ask([SEATS])) != by_id(taught)
