"""A worker stops, with the cause and the cure, where going on would be silently wrong."""

import json

import pytest

from support.kafka import flags_of, produce
from support.recount import simple_shouts
from support.topics import delete_records_before, recreate
from support.workers import Worker, await_shouts, run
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
