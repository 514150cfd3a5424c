import json
import random
import subprocess
import sys

import pytest

from support.stored import tip
from timely_tips.model.errors import InvalidInputError
from timely_tips.state.tips.folder import FolderTips, storing_in
from timely_tips.state.tips.records import TIPS, VENUES, decode_stored, stored_record
from timely_tips.state.tips.store import DamagedStoreError, TipStore

# Each starts with the one before, or ends where a careless key would.
VENUE_IDS = ["v", "v1", "v1\0", "v10", "ÿ" * 200, "7"]

FORKS = """
import os, signal, sys
from pathlib import Path
from timely_tips.state.tips.folder import FolderTips, storing_in
from timely_tips.state.tips.store import TipStore

folder, record = Path(sys.argv[1]), (b"1", b'{"venue_id": "v", "text": "Try the pie"}')
with storing_in(folder) as store:
    store.apply("tips", [record])
reader, store = FolderTips(folder), TipStore(folder / "other")
store.apply("tips", [record])
if os.fork() == 0:
    signal.alarm(30)
    assert list(reader.tips("v")) == list(FolderTips(folder).tips("v")) != []
    sys.exit()  # with all the clean-up that a real exit does
assert os.wait()[1] == 0
store.flush()
"""


def test_it_holds_the_last_sound_record_of_each_id(tmp_path):
    chance, expected = random.Random(0), {}
    with TipStore(tmp_path) as store:
        for turn in range(200):
            records = []
            for id in chance.choices(range(30), k=chance.randrange(8)):
                venue, text = chance.choice(VENUE_IDS), f"text {turn}\n{len(records)}"
                key, sound = tip(f"t{id}", venue, text)
                records.append((key, chance.choice([sound, sound, None, b"{}"])))
                expected[id] = (venue, text) if records[-1][1] == sound else None
            bad = store.apply(TIPS, records)
            assert [records[each.position][1] for each in bad] == [b"{}"] * len(bad)
            held = sorted((id, *place) for id, place in expected.items() if place)
            for venue in VENUE_IDS:
                wanted = [(f"t{id}", text) for id, at, text in held if at == venue]
                assert [(each.id, each.text) for each in store.tips(venue)] == wanted
            assert store.count(TIPS) == len(held)
            assert set(store.venue_ids(10)) == {venue for _, venue, _ in held}


def test_clearing_one_kind_leaves_the_other(tmp_path):
    with TipStore(tmp_path) as store:
        store.apply(TIPS, [tip(1, 7)])
        store.apply(VENUES, [(b"7", b'{"category": "Bar", "lng": 2}')])
        store.write_notes(TIPS, [(b"place", b"5")])
        assert [each.id for each in store.tips("7")] == [1]
        store.clear(TIPS)
        assert (list(store.tips("7")), store.count(TIPS), list(store.notes(TIPS, b""))) == (
            [],
            0,
            [],
        )
        assert (store.venue("7").category, store.venue("7").lon) == ("Bar", 2)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        (b"t1", b"not JSON", "JSON is malformed"),
        (b"t1", b"[]", "Expected `object`"),
        (b"t1", b'{"text": "Try it"}', "venue_id"),
        (b"t1", b'{"venue_id": 1, "text": "\xff"}', "UTF-8"),
        (b"t1", tip("t2", "v")[1], "key must be its id"),
        (b"", tip("", "v")[1], "key must be its id"),
        (b"t1", b'{"x":' + b"[" * 100_000, "recursion|truncated"),
    ],
)
def test_a_bad_record_says_why(key, value, cause):
    with pytest.raises(InvalidInputError, match=cause):
        decode_stored(TIPS, key, value)


def test_unknown_fields_are_not_kept(tmp_path):
    with TipStore(tmp_path) as store:
        store.apply(TIPS, [tip(1, "v", email="ana@example.com")])
        assert [set(json.loads(v)) for v in store.values(TIPS)] == [{"id", "text", "venue_id"}]


def test_a_folders_reader_sees_what_was_stored_once_it_updates(tmp_path):
    reader = FolderTips(tmp_path)
    for text in ("Try the pie", "Try the tart"):
        with storing_in(tmp_path) as store:
            store.apply(TIPS, [stored_record(TIPS, {"id": 1, "venue_id": "v", "text": text})])
        assert text not in [each.text for each in reader.tips("v")]
        reader.update()
        assert [each.text for each in reader.tips("v")] == [text]


def test_damage_is_an_error_and_never_fewer_tips(tmp_path):
    with storing_in(tmp_path) as store:
        store.apply(TIPS, [tip(n, "v", f"{random.random()}") for n in range(5000)])
    (table,) = tmp_path.glob("tips/*.sst")
    content = bytearray(table.read_bytes())
    content[len(content) // 2] ^= 1
    table.write_bytes(content)
    with pytest.raises(DamagedStoreError):
        list(FolderTips(tmp_path).tips("v"))


def test_a_forked_child_reads_on_and_exits_cleanly(tmp_path):
    subprocess.run([sys.executable, "-c", FORKS, tmp_path], check=True, timeout=60)
