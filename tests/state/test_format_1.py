"""State stored in format 1 opens, whole, in this and every later release.

Never rewrite format-1/. Its folder was learned from its synthetic shouts, and its backup taken from
that folder. The backup's records are also those of a changelog.
"""

import gzip
import json
import tarfile
from pathlib import Path

import pytest

from support.counting import tally_of
from support.recount import recount
from support.workers import run, run_json
from timely_tips.model.counting.tally import total
from timely_tips.state import formats
from timely_tips.state.rocks import read_rocks
from timely_tips.state.segments import SegmentStore

FROZEN = Path(__file__).with_name("format-1")
SHOUTS = gzip.decompress((FROZEN / "shouts.jsonl.gz").read_bytes()).splitlines()


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(FROZEN / "learned.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "learned"


def assert_whole(folder, shouts=SHOUTS):
    assert run_json("status", "--data", folder)["shouts"] == len(shouts)
    found, expected = run_json("phrase", "dawnish", "--data", folder), recount(shouts)["dawnish"]
    assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
    assert found["by_week"] == [expected["week", week] for week in range(48)]
    assert found["timeliness"][6] > 0 > found["timeliness"][18]
    assert run_json("phrase", "night owl", "--data", folder)["mentions"] == 40


def test_the_model_opens(folder):
    assert_whole(folder)


def test_the_backup_restores(tmp_path):
    run("restore", FROZEN / "backup.zip", "--data", tmp_path)
    assert_whole(tmp_path)


@pytest.mark.parametrize("tokenisers_later", [0, 1])
def test_learning_goes_on_from_the_stored_counts(folder, tmp_path, monkeypatch, tokenisers_later):
    monkeypatch.setattr(formats, "TOKENISER_VERSION", formats.TOKENISER_VERSION + tokenisers_later)
    more = b'{"text": "dawnish", "created_at": "2026-03-06T06:10:00-05:00", "lang": "en"}'
    (tmp_path / "grown.jsonl").write_bytes(b"\n".join([*SHOUTS, more]))
    assert run_json("learn", tmp_path / "grown.jsonl", "--data", folder)["shouts"] == 1
    assert_whole(folder, [*SHOUTS, more])


def test_the_same_shouts_still_give_the_same_ids_and_slots(folder):
    """Or else old and new counts of one phrase, place or language would not add up."""
    with read_rocks(folder / "segments") as db:
        store = SegmentStore(db)
        stored = total(
            chunk for link in store.chain(*store.sources()) for chunk in store.chunks(link)
        )
    counted = tally_of(map(json.loads, SHOUTS)).select(stored.ids)
    assert counted.ids.tolist() == stored.ids.tolist()
    assert set(zip(*counted.cells()[:2], strict=True)) >= set(zip(*stored.cells()[:2], strict=True))
