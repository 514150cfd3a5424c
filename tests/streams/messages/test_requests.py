import json
import random
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.scoring import NOW, ask, by_id, kept, priors, request_of, shared_answerer
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.weights import Weights
from timely_tips.streams.messages.answering import Answerer

TIP = "Get the blueberry pancakes"
NEW_YORK = {"lat": 40.73, "lon": -73.99}
REPLIES = "tips.replies"
FULL_REQUEST = request_of(
    [
        {"id": 1, "text": TIP, "lang": "en", "author_id": "u", "created_at": 1.6e9, "likes": 2},
        {"id": "b", "text": "Café crème: Mon-Fri 4-6pm until May 2030", "created_at": "2020-02-29"},
    ],
    venue={**NEW_YORK, "country": "US", "timezone": "America/New_York"},
    user={"languages": ["en"], "tastes": ["pancakes"], "dislikes": ["é"], "friends": ["u"]},
    limit=5,
    explain=True,
    weights={"age": 1},
    reply_to=REPLIES,
    timeout_ms=5000,
)


def answer(payload, sent_at=None):
    return shared_answerer().answer(payload, priors(), NOW, sent_at, REPLIES)


def test_a_reply_has_the_promised_fields():
    reply = ask([TIP, {"id": "bad", "text": 5}], explain=True)
    assert reply["model"].items() >= {"version": 0, "refreshed_at": None, "shouts": 0}.items()
    fields = str.split(
        "id score base_score timeliness seasonality verdict stance quality personal lang "
        "phrases parts"
    )
    assert list(reply["tips"][0]) == fields
    assert set(reply["dropped"][0]) == {*fields, "reason", "message"}
    assert set(reply["tips"][0]["phrases"][0]) == {"phrase", "timeliness", "seasonality", "source"}
    assert "phrases" not in ask([TIP])["tips"][0]
    assert (ask([])["tips"], ask([])["dropped"]) == ([], [])


@pytest.mark.parametrize(
    ("at", "venue"),
    [
        ("2026-03-06T08:30:00", None),
        ("2026-03-06T08:30:00-05:00", {"lat": 35.7, "lon": 139.7}),
        ("2026-03-06T08:30:00+00:00", {"country": "GB"}),
        ("2026-03-05T23:30:00+00:00", {"country": "JP"}),
        ("2026-03-06T08:30:00+00:00[Europe/London]", None),
        ("2026-03-06T14:30:00+01:00", {"timezone": "America/New_York"}),
        ("2026-03-06T13:30:00Z", NEW_YORK),
        (NOW, NEW_YORK),
        (NOW * 1000, NEW_YORK),
        (None, NEW_YORK),
    ],
)
def test_every_way_to_say_half_past_eight(at, venue):
    def timeliness(**fields):
        return ask([TIP], **fields)["tips"][0]["timeliness"]

    assert timeliness(at=at, venue=venue) == timeliness(at="2026-03-06T08:00", venue=venue) > 0


@pytest.mark.parametrize("offset", ["Z", "+00:00", "+0000", "+00"])
def test_utc_needs_a_zone(offset):
    request = request_of([TIP], at=f"2026-03-06T13:30:00{offset}", venue={"country": "US"})
    assert answer(request).error == "no_timezone"
    with_zone = Answerer(ScoringSettings(timezone=ZoneInfo("America/New_York")))
    assert with_zone.answer(request, priors(), NOW).verdicts == {"timely": 1}


@pytest.mark.parametrize("lang", ["eng", "unknown", "und-Latn", "NA"])
def test_a_tag_names_its_language_or_leaves_it_to_be_identified(lang):
    tip = {"text": "Get the blueberry pancakes with maple syrup", "lang": lang}
    (rated,) = ask([tip], user={"languages": ["eng"]})["tips"]
    assert (rated["lang"], rated["verdict"]) == ("en", "timely")


def test_the_fingerprint_follows_each_setting():
    def fingerprint(version=None, **settings):
        request = request_of([TIP])
        answer = Answerer(ScoringSettings(**settings)).answer(request, version or priors(), NOW)
        return json.loads(answer.reply)["model"]["settings"]

    assert fingerprint() == fingerprint(cache_megabytes=1, weights=Weights(likes=1))
    others = [
        fingerprint(weights=Weights(likes=2.0)),
        fingerprint(profile=Profile(out_of_season=-9)),
        fingerprint(quality=QualityModel.shipped()),
        fingerprint(priors()._replace(lists="another menu")),
    ]
    assert len({fingerprint(), *others}) == 5


