import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.decoding import decode_shouts
from support.properties import seeded
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.slots import NO_SLOT, hour_parts, week_parts
from timely_tips.streams.decoders.rules import ShoutRules

FRIDAY = 96
GOOD = {"text": "lunch", "created_at": "2026-03-06T12:30:00-05:00", "lang": "en"}
CHECK_IN = {"shout": "lunch", "createdAt": 1772818200}  # 17:30 UTC on that Friday
IN_TOKYO = {"location": {"lat": 35.7, "lng": 139.7, "cc": "JP"}}


def decoded(*records, **rules):
    values = [json.dumps(r).encode() if isinstance(r, dict) else r for r in records]
    return decode_shouts(values, ShoutRules(**rules))


@pytest.mark.parametrize(
    ("record", "hour"),
    [
        (GOOD | {"id": [], "venue": "Joe's", "private": False, "country": None}, 12),
        (GOOD | {"timezone": "America/Chicago"}, 11),
        (GOOD | {"created_at": 1772818200, "lat": 40.7, "lon": -74.0}, 12),
        (GOOD | {"created_at": 1772818200, "lat": 0, "lon": 0}, None),
        (GOOD | {"created_at": "2026-03-06"}, None),
        (CHECK_IN | {"timeZoneOffset": -300}, 12),
        (CHECK_IN | {"timeZoneOffset": 0, "venue": IN_TOKYO}, 17),
        (CHECK_IN | {"venue": IN_TOKYO}, 26),
        (CHECK_IN | {"venue": {"name": "x"}, "lat": 40.7, "lng": -74.0}, 12),
        (CHECK_IN | {"createdAt": "2026-03-06 17:30:00.000000", "timeZoneOffset": -300}, 12),
        (CHECK_IN | {"createdAt": "2026-03-06 17:30:00.000000", "lat": 0, "lng": 0}, None),
    ],
)
def test_local_hour(record, hour):
    batch = decoded(record)
    assert (batch.summary.shouts, batch.summary.without_hour) == (1, hour is None)
    (slot,) = batch.shouts.hour_slots
    assert slot == NO_SLOT if hour is None else hour_parts(slot[None]).bucket == FRIDAY + hour


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b"", "empty"),
        (b"{", "invalid_json"),
        (b'{"text": "\xff", "created_at": "2026-03-06"}', "invalid_json"),
        (b'{"text": "\\ud800", "created_at": "2026-03-06"}', "invalid_json"),
        (b'{"text": "", "created_at": NaN}', "invalid_json"),
        (b'{"x":' + b"[" * 100_000 + b"]" * 100_000 + b"}", "too_large"),
        (b" " * 300_000, "too_large"),
        (b"[]", "invalid_shout"),
        (GOOD | {"text": None}, "invalid_shout"),
        (GOOD | {"text": "x" * 10_001}, "invalid_shout"),
        (GOOD | {"lat": 91, "lon": 0}, "invalid_shout"),
        (GOOD | {"lat": "north", "lon": 0}, "invalid_shout"),
        ({"text": "lunch", "when": 1772818200}, "invalid_shout"),
        (GOOD | {"created_at": "03/04/2025"}, "ambiguous_date"),
        (GOOD | {"created_at": "9999-01-01T00:00:00Z"}, "implausible_time"),
        (GOOD | {"created_at": 1772818200, "timezone": "Mars/Olympus"}, "invalid_timezone"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_record_is_rejected_and_costs_no_other(record, reason):
    batch = decoded(GOOD, record, GOOD | {"text": "a\0b"})
    assert [(reject.position, reject.reason) for reject in batch.rejects] == [(1, reason)]
    assert (batch.summary.shouts, batch.summary.rejected) == (2, {reason: 1})


def test_faults_keep_their_positions_among_shouts_of_one_place():
    records = [GOOD] * 50
    records[7] = records[41] = GOOD | {"created_at": 1772818200, "timezone": "Mars/Olympus"}
    records[49] = {"createdAt": 1}
    batch = decoded(*records)
    assert ([reject.position for reject in batch.rejects], batch.skips) == ([7, 41], [49])
    assert batch.summary.languages == {"en": len(batch.shouts.texts)} == {"en": 47}


def test_silent_and_private_check_ins_are_skipped():
    batch = decoded(
        {"createdAt": 1}, CHECK_IN | {"private": True}, CHECK_IN | {"visibility": "private"}
    )
    assert (batch.summary.skipped, batch.rejects) == ({"no_shout": 1, "private": 2}, [])


@pytest.mark.parametrize(
    "fields",
    [
        {"shout": "🥞 Pancakes with syrup - with Ana, Li"},
        {"shout": "Ana ate pancakes with syrup", "with": [{"firstName": "Ana"}]},
        {"shout": "🥞 Ana with syrup", "entities": [{"type": "user", "indices": [3, 6]}]},
    ],
)
def test_companions_are_removed(fields):
    (text,) = decoded(CHECK_IN | fields).shouts.texts.strings()
    assert "Ana" not in text
    assert "with syrup" in text


@pytest.mark.parametrize(
    "fields",
    [
        {"shout": "Pancakes with Nutella and bacon"},
        {"shout": "Toast with 2 eggs"},
        {"shout": "Pancakes with Nutella", "with": []},
    ],
)
def test_a_dish_is_no_companion(fields):
    assert decoded(CHECK_IN | fields).shouts.texts.strings() == [fields["shout"]]


@pytest.mark.parametrize("tag", ["und", "unknown", "und-Latn", "NA", None])
def test_a_tag_that_names_no_language_leaves_it_to_be_identified(tag):
    shouts = [GOOD | {"text": "朝ごはんを食べました", "lang": tag}, GOOD | {"lang": "eng"}]
    assert decoded(*shouts).summary.languages == {"ja": 1, "en": 1}


def test_since_and_until_meet_without_overlap():
    shouts = [GOOD | {"created_at": f"2026-03-06T12:30:0{second}Z"} for second in range(3)]
    meeting = datetime(2026, 3, 6, 12, 30, 1, tzinfo=UTC)
    assert decoded(*shouts, until=meeting).skips == [1, 2]
    assert decoded(*shouts, since=meeting).skips == [0]


def test_folds_go_by_author_and_else_by_text():
    shouts = [GOOD | {"user_id": 7}, GOOD | {"user_id": "7", "text": "x"}, GOOD, GOOD]
    first, second, third, fourth = week_parts(decoded(*shouts).shouts.week_slots).fold
    assert first == second != third == fourth


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["location", "lat", "id", "type", "indices"]), inner)
    ),
    max_leaves=4,
)
FIELDS = "text created_at lang timezone lat lon lng country user_id createdAt timeZoneOffset shout venue with entities"  # noqa: E501


@seeded(400)
@given(
    st.sampled_from([GOOD, CHECK_IN]),
    st.dictionaries(st.sampled_from(FIELDS.split()), JSON, max_size=2),
    st.binary(max_size=30),
)
def test_every_record_is_counted_skipped_or_rejected(record, changes, noise):
    batch = decoded(record | changes, noise)
    assert batch.summary.shouts + len(batch.skips) + len(batch.rejects) == 2
    tally = count(batch.shouts, AdmissionSketch(1 << 10))
    assert tally.mentions()[tally.ids < 256].sum() == batch.summary.shouts
