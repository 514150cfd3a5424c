import gzip
import subprocess

import pytest

from support.kafka import eventually
from support.recount import recount, simple_shouts
from support.workers import COMMAND, failure_of, run, run_json
from timely_tips.model.counting.chain import BLOCK
from timely_tips.state.rocks import read_rocks
from timely_tips.state.segments import SegmentStore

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
