"""One worker, among misleading variables, on what producers really send."""

import json
import shutil

import pytest

from support.kafka import eventually, flags_of, fresh_cluster, produce, records_in
from support.records import CONTEXT, LocalRegistry, avro_record, avro_serializer
from support.recount import change_of, recount, simple_shouts
from support.topics import recreate
from support.workers import Worker, run, run_json
from timely_tips.streams.kafka.admin import ensure_optional_topics

# Faust would take each of these for a setting of its own.
ENVIRONMENT = {"APP_VERSION": "1.4.2", "BROKER_URL": "kafka://127.0.0.1:1", "PRODUCER_ACKS": "0"}


@pytest.fixture(scope="module")
def cluster(broker):
    return fresh_cluster(broker.address)


@pytest.fixture(scope="module")
def registry():
    with LocalRegistry() as registry:
        yield registry


@pytest.fixture(scope="module")
def worker(cluster, registry, tmp_path_factory):
    flags = ("--roles", "count,refresh", "--partitions", 2, "--schema-registry", registry.url)
    with Worker(cluster, tmp_path_factory.mktemp("count") / "data", *flags, env=ENVIRONMENT) as w:
        yield w.ready()


def settled(cluster):
    return eventually(lambda: (s := run_json("status", *flags_of(cluster)))["lag"] == 0 and s, 120)


def test_retractions_and_changes_leave_what_a_recount_without_them_gives(cluster, worker):
    shouts, edited = simple_shouts(3000), simple_shouts(100, seed=1)
    changes = [change_of(before=shout) for shout in shouts[:200]]
    changes += map(change_of, shouts[200:300], edited)
    produce(cluster, cluster.topics.shouts, shouts + changes)
    ensure_optional_topics(cluster, [cluster.topics.retractions])
    # Taking back a delete brings its shout back.
    produce(cluster, cluster.topics.retractions, [*shouts[300:1000], *changes[:50], b"{"])

    status, left = settled(cluster), shouts[:50] + edited + shouts[1000:]
    assert (status["shouts"], status["retracted"]) == (len(left), 1000)
    found, expected = run_json("phrase", "karan", *flags_of(cluster)), recount(left)["karan"]
    assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
    assert found["by_week"] == [expected["week", week] for week in range(48)]
    (reject,) = records_in(cluster, cluster.topics.rejected)
    assert json.loads(reject.value)["topic"] == cluster.topics.retractions
    assert worker.metric("shouts_retracted_total") == 1000
    assert worker.http("/healthz")[0] == 200


def test_a_registry_that_is_down_delays_counting_and_rejects_nothing(cluster, registry, worker):
    schema = avro_record("Shout", text="string", created_at="string", lang="string", user_id="int")
    serialize = avro_serializer(registry.client, schema)
    values = [serialize(json.loads(shout), CONTEXT) for shout in simple_shouts(100)]
    before, registry.down = settled(cluster), True
    produce(cluster, cluster.topics.shouts, values)
    eventually(lambda: worker.metric("awaiting_registry"))
    assert "waits for the schema registry" in worker.log()
    registry.down = False
    after = settled(cluster)
    assert (after["shouts"], after["rejected"]) == (before["shouts"] + 100, before["rejected"])
    eventually(lambda: not worker.metric("awaiting_registry"))


def test_the_log_says_when_most_shouts_have_no_hour(cluster, worker):
    assert "no local hour" not in worker.log()
    shout = {"text": "tea", "created_at": "2025-03-06T12:00:00+00:00"}
    produce(cluster, cluster.topics.shouts, [json.dumps(shout).encode()] * 300)
    eventually(lambda: "have no local hour" in worker.log())


def test_a_compressed_backlog_is_counted_in_bounded_memory(cluster, worker):
    shout = json.loads(simple_shouts(1)[0]) | {"padding": "x" * 100_000}
    before = settled(cluster)["shouts"]
    options = {"compression_type": "zstd", "batch_size": 50 << 20, "linger_ms": 1000}
    options |= {"max_request_size": 100 << 20}
    produce(cluster, cluster.topics.shouts, [json.dumps(shout).encode()] * 10_000, 0, **options)
    assert settled(cluster)["shouts"] == before + 10_000
    assert worker.peak_megabytes("count") < 900


def test_an_erased_word_leaves_the_changelog_by_the_manuals_steps(cluster, worker, tmp_path):
    def is_in_changelog():
        return any(b"zbigniew" in (r.value or b"") for r in records_in(cluster, changelog))

    shout = b'{"text": "zbigniew", "created_at": "2025-03-06T12:10", "user_id": "z"}'
    changelog, before = cluster.topics.changelog, settled(cluster)["shouts"]
    (tmp_path / "user.jsonl").write_bytes(shout)
    produce(cluster, cluster.topics.shouts, [shout])
    run("retract", tmp_path / "user.jsonl", *flags_of(cluster))
    assert settled(cluster)["shouts"] == before and is_in_changelog()

    worker.stop()
    run("backup", tmp_path / "clean.zip", *flags_of(cluster))
    recreate(cluster, changelog, {"cleanup.policy": "compact"})
    shutil.rmtree(worker.folder)
    run("restore", tmp_path / "clean.zip", *flags_of(cluster))
    worker.start()
    produce(cluster, cluster.topics.shouts, simple_shouts(1))
    assert settled(cluster)["shouts"] == before + 1 and not is_in_changelog()
