"""The shapes that people's records have, and the field map for all others."""

import json
from datetime import date, datetime, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.clock.zones import zone_named
from timely_tips.model.errors import HaltError, TimelyTipsError
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

NEW_YORK, LONDON = zone_named("America/New_York"), zone_named("Europe/London")
ISO, UNIX = "2026-03-06T17:30:00Z", 1772818200  # 12:30 in New York, 02:30 in Tokyo
PIE = {"text": "pie", "created_at": ISO}
TWEETED = "Fri Mar 06 17:30:00 +0000 2026"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def as_bytes(record):
    return json.dumps(record).encode() if isinstance(record, dict) else record


def fates(checked):
    """For each record: its text and local hour, or else why it was not taken."""
    rows = checked.columns
    found = {at: getattr(fault, "reason", str(fault)) for at, fault in checked.faults.items()}
    for at, text, hour, known in zip(
        rows.positions, rows.texts, rows.hours, rows.hours_known, strict=True
    ):
        found[at] = (text, hour if known else None)
    return [found[at] for at in range(checked.size)]


def fate(record, **rules):
    (only,) = fates(Decoder(ShoutRules(timezone=NEW_YORK, **rules)).check([as_bytes(record)]))
    return only


SHAPES = [
    (PIE, 12),
    ({"Text": "pie", "Created At": ISO, "LATITUDE": "35,68", "Longitude": "139,7"}, 2),
    (PIE | {"latitude": 35.7, "lng": 139.7}, 2),
    (PIE | {"venue.location.lat": "35.7", "venue.location.lng": "139.7", "lang": "NA"}, 2),
    (PIE | {"venue": '{"location": {"cc": "JP"}}'}, 2),
    (PIE | {"country": "Japan"}, 2),
    (PIE | {"country": "US"}, 12),
    (PIE | {"offset_minutes": 540}, 2),
    (PIE | {"offset_minutes": 0}, 17),
    (PIE | {"utc_offset": "+09:00"}, 2),
    (PIE | {"utc_offset": 32400}, 2),
    (PIE | {"timezone": "+0900"}, 2),
    (PIE | {"tz": "asia/tokyo"}, 2),
    (PIE | {"timezone": "-8"}, 9),
    (PIE | {"language": 5, "cc": ["someone"], "data": {"text": "other"}}, 12),
    ({"shout": "pie", "created_at": str(UNIX), "timeZoneOffset": "540"}, 2),
    ({"text": "pie", "createdAt": "2026-03-06 17:30:00.000000", "agreeCount": 0}, 12),
    ({"text": "pie", "createdAt": "2026-03-06 17:30:00"}, 17),
    ({"text": "pie", "createdAt": UNIX, "venue": {"location": {"lat": 35.7, "lng": 139.7}}}, 2),
    ({"text": "p…", "extended_tweet": {"full_text": "pie"}, "created_at": TWEETED}, 12),
    ({"tweet": {"full_text": "pie", "created_at": TWEETED, "entities": {"urls": []}}}, 12),
    (PIE | {"coordinates": {"type": "Point", "coordinates": [139.7, 35.7]}}, 2),
    (PIE | {"geo": {"coordinates": ["35.7", "139.7"]}}, 2),
    (PIE | {"place": {"country_code": "JP"}, "coordinates": None}, 2),
    ({"published": ISO, "to": [PUBLIC], "object": {"content": "pie"}}, 12),
    ({"content": "pie", "created_at": ISO, "visibility": "unlisted"}, 12),
    ({"comment": "pie", "created_at": ISO, "venue_lat": "35.7", "venue_lng": "139.7"}, 2),
    ({"date": ISO, "tip": "3.50", "comment": "pie"}, 12),
    (
        {
            "geometry": {"coordinates": [139.7, 35.7]},
            "properties": {"date": ISO, "review_text_published": "pie"},
        },
        2,
    ),
    ({"topic": "t", "ts": 1, "key": None, "payload": json.dumps(PIE)}, 12),
    ({"@timestamp": "2026-03-09T01:00:00Z", "message": json.dumps(PIE)}, 12),
    ({"schema": {"type": "struct"}, "payload": PIE}, 12),
    (
        {
            "_id": {"$oid": "0"},
            "text": "pie",
            "created_at": {"$date": {"$numberLong": f"{UNIX}000"}},
        },
        12,
    ),
    ({"text": {"string": "pie"}, "created_at": {"long": UNIX}}, 12),
    ({"text": "pie", "date": "2026-03-06", "time": "7:30 PM"}, 19),
    ({"text": "pie", "date": "2026-03-06", "time": ISO}, 12),
]


@pytest.mark.parametrize(("record", "hour"), SHAPES)
def test_known_shapes_need_no_map(record, hour):
    assert fate(record) == ("pie", hour)
    assert Decoder(ShoutRules()).is_row(record)


