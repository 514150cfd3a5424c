"""A worker stops, with the cause and the cure, where going on would be silently wrong."""

import json
import sys
from pathlib import Path

import pytest

from support.kafka import eventually, flags_of, produce, records_in
from support.recount import simple_shouts
from support.topics import EAGER_COMPACTION, delete_records_before, recreate, set_topic_settings
from support.workers import Worker, await_shouts, run, run_json
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.connect import open_producer

SHOUTS = simple_shouts(300)


@pytest.fixture
def worker(cluster, tmp_path):
    """It has counted 100 shouts, of a topic that no longer started at offset 0."""
    ensure_topics(cluster, partitions=1)
    produce(cluster, cluster.topics.shouts, SHOUTS[:150])
    delete_records_before(cluster, cluster.topics.shouts, 0, 50)
    with Worker(cluster, tmp_path / "data", "--roles", "count,refresh") as worker:
        await_shouts(cluster, 100)
        yield worker


def assert_halts(worker, *words):
    assert worker.process.wait(90) == 1
    assert all(word in worker.log() for word in words), worker.log()


def test_retention_past_the_resume_point(cluster, worker):
    worker.stop()
    produce(cluster, cluster.topics.shouts, SHOUTS[150:])
    delete_records_before(cluster, cluster.topics.shouts, 0, 200)
    assert_halts(worker.start(), "deleted offsets 150 to 199", "--accept-gaps")
    worker.start("--accept-gaps")
    await_shouts(cluster, 200)


def test_a_recreated_shouts_topic(cluster, worker):
    recreate(cluster, cluster.topics.shouts)
    produce(cluster, cluster.topics.shouts, SHOUTS)
    assert_halts(worker, "deleted and created again", "--accept-gaps")
    worker.start("--accept-gaps")
    await_shouts(cluster, 400)


def test_a_recreated_changelog_is_refilled_from_the_workers_folder(cluster, worker, tmp_path):
    delete_records_before(cluster, cluster.topics.shouts, 0, 150)
    recreate(cluster, cluster.topics.changelog, {"cleanup.policy": "compact"})
    assert_halts(worker, "may hold the only copy", "timely-tips backup")
    run("backup", tmp_path / "backup", "--data", worker.folder)
    run("restore", tmp_path / "backup", *flags_of(cluster))
    produce(cluster, cluster.topics.shouts, SHOUTS[150:])
    with Worker(cluster, tmp_path / "new", "--roles", "count,refresh"):
        await_shouts(cluster, 250)


def test_state_of_a_newer_format(cluster, worker):
    manifest = json.dumps({"format": 99, "tokeniser": 1}).encode()
    with open_producer(cluster.connection) as producer:
        producer.send(cluster.topics.changelog, manifest, key=b"segment s 0 1 w manifest")
    assert_halts(worker, "has format 99", "Upgrade")


def test_retention_on_a_partition_from_which_nothing_was_counted(cluster, tmp_path):
    ensure_topics(cluster, partitions=2)
    produce(cluster, cluster.topics.shouts, SHOUTS[:10], partition=0)
    with Worker(cluster, tmp_path / "data", "--roles", "count") as worker:
        eventually(lambda: worker.metric("shouts_total") == 10)
        worker.stop()
        produce(cluster, cluster.topics.shouts, SHOUTS, partition=1)
        delete_records_before(cluster, cluster.topics.shouts, 1, 200)
        assert_halts(worker.start(), "deleted offsets 0 to 199", "partition 1")


def test_a_compacted_shouts_topic(cluster, tmp_path):
    topic = cluster.topics.shouts
    ensure_topics(cluster, partitions=1)
    set_topic_settings(cluster, topic, {"cleanup.policy": "compact"} | EAGER_COMPACTION)

    def is_compacted():  # each new record closes a segment, which Kafka may then clean
        with open_producer(cluster.connection) as producer:
            offset = producer.send(topic, SHOUTS[0], key=b"one user").get(30).offset
        return len(records_in(cluster, topic)) <= offset

    with Worker(cluster, tmp_path / "data", "--roles", "count") as worker:
        eventually(is_compacted)
        assert_halts(worker, "is compacted", "--accept-compaction")
        set_topic_settings(cluster, topic, {"cleanup.policy": "delete"})
        assert_halts(worker.start(), "Compaction deleted")
        worker.start("--accept-compaction")
        eventually(lambda: worker.metric("shouts_total") == len(records_in(cluster, topic)))


def test_a_broker_upgrade_that_gives_topics_ids_is_no_new_topic(cluster, tmp_path):
    old_broker = tmp_path / "old broker"
    old_broker.touch()
    command = (sys.executable, Path(__file__).with_name("worker_without_topic_ids.py"))
    flags = ("--roles", "count,refresh", "--partitions", 1)
    env = {"OLD_BROKER": str(old_broker)}
    with Worker(cluster, tmp_path / "data", *flags, command=command, env=env) as worker:
        produce(worker.ready().cluster, cluster.topics.shouts, SHOUTS[:100])
        assert list(await_shouts(cluster, 100).ends) == [f"{cluster.topics.shouts}@/0"]
        old_broker.unlink()
        produce(cluster, cluster.topics.shouts, SHOUTS[100:])
        await_shouts(cluster, 300)
        assert run_json("status", *flags_of(cluster))["lag"] == 0
        assert worker.process.poll() is None


def test_a_field_map_that_matches_nothing(cluster, tmp_path):
    ensure_topics(cluster, partitions=1)
    produce(cluster, cluster.topics.shouts, SHOUTS[:5])
    with Worker(cluster, tmp_path / "data", "--roles", "count", "--field", "text=a.b") as worker:
        assert_halts(worker, "user_id", "--field")
    assert not records_in(cluster, cluster.topics.rejected)
