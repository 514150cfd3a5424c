"""The score role under what peers may send."""

import json
import resource
import sys
import time
from contextlib import ExitStack

import pytest
from confluent_kafka import Producer

from support.kafka import eventually, fresh_cluster, records_in
from support.uploads import stalled_upload
from support.workers import Worker
from timely_tips.streams.kafka.connect import open_producer

CAP = 1 << 30
REQUEST = {"at": "2026-03-06T08:30", "tips": [{"id": 1, "text": "Get the pancakes"}]}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@pytest.fixture(scope="module")
def worker(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped") / "worker"
    with Worker(fresh_cluster(broker.address), folder, "--roles", "score") as running:
        resource.prlimit(running.ready().pid_of("score"), resource.RLIMIT_DATA, (CAP, CAP))
        yield running


def assert_within_cap(worker):
    assert worker.peak_megabytes("score") < CAP >> 20
    assert worker.metric("role_restarts_total") == 0


def test_a_compressed_backlog_larger_than_the_cap_is_answered(worker):
    cluster, number = worker.cluster, 12_000
    producer = Producer(
        {
            "bootstrap.servers": cluster.connection.brokers,
            "compression.type": "zstd",
            "batch.size": 50_000_000,
            "message.max.bytes": 50_000_000,
            "linger.ms": 1000,
            "transactional.id": cluster.topics.prefix,  # so that they all appear at once
            "transaction.timeout.ms": 600_000,
        }
    )
    producer.init_transactions()
    producer.begin_transaction()
    request = json.dumps(REQUEST | {"id": 1, "timeout_ms": 600_000}).encode() + b" " * 100_000
    for sent in range(number):
        producer.produce(cluster.topics.requests, request, partition=0)
        if sent % 400 == 0:
            producer.flush()
    producer.commit_transaction()
    answered = {"interface": "kafka", "outcome": "ok"}
    eventually(
        lambda: time.sleep(0.5) or worker.metric("requests_total", **answered) >= number, 300
    )
    assert_within_cap(worker)


def test_two_hundred_stalled_uploads_cost_no_other_request(worker):
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(stalled_upload(worker.port, 4 << 20))
        assert worker.http("/score", json.dumps(REQUEST | {"id": 1}).encode())[0] == 200
        assert_within_cap(worker)


def test_a_request_with_no_timestamp_has_not_expired(worker):
    cluster = worker.cluster
    with open_producer(cluster.connection) as producer:
        request = json.dumps(REQUEST | {"id": "timeless"}).encode()
        assert (
            producer.send(cluster.topics.requests, request, timestamp_ms=-1).get(30).timestamp == -1
        )
    replies = cluster, cluster.topics.replies
    (reply,) = eventually(lambda: [r for r in records_in(*replies) if r.key == b"timeless"])
    assert json.loads(reply.value)["tips"]
