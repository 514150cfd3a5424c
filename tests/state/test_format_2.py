"""State stored in format 2 opens, whole, in this and every later release.

Never rewrite format-2/. Its folder and its deployment each took its synthetic shouts, had every
seventh retracted, and were given a venue with two tips, a menu, a blocklist and weights. Its backup
was taken from the folder.
"""

import gzip
import shutil
from pathlib import Path

from support.frozen import ONE_MORE, assert_counts, flags_for, unpacked
from support.kafka import produce, require_kafka
from support.workers import Worker, await_shouts, run, run_json
from timely_tips.streams.broker.local import LocalBroker
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.topics import Cluster, Topics

FROZEN = Path(__file__).with_name("format-2")
SHOUTS = gzip.decompress((FROZEN / "shouts.jsonl.gz").read_bytes()).splitlines()
KEPT = [shout for at, shout in enumerate(SHOUTS) if at % 7]


def assert_whole(location, shouts=KEPT):
    assert_counts(location, shouts)
    flags = flags_for(location)
    assert run_json("phrase", "dovon", *flags)["mentions"] == 0, "the blocklist was lost"
    reply = run_json("score", "--venue-id", "v1", "--at", "2026-03-04T13:00Z", *flags)
    assert reply["open"] is True
    assert {tip["id"]: tip["verdict"] for tip in reply["tips"]} == {
        "t1": "timely",
        "t2": "untimely",
    }
    assert run_json("config", "show", *flags)["weights"]["likes"] == 3


def test_the_folder_opens_and_knows_its_rows(tmp_path):
    folder = unpacked(FROZEN / "learned.tar.gz", tmp_path)
    assert_whole(folder)
    (tmp_path / "grown.jsonl").write_bytes(b"\n".join([*SHOUTS, ONE_MORE]))
    assert run_json("learn", tmp_path / "grown.jsonl", "--data", folder)["shouts"] == 1
    assert_whole(folder, [*KEPT, ONE_MORE])


def test_the_backup_restores(tmp_path):
    run("restore", FROZEN / "backup.zip", "--data", tmp_path)
    assert_whole(tmp_path)


def test_a_deployment_goes_on_from_its_folder_and_from_its_topics_alone(tmp_path):
    require_kafka()
    deployment, shouts = unpacked(FROZEN / "deployment.tar.xz", tmp_path), [*KEPT]
    with LocalBroker(deployment / "broker") as broker:
        cluster = Cluster(Connection(broker.address), Topics("frozen"))
        assert_whole(cluster)
        for _ in ("with its folder", "without"):
            with Worker(cluster, deployment / "worker") as worker:
                produce(cluster, cluster.topics.shouts, [ONE_MORE])
                shouts.append(ONE_MORE)
                await_shouts(cluster, len(shouts))
                worker.stop()
            assert "from the changelog" not in worker.log(), "a stored table was thrown away"
            shutil.rmtree(deployment / "worker")
        assert_whole(cluster, shouts)
        assert run_json("publish", FROZEN / "shouts.jsonl.gz", *flags_for(cluster))["shouts"] == 0