TIMES = [
    *((UNIX * 1000**power, 12) for power in range(4)),
    (f"{UNIX}000000", 12),
    (UNIX + 0.5, 12),
    *((f"2026-03-06 17:30:00{zero}", 12) for zero in ("+00", "+0000", " +00:00", " UTC", "z")),
    ("2026-03-06 17:30:00.123456789 +0000 UTC", 12),
    ("2026-03-06 17:30:00 +0100 CET m=+0.25", 17),
    ("2026-03-06T17:30+01:00[Europe/Paris]", 17),
    ("2026-03-06T17:30Z[Europe/London]", 17),
    ("2026-03-06T17:30Z[UTC]", 12),
    ("2016-12-31T23:59:60Z", 18),
    ("14.03.2026 20.15", 20),
    ("March 6, 2026 8:12 PM EST", 20),
    ("2026-03-08T06:59:59Z", 1),  # the clocks go forward
    ("2026-03-08T07:00:00Z", 3),
    *((f"2026-03-06T00:00:00{zone}", None) for zone in ("", "Z", ".000+09:00")),
    (UNIX // 86_400 * 86_400, None),
    ("2026-03-06T00:00:01", 0),
    ("2026-03-06T05:00:00Z", 0),
]


@pytest.mark.parametrize(("stamp", "hour"), TIMES)
def test_times(stamp, hour):
    assert fate(PIE | {"created_at": stamp}) == ("pie", hour)


def test_a_padded_date_is_not_moved_to_the_day_before():
    rows = (
        Decoder(ShoutRules(NEW_YORK)).check([PIE | {"created_at": "2026-03-01T00:00:00Z"}]).columns
    )
    assert rows.days.tolist() == [date(2026, 3, 1).toordinal()]


def test_typed_cells_of_parquet():
    rows = [
        {"text": "pie", "created_at": datetime(2026, 1, 5, 8, 30, tzinfo=LONDON)},
        {"text": "pie", "created_at": datetime(2026, 1, 5, 8, 30), "lat": float("nan")},
        {"text": "pie", "date": date(2026, 1, 5), "time": time(8, 30), "lat": Decimal("1.5")},
    ]
    assert fates(Decoder(ShoutRules(NEW_YORK)).check(rows)) == [("pie", 8)] * 3


def test_a_bad_zone_costs_only_a_shout_that_needs_it():
    bad = PIE | {"timezone": "Eastern Time (US & Canada)"}
    assert fate(bad) == "invalid_timezone"
    assert fate(bad | {"created_at": "2026-03-06T08:30:00+01:00"}) == ("pie", 8)
    assert fate(bad | {"country": "JP"}) == ("pie", 2)


def test_a_map_finds_its_paths_and_keeps_the_place_beside_them():
    record = {"text": "no", "visit": {"notes": [{"say": "pie"}], "on": UNIX, "cc": "JP"}}
    decoder = Decoder(ShoutRules(fields=(("text", "visit.notes.0.say"), ("time", "visit.on"))))
    assert fates(decoder.check([record])) == [("pie", 2)]
    assert decoder.taken == {
        "text": ["visit.notes.0.say"],
        "created_at": ["visit.on"],
        "country": ["visit.cc"],
    }


def test_a_map_numbers_the_columns_of_a_table_with_no_header():
    row = {"1": "[35.7, 139.7]", "2": ISO, "3": "pie", "10": "other"}
    fields = (("text", "3"), ("created_at", "2"), ("lat", "1.0"), ("lng", "1.1"))
    assert fate(row, fields=fields) == ("pie", 2)


def test_a_field_that_does_not_exist_is_refused():
    with pytest.raises(TimelyTipsError, match="Choose from text, created_at"):
        fate(PIE, fields=(("txet", "a"),))


def test_where_skips_other_records_whatever_is_wrong_with_them():
    rules = ShoutRules(where=(("event.kind", ("checkin", "7", "true")),))
    kinds = ["CheckIn", 7.0, True, ["x", "checkin"], "like", None]
    records = [PIE | {"event": {"kind": kind}} for kind in kinds] + [{"text": 5}]
    assert fates(Decoder(rules).check(records)) == [("pie", None)] * 4 + ["filtered"] * 3


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ({}, "no text and no created_at.*'visit.say', 'visit.tags.0'.*--field text=PATH"),
        ({"fields": (("text", "visit.sya"), ("created_at", "on"))}, "no text at `visit.sya` in"),
        (
            {"fields": (("text", "visit.say"), ("created_at", "on")), "where": (("k", ("a",)),)},
            "no `k` for --where",
        ),
    ],
)
def test_rules_that_match_nothing_stop_with_the_paths_found(rules, complaint):
    records = [b"{", None, as_bytes({"visit": {"say": "pie", "tags": ["a"]}, "on": UNIX})]
    with pytest.raises(HaltError, match=complaint):
        Decoder(ShoutRules(**rules)).require_match(records)


def test_one_match_is_enough_and_tombstones_prove_nothing():
    assert Decoder(ShoutRules()).require_match([b"{", {"a": 1}, PIE])
    assert not Decoder(ShoutRules()).require_match([None])


