import json
from datetime import datetime, timedelta

import pytest

from support.scoring import BREAKFAST, NOW, StoreInMemory, ask, by_id, kept, priors, reasons, send
from timely_tips.model.ranking import replying
from timely_tips.model.ranking.request import MAX_TIPS, MAX_VENUES, Tip, Venue
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answerer

PANCAKES = "Get the blueberry pancakes with maple syrup"
STEAK = "Order the ribeye steak with a glass of red wine"
SEATS = "There are more seats and outlets upstairs"
WARNING = "Avoid the pancakes, they were cold and made me sick"
TEXTS = [PANCAKES, STEAK, SEATS, WARNING]
TIPS = [{"id": text, "text": text, "created_at": "2025-11-02"} for text in TEXTS]
STORE = StoreInMemory(
    {"7": Venue(timezone="Asia/Tokyo", hours="Mo-Su 07:00-15:00")},
    {"7": [Tip(**tip) for tip in TIPS]},
)
TOKYO_BREAKFAST = "2026-04-08T23:10:00Z"


def test_each_venue_is_ranked_as_it_would_be_alone_on_its_own_clock(monkeypatch):
    monkeypatch.setattr(replying, "_BATCH_TIPS", 5)
    zones = ["Asia/Tokyo", "America/New_York", "Europe/Paris", "Asia/Tokyo"]
    venues = [{"id": number, "timezone": zone} for number, zone in enumerate(zones)]
    fields = {"at": TOKYO_BREAKFAST, "explain": True, "limit": 2}
    reply = send(venues=[venue | {"tips": TIPS[venue["id"] :]} for venue in venues], **fields)
    assert set(reply) == {"id", "model", "venues"}
    for venue, together in zip(venues, reply["venues"], strict=True):
        alone = send(tips=TIPS[venue["id"] :], venue=venue, **fields)
        assert together | {"id": "r", "model": reply["model"]} == alone
    assert [kept(venue)[0] for venue in reply["venues"][:2]] == [PANCAKES, STEAK]


def test_venues_that_are_weighed_together_do_not_affect_each_other():
    tips = [*TIPS, TIPS[0] | {"id": "copy"}, {"id": "wing", "text": "The east wing is spectacular"}]
    venues = [
        {"tips": tips[2:]},
        {"tips": tips, "hours": "off"},
        {"tips": tips, "category": "Art Museum"},
        {"tips": []},
        {"tips": tips},
    ]
    fields = {"explain": True, "user": {"tastes": ["pancakes"]}}
    together = send(venues=venues, **fields)["venues"]
    assert together == [send(venues=[venue], **fields)["venues"][0] for venue in venues]
    assert by_id(together[2])["wing"]["timeliness"] == 0 > by_id(together[4])["wing"]["timeliness"]


def test_a_stored_venue_ranks_as_the_same_tips_sent_inline():
    stored = send(STORE, venue={"id": 7}, at=TOKYO_BREAKFAST, explain=True)
    venue = {"timezone": "Asia/Tokyo", "hours": "Mo-Su 07:00-15:00"}
    assert stored == send(tips=TIPS, venue=venue, at=TOKYO_BREAKFAST, explain=True)
    assert (kept(stored)[0], stored["open"]) == (PANCAKES, True)


def test_the_request_beats_the_store():
    reply = send(STORE, venue={"id": "7", "timezone": "America/New_York"}, at=TOKYO_BREAKFAST)
    assert (kept(reply)[0], reply["open"]) == (STEAK, False)
    assert kept(send(STORE, venue={"id": "7"}, tips=[], at=TOKYO_BREAKFAST)) == []


@pytest.mark.parametrize("store", [STORE, None])
def test_an_unknown_venue_has_no_tips_even_with_no_zone(store):
    reply = send(store, venues=[{"id": "nobody"}], at=TOKYO_BREAKFAST)
    assert reply["venues"][0].items() >= {"id": "nobody", "tips": [], "dropped": []}.items()
    assert send(store, venue={"id": "nobody"}, at=TOKYO_BREAKFAST)["tips"] == []


