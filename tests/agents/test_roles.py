"""Roles that run apart, crash and take over from one another."""

import json
import os
import signal
import time

from support.asking import ask, replies_in, request_of
from support.kafka import eventually, produce, records_in
from support.recount import simple_shouts
from support.workers import Worker, await_shouts
from timely_tips.agents.runtime import heartbeats
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.connect import open_producer

SHOUTS = simple_shouts(200)


def test_another_refresher_takes_over_and_a_scorer_needs_neither(cluster, tmp_path):
    with (
        Worker(cluster, tmp_path / "a", "--roles", "count,refresh") as first,
        Worker(cluster, tmp_path / "b", "--roles", "refresh") as second,
    ):
        first.ready(), second.ready()
        produce(cluster, cluster.topics.shouts, SHOUTS[:100])
        before = await_shouts(cluster, 100)
        eventually(lambda: sum(w.metric("refresher_active") for w in (first, second)) == 1)
        assert second.http("/score", b"{}")[0] == 404

        produce(cluster, cluster.topics.shouts, SHOUTS[100:])
        eventually(lambda: first.metric("shouts_total") == 200)
        active, standby = (first, second) if first.metric("refresher_active") else (second, first)
        active.kill()
        eventually(lambda: standby.metric("refresher_active"))
        eventually(lambda: await_shouts(cluster, 200).epoch > before.epoch)
        assert await_shouts(cluster, 200).number > before.number

    with Worker(cluster, tmp_path / "c", "--roles", "score"):
        assert ask(cluster, request_of("tea"))["model"]["shouts"] == 200


def test_every_request_is_answered_across_a_scorers_crash(cluster, tmp_path):
    requests = [request_of("tea", "cake", timeout_ms=600_000) for _ in range(600)]
    with (
        Worker(cluster, tmp_path / "a", "--roles", "score") as first,
        Worker(cluster, tmp_path / "b", "--roles", "score") as second,
    ):
        first.ready(), second.ready()
        with open_producer(cluster.connection) as producer:
            for number, request in enumerate(requests):
                producer.send(
                    cluster.topics.requests, json.dumps(request).encode(), partition=number % 6
                )
                time.sleep(0.002)
                if number == 300:
                    first.kill()
        eventually(lambda: len(replies_in(cluster)) == len(requests))
    assert all(reply["tips"] for reply in replies_in(cluster).values())


def test_a_new_request_overtakes_an_expired_backlog(cluster, tmp_path):
    ensure_topics(cluster, partitions=1)
    an_hour_ago = int(time.time() - 3000) * 1000
    with open_producer(cluster.connection, linger_ms=50) as producer:
        for _ in range(10_000):
            stale = json.dumps(request_of("tea")).encode()
            producer.send(cluster.topics.requests, stale, timestamp_ms=an_hour_ago)
    fresh = request_of("tea", timeout_ms=600_000)
    produce(cluster, cluster.topics.requests, [json.dumps(fresh).encode()])
    with Worker(cluster, tmp_path / "a", "--roles", "score") as worker:
        eventually(lambda: worker.metric("requests_total", outcome="expired") == 10_000)
        eventually(lambda: len(replies_in(cluster)) == 10_001)
    keys = [record.key.decode() for record in records_in(cluster, cluster.topics.replies)]
    assert keys.index(fresh["id"]) < 3000


def test_sigterm_checkpoints_what_was_read(cluster, tmp_path):
    with Worker(cluster, tmp_path / "a", "--roles", "count", refresh_seconds=60) as worker:
        produce(worker.ready().cluster, cluster.topics.shouts, SHOUTS[:1], partition=0)
        eventually(lambda: worker.metric("shouts_total") == 1)
        produce(cluster, cluster.topics.shouts, SHOUTS[1:], partition=0)
        eventually(lambda: worker.metric("lag_records") + worker.metric("shouts_total") >= 200)
        time.sleep(0.5)  # lag shows a fetch before the agent has it; a checkpoint is due after 2 s
        assert worker.stop() == 0
    with Worker(cluster, tmp_path / "b", "--roles", "refresh"):
        await_shouts(cluster, 200)


def test_a_stalled_role_fails_the_health_check(cluster, tmp_path):
    with Worker(cluster, tmp_path / "a", "--roles", "score,count") as worker:
        assert worker.ready().http("/healthz")[0] == 200
        os.kill(worker.pid_of("count"), signal.SIGSTOP)
        eventually(lambda: worker.http("/healthz")[0] == 503, 3 * heartbeats.HEALTHY_SECONDS)
        assert worker.http("/healthz")[1] == b"stalled: count\n"
        assert ask(cluster, request_of("tea"))["tips"]
        assert worker.log().count("score: Partitions") == 1  # the counter's eviction paused nothing
