import csv
import gzip
import json
import resource
import subprocess
from contextlib import closing
from datetime import datetime
from unittest.mock import DEFAULT, patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from support.damage import cut_manifests
from support.kafka import eventually
from support.recount import recount, simple_shouts
from support.workers import COMMAND, failure_of, run, run_json
from timely_tips.cli.main import main
from timely_tips.model.counting.chain import BLOCK
from timely_tips.state.folder.fingerprints import FINGERPRINT_PREFIX
from timely_tips.state.rocks import open_rocks, read_rocks, records_under
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.tips.folder import stored_in

SHOUTS = simple_shouts(500)


@pytest.fixture
def learn(tmp_path):
    def learn(values, *flags):
        (tmp_path / "shouts.jsonl").write_bytes(b"\n".join(values) + b"\n")
        return run_json("learn", tmp_path / "shouts.jsonl", "--data", tmp_path / "data", *flags)

    return learn


def test_a_file_counts_once_and_a_grown_one_adds_its_new_rows(learn, tmp_path):
    assert learn(SHOUTS[:300])["shouts"] == 300
    assert learn(SHOUTS[:300])["shouts"] == 0
    assert learn(SHOUTS)["shouts"] == 200
    (tmp_path / "copy.gz").write_bytes(gzip.compress(b"\r\n".join(SHOUTS)))
    assert run_json("learn", tmp_path / "copy.gz", "--data", tmp_path / "data")["shouts"] == 0
    found = run_json("phrase", "karan", "--data", tmp_path / "data")
    assert found["by_week"] == [recount(SHOUTS)["karan"]["week", week] for week in range(48)]


def test_rows_are_known_in_any_order_and_format(learn, tmp_path):
    rows = list(map(json.loads, SHOUTS))
    assert learn(SHOUTS[200::-1])["shouts"] == 201
    assert learn(SHOUTS[300::-1])["shouts"] == 100  # newest first, and grown
    with (tmp_path / "rows.csv").open("w") as file:
        table = [
            (row["user_id"], datetime.fromisoformat(row["created_at"]).timestamp(), row["text"])
            for row in rows[:400]
        ]
        csv.writer(file, delimiter=";").writerows([("User ID", "Timestamp", "Message"), *table])
    assert (
        run_json("learn", tmp_path / "rows.csv", "--data", tmp_path / "data")["total_shouts"] == 400
    )
    timed = [row | {"created_at": datetime.fromisoformat(row["created_at"])} for row in rows]
    pq.write_table(pa.Table.from_pylist(timed), tmp_path / "rows.parquet")
    assert (
        run_json("learn", tmp_path / "rows.parquet", "--data", tmp_path / "data")["shouts"] == 100
    )


def test_identical_rows_of_one_file_all_count_and_other_peoples_are_their_own(learn):
    def row(**fields):
        return json.dumps({"text": "pie", "created_at": "2026-03-06"} | fields).encode()

    assert learn([row()] * 2)["shouts"] == 2
    assert learn([row()] * 3)["shouts"] == 1
    assert learn([row(user_id=1), row(country="JP"), row(lat=1, lon=2)])["shouts"] == 3


@pytest.mark.parametrize("most_bytes", [2_000, 60_000])
def test_a_failed_write_is_explained_and_loses_nothing(learn, tmp_path, most_bytes):
    learn(SHOUTS[:10])
    (tmp_path / "many").write_bytes(b"\n".join(many := simple_shouts(20_000)))
    ran = subprocess.run(
        [*COMMAND, "learn", tmp_path / "many", "--data", tmp_path / "data"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        capture_output=True,
        text=True,
    )
    assert "Cannot write to" in ran.stderr and "File too large" in ran.stderr
    assert ran.returncode == 1 and "Traceback" not in ran.stderr
    assert run_json("status", "--data", tmp_path / "data")["shouts"] == 10
    assert learn(many)["total_shouts"] == len(many)


def test_tips_and_venues_are_stored_beside_a_model(tmp_path):
    (tmp_path / "tips").write_text("id,venue_id,text,kind\n1,v1,Pie,food\n2,v1,Tea,drink\n")
    (tmp_path / "venues").write_text('{"results": [{"fsq_id": "v1", "category": "Bakery"}]}')
    data = tmp_path / "data"
    assert (
        run_json("learn", "--tips", tmp_path / "tips", "--where", "kind=food", "--data", data)[
            "tips"
        ]
        == 1
    )
    assert run_json("learn", "--venues", tmp_path / "venues", "--data", data)["venues"] == 1
    with stored_in(data) as store:
        assert [tip.text for tip in store.tips("v1")] == ["Pie"] and store.venue("v1")
    assert run_json("status", "--data", data)["shouts"] == 0


def test_counts_that_came_without_their_fingerprints_are_told_of(learn, tmp_path):
    learn(SHOUTS[:10])
    with closing(open_rocks(tmp_path / "data" / "segments")) as db:
        for key, _ in list(records_under(db, FINGERPRINT_PREFIX)):
            del db[key]
    arguments = ["learn", str(tmp_path / "shouts.jsonl"), "--data", str(tmp_path / "data")]
    assert "no record of which rows 10 of" in CliRunner().invoke(main, arguments).stderr


def test_one_author_for_every_shout_is_told_of(tmp_path):
    rows = [json.dumps(json.loads(shout) | {"user_id": "app"}) for shout in simple_shouts(2000)]
    told = CliRunner().invoke(main, ["learn", "-", "--data", str(tmp_path)], "\n".join(rows))
    assert "`user_id` the same in every shout" in told.stderr


def test_windows_of_one_file_count_each_shout_once(learn):
    early = learn(SHOUTS, "--until", "2024-01-01")["shouts"]
    assert 0 < early < 500
    assert learn(SHOUTS, "--since", "2024-01-01")["shouts"] == 500 - early
    assert learn(SHOUTS)["total_shouts"] == 500


def test_a_file_with_no_usable_row_is_an_error_each_time(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "created_at": "9999-01-01"}\n')
    first = failure_of("learn", tmp_path / "bad.jsonl", "--data", tmp_path / "data")
    assert "line 1: the year 9999" in first
    assert "no usable row" in failure_of(
        "learn", tmp_path / "bad.jsonl", "--data", tmp_path / "data"
    )


def test_others_can_read_while_it_runs_and_it_resumes_after_a_kill(learn, tmp_path):
    data, many = tmp_path / "data", SHOUTS * 200
    learn(SHOUTS[:10])

    def counted():
        with read_rocks(data / "segments") as db:
            store = SegmentStore(db)
            return sum(map(store.end, store.sources()))

    arguments = [*COMMAND, "learn", "-", "--data", data]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as learning:
        try:
            learning.stdin.write(b"\n".join(many[:-1]) + b"\n")
            eventually(lambda: counted() >= BLOCK)
            assert run_json("status", "--data", data)["shouts"] == 10
            assert "in use by another" in failure_of("learn", "--data", data)
        finally:
            learning.kill()
    resumed = learn(many)
    assert (resumed["total_shouts"], resumed["already_learned"] >= BLOCK) == (len(many), True)


def test_a_missing_or_damaged_model_says_what_to_do(learn, tmp_path):
    assert "holds no model" in failure_of("status", "--data", tmp_path / "data")
    learn(SHOUTS)
    (tmp_path / "data" / "model").write_bytes(b"\xff junk")
    assert "is damaged" in failure_of("status", "--data", tmp_path / "data")
    (tmp_path / "data" / "model").unlink()
    run("learn", "--data", tmp_path / "data")
    assert run_json("status", "--data", tmp_path / "data")["shouts"] == 500


def flip_a_byte(pattern):
    def damage(folder):
        file = max(folder.rglob(pattern), key=lambda file: file.stat().st_size)
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content)

    return damage