def test_with_no_hour_only_seasons_count():
    rated = by_id(ask([TIP, "Eggnog", "Burgers on Mondays"], at="2026-12-20"))
    assert {(tip["timeliness"], tip["verdict"]) for tip in rated.values()} == {(0, "neutral")}
    assert rated["Eggnog"]["seasonality"] > 0
    assert "venue.timezone" in ask([TIP], at=None)["warning"]
    assert "warning" not in ask([TIP], at="2026-12-20")


@pytest.mark.parametrize(
    "fields",
    [
        {"at": "9999-01-01T00:00"},
        {"at": "soon"},
        {"at": 1e300},
        {"venue": {"timezone": "Mars/Olympus"}},
        {"venue": {"timezone": "a\0b"}},
        {"limit": "five"},
    ],
)
def test_an_error_keeps_its_id_and_its_address(fields):
    refused = answer(request_of([TIP], reply_to=f"{REPLIES}.web", reply_partition=2, **fields))
    assert (refused.key, refused.reply_to, refused.reply_partition) == (b"r", f"{REPLIES}.web", 2)
    reply = json.loads(refused.reply)
    assert (reply["id"], reply["error"]["code"]) == ("r", "invalid_request")


def test_odd_tips():
    tips = [
        {"id": 1, "text": TIP},
        {"id": 1, "text": "Another text under the same id"},
        {"id": 1, "text": TIP},
        {"id": 2, "text": "Seats upstairs", "created_at": "9999-12-31"},
        {"id": 3, "text": "Ask for the corner\0booth by the window", "created_at": "2090-01-01"},
    ]
    reply = ask(tips, id=17)
    assert (reply["id"], kept(reply)) == (17, [1, 3])
    dropped = [(tip["id"], tip["reason"]) for tip in reply["dropped"]]
    assert dropped == [(1, "duplicate"), (1, "invalid"), (2, "invalid")]


@pytest.mark.parametrize("topic", ["tips.shouts", "tips.replies2", "tips.replies.a b", "tips"])
def test_replies_go_only_to_reply_topics(topic):
    for request, sent_at in (
        (request_of([TIP], reply_to=topic, reply_partition=3), NOW),
        (request_of([TIP], reply_to=topic, reply_partition=3, limit=-1), NOW),
        (request_of([TIP], reply_to=topic, reply_partition=3), NOW - 60),
    ):
        refused = answer(request, sent_at)
        assert refused.error == ("invalid_request" if sent_at == NOW else "expired")
        assert (refused.reply_to, refused.reply_partition) == (None, None)


@pytest.mark.parametrize(
    ("timeout_ms", "waited", "error"),
    [(None, 29, None), (None, 31, "expired"), (100, 1, "expired"), (90_000, 60, None)],
)
def test_expiry(timeout_ms, waited, error):
    request = request_of([TIP], timeout_ms=timeout_ms)
    assert answer(request, NOW - waited).error == error
    assert shared_answerer().expired(request, NOW, NOW - waited) == bool(error)


def test_a_fault_of_ours_is_an_internal_error(caplog):
    failed = shared_answerer().answer(request_of([TIP]), ModelVersion(model=None), NOW)
    assert (failed.id, failed.error) == ("r", "internal")
    assert "AttributeError" in caplog.text


def assert_answered(payload):
    answered = answer(payload, NOW)
    assert answered.error != "internal", payload
    assert ("error" in json.loads(answered.reply)) == bool(answered.error)
    return answered


def test_damaged_bytes_are_always_answered():
    rng = random.Random(0)
    splices = [b"", b"\xff", b"\0", b'"', b"\\", b"\\ud800", b"NaN", b"null", b"9" * 30, b"-", b"{"]
    errors = set()
    for _ in range(3000):
        payload = bytearray(FULL_REQUEST)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(payload))
            payload[at : at + rng.randrange(4)] = rng.choice(splices)
        errors.add(assert_answered(bytes(payload)).error)
    assert errors >= {None, "invalid_request"}


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.data())
def test_any_value_in_any_field_is_answered(data):
    request = json.loads(FULL_REQUEST)
    parts = [request, *request["tips"], request["venue"], request["user"], request["weights"]]
    part = parts[data.draw(st.integers(0, len(parts) - 1))]
    field = data.draw(st.sampled_from(list(part)))
    part[field] = data.draw(ANY_JSON)
    answered = assert_answered(json.dumps(request).encode())
    assert answered.id == "r" or (part is request and field == "id")
    if any(part is tip for tip in parts[1:3]):
        assert sum(answered.verdicts.values()) == 2
