"""State stored in format 1 opens, whole, in this and every later release.

Never rewrite format-1/. Its folder was learned from its synthetic shouts, and its backup taken from
that folder. Its deployment is the data of a stopped broker and worker that had counted those shouts
45 times. The shouts topic has since expired, so nothing can be counted again.
"""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from support.counting import tally_of
from support.frozen import ONE_MORE, assert_counts, unpacked
from support.kafka import produce, require_kafka
from support.recount import recount
from support.workers import Worker, await_shouts, run, run_json
from timely_tips.model.counting.slots import format_1_slots, hour_parts, is_week_slot
from timely_tips.model.counting.tally import total
from timely_tips.state import formats
from timely_tips.state.rocks import read_rocks
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.broker.local import LocalBroker
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.topics import Cluster, Topics

FROZEN = Path(__file__).with_name("format-1")
SHOUTS = gzip.decompress((FROZEN / "shouts.jsonl.gz").read_bytes()).splitlines()


@pytest.fixture
def folder(tmp_path):
    return unpacked(FROZEN / "learned.tar.gz", tmp_path)


def assert_whole(location, shouts=SHOUTS):
    assert_counts(location, shouts)


def test_the_model_opens(folder):
    assert_whole(folder)


def test_a_phrase_of_one_voice_keeps_its_counts_and_shows_once_others_use_it(folder, tmp_path):
    run("learn", "--data", folder)
    assert run_json("phrase", "night owl", "--data", folder)["mentions"] == 0
    more = [json.loads(ONE_MORE) | {"text": "night owl", "user_id": user} for user in range(10)]
    (tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, more)))
    run("learn", tmp_path / "more.jsonl", "--data", folder)
    assert run_json("phrase", "night owl", "--data", folder)["mentions"] == 50


def test_a_kept_menu_holds(folder):
    shutil.copy(FROZEN / "menu.json", folder)
    run("learn", "--data", folder)
    blick, zorp = (run_json("phrase", dish, "--data", folder) for dish in ("blick", "zorp"))
    assert blick["timeliness"][19] > 0 > blick["timeliness"][8]
    assert zorp["seasonality"][10] > 0 > zorp["seasonality"][30]


def test_the_backup_restores(tmp_path):
    run("restore", FROZEN / "backup.zip", "--data", tmp_path)
    assert_whole(tmp_path)


@pytest.mark.parametrize("tokenisers_later", [0, 1])
def test_learning_goes_on_from_the_stored_counts(folder, tmp_path, monkeypatch, tokenisers_later):
    monkeypatch.setattr(formats, "TOKENISER_VERSION", formats.TOKENISER_VERSION + tokenisers_later)
    (tmp_path / "grown.jsonl").write_bytes(b"\n".join([*SHOUTS, ONE_MORE]))
    assert run_json("learn", tmp_path / "grown.jsonl", "--data", folder)["shouts"] == 1
    assert_whole(folder, [*SHOUTS, ONE_MORE])


def test_a_deployment_goes_on_from_its_folder_and_from_its_topics_alone(tmp_path):
    require_kafka()
    deployment, shouts = unpacked(FROZEN / "deployment.tar.xz", tmp_path), SHOUTS * 45
    folder = deployment / "worker"
    run("backup", tmp_path / "backup.zip", "--data", folder)
    run("restore", tmp_path / "backup.zip", "--data", tmp_path / "restored")
    assert_whole(tmp_path / "restored", shouts)

    with LocalBroker(deployment / "broker") as broker:
        cluster = Cluster(Connection(broker.address), Topics("frozen"))
        assert_whole(cluster, shouts)  # the stored snapshot and its deltas
        for _ in ("with its folder", "without"):
            with Worker(cluster, folder) as worker:
                produce(cluster, cluster.topics.shouts, [ONE_MORE])
                shouts.append(ONE_MORE)
                await_shouts(cluster, len(shouts))
                worker.stop()
            assert_whole(cluster, shouts)
            assert "from the changelog" not in worker.log(), "a stored table was thrown away"
            shutil.rmtree(folder)


def test_the_same_shouts_still_give_the_same_ids_and_slots(folder):
    """Or else old and new counts of one phrase, place or language would not add up."""
    with read_rocks(folder / "segments") as db:
        store = SegmentStore(db)
        stored = total(
            chunk for link in store.chain(*store.sources()) for chunk in store.chunks(link)
        )
    counted = tally_of(map(json.loads, SHOUTS)).select(stored.ids)
    assert counted.ids.tolist() == stored.ids.tolist()
    rows, slots, _ = counted.cells()
    as_before = {
        cell
        for anonymous in (False, True)
        for cell in zip(rows, format_1_slots(slots) | 8 * anonymous, strict=True)
    }
    rows, slots, _ = stored.cells()
    # A time of exactly 00:00:00 is now taken for a bare date.
    kept = is_week_slot(slots) | (hour_parts(slots).bucket % 24 > 0)
    assert as_before >= set(zip(rows[kept], slots[kept], strict=True))


def test_shouts_counted_in_format_1_can_be_retracted(folder, tmp_path):
    taken, kept = SHOUTS[::7], [shout for at, shout in enumerate(SHOUTS) if at % 7]
    (tmp_path / "all.jsonl").write_bytes(b"\n".join(SHOUTS))
    (tmp_path / "taken.jsonl").write_bytes(b"\n".join(taken))
    run("learn", tmp_path / "all.jsonl", "--data", folder)  # adds nothing, but shows which rows
    run("retract", tmp_path / "taken.jsonl", "--data", folder)
    assert run_json("status", "--data", folder)["shouts"] == len(kept)
    found, expected = run_json("phrase", "dawnish", "--data", folder), recount(kept)["dawnish"]
    assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
    assert found["by_week"] == [expected["week", week] for week in range(48)]