def test_silent_or_unwanted_records_do_not_stop_a_worker():
    assert Decoder(ShoutRules()).require_match([{"createdAt": UNIX}])
    mapped = ShoutRules(fields=(("text", "say"),), where=(("kind", ("visit",)),))
    assert Decoder(mapped).require_match([{"kind": "visit", "say": None, "date": ISO}])
    assert not Decoder(mapped).require_match([{"kind": "like"}])


def test_a_wrapper_is_never_a_row():
    page = {"message": "Success", "timestamp": ISO, "data": {"items": [PIE]}}
    decoder = Decoder(ShoutRules())
    assert (decoder.is_row(page), fate(page)) == (False, "invalid_shout")
    assert decoder.is_row(PIE | {"replies": [PIE]})
    assert decoder.is_row({"createdAt": UNIX, "comments": {"items": [PIE]}})


def test_a_published_shout_counts_alike_under_any_rules():
    records = [record for record, _ in SHAPES] + [PIE | {"created_at": at} for at, _ in TIMES]
    records.append(PIE | {"created_at": "2026-01-05T08:30:00Z", "country": "GB"})
    checked = Decoder(ShoutRules(NEW_YORK)).check(records)
    other = ShoutRules(zone_named("Asia/Dubai"), fields=(("text", "a"),), where=(("b", ("c",)),))
    again = Decoder(other).check(checked.canonical(settled=True))
    assert fates(again) == fates(checked)
    for column in ("days", "regions", "instants"):
        assert (getattr(again.columns, column) == getattr(checked.columns, column)).all()


def test_where_can_be_held_against_published_shouts():
    rules = {"where": (("app", ("loadtest",)),), "where_waived_for_plain": False}
    assert fate(PIE | {"plain": True}, **rules) == "filtered"


def test_deep_nesting_costs_no_other_record():
    page = b'{"message": "a", "date": 1772818200, "d": ['
    deep = [page * 300 + b"]}" * 300, b'{"to": %s}' % (b"[" * 900 + b"]" * 900)]
    assert fates(Decoder(ShoutRules()).check([*deep, PIE]))[-1] == ("pie", None)


ODD_ONES = [None, b"", b"{", b"[1]", {}, {"createdAt": UNIX}, PIE | {"lat": True, "lon": 1}]
ODD_ONES += [PIE | {"lat": 1, "lon": 1}, PIE | {"private": "yes"}, PIE | {"text": None}]
ANY_RECORD = st.sampled_from(
    [record for record, _ in SHAPES] + [PIE | {"created_at": at} for at, _ in TIMES] + ODD_ONES
).map(as_bytes)


@seeded(80)
@given(st.lists(ANY_RECORD, max_size=6), st.lists(ANY_RECORD, max_size=6))
def test_a_records_fate_depends_on_no_other(earlier, records):
    decoder = Decoder(ShoutRules(NEW_YORK))
    decoder.check(earlier + records[1:])
    assert fates(decoder.check(records)) == list(map(fate, records))


def test_a_large_batch_is_the_sum_of_its_records():
    records = [as_bytes(PIE | {"text": f"é{n}", "lang": "fr"}) for n in range(10_000)]
    records[5000], records[9000] = b"{", as_bytes(PIE | {"private": True})
    decoded = Decoder(ShoutRules()).decode(records)
    assert ([reject.position for reject in decoded.rejects], decoded.skips) == ([5000], [9000])
    texts = [f"é{n}" for n in range(10_000) if n not in (5000, 9000)]
    assert (decoded.shouts.texts.strings(), decoded.summary.languages) == (texts, {"fr": 9998})


@pytest.mark.parametrize(
    ("fields", "likes"),
    [
        ({"likes": {"count": 4, "groups": []}}, 4),
        ({"agreeCount": 4}, 4),
        *(({"Likes": text}, 1200) for text in ("1,200", "1.200", "1 200", "1.2K", "1200.0")),
        *(({"likes": nothing}, None) for nothing in ("NA", "", "many", {}, float("nan"))),
    ],
)
def test_likes_cost_no_tip(fields, likes):
    (tip,) = Decoder(ShoutRules()).tips([{"text": "Get the pie"} | fields]).items
    assert tip.get("likes") == likes


def test_tips_and_venues_come_through_the_same_map():
    row = {"id": "t", "say": "pie", "createdAt": "2026-03-06 17:30:00", "user": {"id": 7}}
    row["venue"] = {"id": "v", "location": {"cc": "JP"}, "categories": [{"name": "Bakery"}]}
    assert Decoder(ShoutRules(fields=(("text", "say"),))).tips([row]).items == [
        {"id": "t", "text": "pie", "created_at": ISO, "author_id": 7, "venue_id": "v"}
    ]
    assert Decoder(ShoutRules()).venues([row]).items == [
        {"id": "v", "country": "JP", "category": ["Bakery"]}
    ]
