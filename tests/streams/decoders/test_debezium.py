"""Records of real Debezium: debezium/README.md says what was done to the table."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.formats.json import JSON_ERRORS, read_json, read_wrapped
from timely_tips.streams.decoders.rules import ShoutRules

# Without its schema a NUMERIC with a fixed scale cannot be read, so `lat` is mapped to nothing.
NO_LAT = (("lat", "nothing"),)


def records_of(name):
    lines = (Path(__file__).parent / "debezium" / f"{name}.jsonl").read_bytes().splitlines()
    return [None if line == b"null" else line for line in lines]


@pytest.mark.parametrize("wrapper", ["bare", "wrapped"])
def test_updates_and_deletes_take_the_old_row_back(wrapper):
    checked = Decoder(ShoutRules(fields=NO_LAT)).check(records_of(f"{wrapper}-full"))
    assert checked.columns.texts == ["miso soup"] * (wrapper == "bare") + ["green tea", "black tea"]
    assert checked.retracted.columns.texts == ["green tea", "miso soup", "black tea"]
    skipped = dict.fromkeys(("unchanged", "private", "deleted", "tombstone", "not_a_row"), 1)
    assert (checked.summary.skipped, checked.rejects) == (skipped, [])


@pytest.mark.parametrize("wrapper", ["bare", "wrapped"])
def test_without_the_old_row_nothing_is_counted_twice(wrapper):
    decoded = Decoder(ShoutRules(fields=NO_LAT)).decode(records_of(f"{wrapper}-default"))
    assert decoded.shouts.texts.strings() == ["miso soup"] * (wrapper == "bare") + ["green tea"]
    assert (decoded.summary.skipped["old_row_missing"], decoded.retracted) == (4, None)


@pytest.mark.parametrize(
    ("column", "stamp"),
    [
        ("created_at", "2026-03-06T18:30:00Z"),
        ("micros", "2026-03-06T18:30:00Z"),
        ("millis", "2026-03-06T18:30:00Z"),
        ("day", "2026-03-06T00:00:00"),
    ],
)
def test_times_and_numerics(column, stamp):
    decoder = Decoder(ShoutRules(fields=(("text", "comment"), ("created_at", column))))
    (shout,) = decoder.check(records_of("wrapped-full")[:1]).canonical()
    assert json.loads(shout) == {
        "text": "green tea",
        "created_at": stamp,
        "lat": 35.68,
        "lon": 139.7,
    }


def test_a_numeric_without_its_schema_names_the_cure():
    (reject,) = Decoder(ShoutRules()).check(records_of("bare-full")[:1]).rejects
    assert "decimal.handling.mode=double" in reject.message


def test_a_row_that_was_never_counted_is_not_taken_back():
    row = {"text": "pie", "created_at": 1772818200, "kind": "draft"}
    records = [{"op": "u", "before": row, "after": row | {"kind": "post"}}]
    records.append({"op": "d", "before": row | {"kind": "post", "private": True}, "after": None})
    checked = Decoder(ShoutRules(where=(("kind", ("post",)),))).check(records)
    assert (checked.positions.tolist(), checked.retracted) == ([0], None)


def test_flattened_events():
    row = {"text": "pie", "created_at": 1772818200}
    checked = Decoder(ShoutRules()).check([row | {"__deleted": flag} for flag in ("false", "true")])
    assert (checked.positions.tolist(), checked.retracted.positions.tolist()) == ([0], [1])


def outcome(read, record):
    try:
        return read(record)
    except JSON_ERRORS as error:
        return str(error)


@seeded(500)
@given(st.lists(st.sampled_from([*'{}[],"1 ', ',"payload":', ',"schema":', "{}", '{"a":1', "2}"])))
def test_remembering_a_wrappers_schema_changes_no_record(parts):
    for start in ('{"schema":', "{" + " " * 10):
        for end in ("", ',"payload":{}}'):
            record = "".join([start, *parts, end]).encode()
            assert outcome(read_wrapped, record) == outcome(read_json, record)