@pytest.mark.parametrize("damage", [cut_manifests, flip_a_byte("*.sst"), flip_a_byte("MANIFEST*")])
def test_damaged_counts_are_refused_and_left_as_they_are(learn, tmp_path, damage):
    learn(SHOUTS)
    damage(data := tmp_path / "data")
    files = {file: file.read_bytes() for file in (data / "model", *data.rglob("*.sst"))}
    assert "is damaged" in failure_of("learn", "--data", data)
    assert "is damaged" in failure_of("backup", tmp_path / "backup.zip", "--data", data)
    assert files == {file: file.read_bytes() for file in files}


def test_a_file_that_a_writer_replaces_meanwhile_is_no_damage(learn, tmp_path):
    learn(SHOUTS)
    answers = [Exception("Corruption: Can't access /000036.sst"), DEFAULT]
    with patch("timely_tips.state.rocks.read_rocks", wraps=read_rocks, side_effect=answers):
        assert run_json("backup", tmp_path / "b.zip", "--data", tmp_path / "data")["shouts"] == 500


def test_a_phrase_loses_only_two_mentions_however_many_runs_share_them(learn, tmp_path):
    for day in range(1, 7):
        shout = {"text": "lobster roll", "created_at": f"2026-03-0{day}T12:00", "lang": "en"}
        learn([json.dumps(shout | {"user_id": user}).encode() for user in (day, 100 + day)])
    assert sum(run_json("phrase", "lobster roll", "--data", tmp_path / "data")["by_week"]) == 10


def test_a_damaged_gate_is_named_and_learning_goes_on(learn, tmp_path):
    learn(SHOUTS[:300])
    sketch = tmp_path / "data" / "gate"
    sketch.write_bytes(sketch.read_bytes()[:-9])
    command = [*COMMAND, "learn", "-", "--data", tmp_path / "data"]
    said = subprocess.run(command, input=b"\n".join(SHOUTS), capture_output=True).stderr.decode()
    assert "gate is damaged" in said and "The model now has 500." in said


def test_a_folder_keeps_its_menu_until_another_is_given(learn, tmp_path):
    def learn_menu(row):
        (tmp_path / "menu.csv").write_text(f"dish,meals\n{row}\n")
        learn(SHOUTS[:300], "--menu", tmp_path / "menu.csv")

    def verdict():
        reply = run_json("score", "blick", "--at", "2026-03-04T19:30", "--data", tmp_path / "data")
        return reply["tips"][0]["verdict"]

    learn_menu("blick,dinner")
    learn(SHOUTS)
    assert verdict() == "timely"
    (tmp_path / "data" / "menu.json").write_text('{"entries": [["bli')
    assert "stored menu cannot be used" in failure_of("learn", "--data", tmp_path / "data")
    learn_menu("zorp,dinner")
    assert verdict() == "neutral"


def test_a_folder_keeps_its_blocklist_until_that_is_deleted(learn, tmp_path):
    def mentions():
        return sum(run_json("phrase", "karan", "--data", tmp_path / "data")["by_week"])

    (tmp_path / "blocked.txt").write_text("karan\n")
    learn(SHOUTS[:300], "--blocklist", tmp_path / "blocked.txt")
    learn(SHOUTS)
    assert mentions() == 0
    (tmp_path / "data" / "blocklist").write_bytes(b"\xef\xbb\xbfkaran\r\n\r\npie\r\n")  # edited
    learn(SHOUTS)
    assert mentions() == 0
    (tmp_path / "data" / "blocklist").unlink()
    learn(SHOUTS)
    assert mentions() > 0