@pytest.mark.parametrize(
    ("bad", "code", "words"),
    [
        ({"hours": "Mo-Fr 9am-5pm", "timezone": "UTC"}, "invalid_request", "'9am-5pm'"),
        ({"timezone": "Mars/Olympus"}, "invalid_request", "Mars"),
        ({"lat": 91}, "invalid_request", "lat"),
        ({"lon": 1, "lng": 2}, "invalid_request", "differ"),
        ({"tips": "pie"}, "invalid_request", "tips"),
        ({"tips": TIPS * MAX_TIPS}, "too_large", "limit"),
        ({"tips": TIPS}, "no_timezone", "zone"),
    ],
)
def test_a_bad_venue_costs_no_other(bad, code, words):
    venues = [{"id": "bad", **bad}, {"id": 7}, {"id": 7, "tips": [TIPS[0], {"id": "empty"}]}, None]
    first, second, third, fourth = send(STORE, venues=venues, at=TOKYO_BREAKFAST)["venues"]
    assert (first["id"], first["error"]["code"], set(first)) == ("bad", code, {"id", "error"})
    assert words in first["error"]["message"]
    assert kept(second)[0] == PANCAKES
    assert (kept(third), reasons(third)) == ([PANCAKES], {"empty": "invalid"})
    assert fourth["id"] is None and fourth["error"]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "invalid_request"),
        ({"venues": [{"id": 7}], "tips": TIPS}, "invalid_request"),
        ({"venues": [{"id": 7}], "venue": {"country": "JP"}}, "invalid_request"),
        ({"venues": [{"id": 7}] * (MAX_VENUES + 1)}, "too_large"),
        ({"tips": TIPS, "only": {"verdicts": ["timely"]}}, "invalid_request"),
        ({"tips": TIPS, "variant": "b"}, "invalid_request"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(fields, code):
    assert send(STORE, **fields)["error"]["code"] == code


def test_a_reply_too_long_to_build_is_refused(monkeypatch):
    monkeypatch.setattr(replying, "MAX_LISTED_TIPS", 10)
    assert send(STORE, venues=[{"id": 7}] * 3)["error"]["code"] == "too_large"
    assert len(send(STORE, venues=[{"id": 7}] * 3, limit=1, dropped=False)["venues"]) == 3


def test_a_caller_can_decline_a_long_job():
    answerer = Answerer(ScoringSettings(), STORE)
    request = json.dumps({"id": 1, "venues": [{"id": 7}] * 2}).encode()
    assert answerer.answer(request, priors(), NOW, max_tips=8).error is None
    with pytest.raises(replying.TooManyTipsError):
        answerer.answer(request, priors(), NOW, max_tips=7)


@pytest.mark.parametrize("position", [0, MAX_TIPS, 2 * MAX_TIPS + 50])
def test_a_huge_venue_still_gets_its_best(position):
    tips = [Tip(n, f"{STEAK} at table t{n}", likes=1000) for n in range(2 * MAX_TIPS + 50)]
    tips.insert(position, Tip("best", PANCAKES))
    reply = send(StoreInMemory({}, {"big": tips}), venue={"id": "big"}, min_tips=0)
    assert kept(reply) == ["best"]
    assert len(reply["dropped"]) == MAX_TIPS - 1
    assert "1,000" in reply["warning"]


def test_only_filters_for_good():
    reply = ask(TEXTS, only={"verdict": ["timely"], "stance": ["recommends"]}, min_tips=4)
    assert kept(reply) == [PANCAKES]
    assert reasons(reply) == dict.fromkeys([STEAK, SEATS, WARNING], "filtered")


def test_a_warning_can_lead_a_page():
    reply = ask([SEATS, {"text": WARNING, "likes": 50}])
    assert (reply["tips"][0]["id"], reply["tips"][0]["stance"]) == (WARNING, "warns")


def test_asking_for_timely_tips_does_not_bring_back_those_out_of_season():
    tip, july = "Get the eggnog pancakes for breakfast", "2026-07-09T08:00"
    assert reasons(ask([tip], at=july, only={"verdict": ["timely"]})) == {tip: "out_of_season"}
    assert kept(ask([tip], at=july, only={"verdict": ["timely"]}, min_tips=1)) == [tip]


def test_dropped_can_be_left_out():
    whole, short = (ask([*TEXTS, ""], limit=1, dropped=dropped) for dropped in (True, False))
    assert whole.pop("dropped")
    assert short == whole


def test_a_base_score_ignores_the_other_tips():
    alone, among = ask([PANCAKES]), ask([PANCAKES, "Blueberry pancakes and bacon", WARNING, SEATS])
    assert alone["tips"][0]["base_score"] == by_id(among)[PANCAKES]["base_score"]
    assert alone["tips"][0]["score"] != by_id(among)[PANCAKES]["score"]


def test_no_time_ranks_alike_at_any_hour_and_season():
    tips = [*TEXTS, "The homemade eggnog is thick and spiced"]
    replies = [
        ask(tips, at=at, variant="no_time", weights={"timeliness": 5})
        for at in (BREAKFAST, "2026-12-19T20:00")
    ]
    morning, evening = ([(tip["id"], tip["score"]) for tip in each["tips"]] for each in replies)
    assert morning == evening
    assert (len(morning), replies[0]["variant"]) == (len(tips), "no_time")


@pytest.mark.parametrize(
    ("at", "hours", "is_open", "until"),
    [
        ("2026-04-09T12:10:20Z", "Mo-Fr 07:00-15:00", True, "2026-04-09T13:00:00Z"),
        ("2026-04-09T12:10:20Z", "Mo-Fr 08:30-15:00", False, "2026-04-09T12:30:00Z"),
        ("2026-04-09T08:10", "We 18:00-08:45", True, "2026-04-09T12:45:00Z"),
        ("2026-12-25T08:10", "24/7; PH off", False, "2026-12-25T14:00:00Z"),
        ("2026-12-24T06:50", "sunrise-sunset", False, "2026-12-24T12:00:00Z"),
        ("2026-06-24T05:50", "sunrise-sunset", True, "2026-06-24T10:00:00Z"),
        ("2026-06-24T05:50-04:00", "sunrise-sunset", True, "2026-06-24T10:00:00Z"),
        ("2026-11-01T06:10:00Z", "Su 00:00-01:30", True, "2026-11-01T06:30:00Z"),  # clocks go back
        ("2026-04-09T08:10", "24/7 unknown", None, "2026-04-09T13:00:00Z"),
        ("2026-04-09", "24/7", None, "2026-04-10T04:00:00Z"),
    ],
)
def test_opening_hours(at, hours, is_open, until):
    reply = ask([PANCAKES], at=at, venue={"lat": 42.36, "lng": -71.06, "hours": hours})
    assert (reply.get("open"), reply["valid_until"]) == (is_open, until)
    if is_open is False:
        assert reply["tips"][0]["verdict"] != "timely"


@pytest.mark.parametrize("zone", ["Asia/Kathmandu", "Europe/London", "America/New_York"])
def test_a_reply_holds_until_it_says(zone):
    tips = [*TIPS, {"id": "news", "text": "Lobster special today", "created_at": "2026-03-28"}]
    venue, at, changes = {"timezone": zone, "hours": "07:20-14:40"}, "2026-03-28T20:07:00Z", 0
    for _ in range(26):
        reply = send(tips=tips, venue=venue, at=at)
        last = datetime.fromisoformat(reply["valid_until"]) - timedelta(seconds=1)
        assert send(tips=tips, venue=venue, at=last.isoformat()) == reply
        at = reply["valid_until"]
        changes += send(tips=tips, venue=venue, at=at)["open"] != reply["open"]
    assert changes == 2


def test_other_names_for_coordinates_work_and_half_a_place_is_pointed_out():
    expected = ask(TEXTS, at=TOKYO_BREAKFAST, venue={"lat": 35.7, "lon": 139.7})
    for venue in ({"lat": 35.7, "lng": 139.7}, {"latitude": 35.7, "longitude": 139.7}):
        assert ask(TEXTS, at=TOKYO_BREAKFAST, venue=venue) == expected
    assert "`lon`" in ask(TEXTS, venue={"lat": 35.7, "x": 139.7})["warning"]
