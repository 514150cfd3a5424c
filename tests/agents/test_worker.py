"""One worker with all three roles, on Apache Kafka."""

import json
import time

import pytest

from support.asking import ask, request_of
from support.kafka import eventually, flags_of, fresh_cluster, produce, records_in
from support.recount import recount, simple_shouts
from support.topics import create
from support.workers import Worker, await_shouts, failure_of, run, run_json
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import open_admin, open_producer

# One of the poster's examples: "burrito" is only the other burritos.
BURRITOS = [
    json.dumps(
        {
            "text": f"{text}, {user}",
            "created_at": f"2025-{1 + user % 12:02}-{1 + user % 28:02}T{hour + user % 3:02}:15",
            "lang": "en",
            "user_id": user,
        }
    ).encode()
    for user in range(600)
    for text, hour in (("breakfast burrito", 7), ("burrito", 18))
]
SHOUTS = simple_shouts(6000) + BURRITOS
BAD = [b"{", b"", b'{"text": "\xff"}', b'{"text": "x", "created_at": "9999-01-01"}']


@pytest.fixture(scope="module")
def cluster(broker):
    return fresh_cluster(broker.address)


@pytest.fixture(scope="module")
def worker(cluster, tmp_path_factory):
    with Worker(cluster, tmp_path_factory.mktemp("worker") / "data") as worker:
        worker.ready()
        with open_producer(cluster.connection, transactional_id="t") as producer:
            producer.init_transactions()
            for values, end in (
                (SHOUTS[:3000], producer.commit_transaction),
                (SHOUTS[:500], producer.abort_transaction),
            ):
                producer.begin_transaction()
                for value in values:
                    producer.send(cluster.topics.shouts, value)
                producer.flush()
                end()
        produce(cluster, cluster.topics.shouts, SHOUTS[3000:])
        with open_producer(cluster.connection) as producer:
            for value in BAD:
                producer.send(cluster.topics.shouts, value, key=b"bad", partition=2).get(30)
        eventually(lambda: run_json("status", *flags_of(cluster))["lag"] == 0)
        eventually(lambda: worker.metric("model_shouts") == len(SHOUTS))
        yield worker


def test_committed_shouts_count_once_and_aborted_ones_not_at_all(cluster, worker, tmp_path):
    await_shouts(cluster, len(SHOUTS))
    (tmp_path / "shouts.jsonl").write_bytes(b"\n".join(SHOUTS))
    run("learn", tmp_path / "shouts.jsonl", "--data", tmp_path / "learned")
    expected = recount(SHOUTS)["burrito"]
    for source in (flags_of(cluster), ["--data", tmp_path / "learned"]):
        found = run_json("phrase", "burrito", *source)
        assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
        assert found["by_week"] == [expected["week", week] for week in range(48)]


def test_bad_shouts_are_rejected_with_their_reason_and_place(cluster, worker):
    rejects = [json.loads(record.value) for record in records_in(cluster, cluster.topics.rejected)]
    assert [reject["reason"] for reject in rejects] == [
        "invalid_json",
        "empty",
        "invalid_json",
        "implausible_time",
    ]
    source = {(r.partition, r.offset): r.value for r in records_in(cluster, cluster.topics.shouts)}
    assert [source[reject["partition"], reject["offset"]] for reject in rejects] == BAD
    assert run_json("status", *flags_of(cluster))["rejected"]["invalid_json"] == 2
    assert worker.metric("shouts_rejected_total") == len(BAD)


def test_topics_and_http_give_the_same_reply(cluster, worker):
    request = request_of("breakfast burrito", "burrito", at="2026-03-06T08:30", explain=True)

    def verdicts():
        reply = ask(cluster, request | {"id": str(time.time())})
        return {tip["id"]: tip["verdict"] for tip in reply["tips"] + reply["dropped"]}

    def replies_of_one_version():
        status, body = worker.http("/score", json.dumps(request).encode())
        by_http, by_topic = json.loads(body), ask(cluster, request | {"id": str(time.time())})
        is_same = by_http["model"]["version"] == by_topic["model"]["version"]
        return is_same and (status, by_http, by_topic)

    assert verdicts() == {"breakfast burrito": "timely", "burrito": "untimely"}
    status, by_http, by_topic = eventually(replies_of_one_version)
    assert (status, by_http["tips"]) == (200, by_topic["tips"])
    assert worker.http("/score", b"{")[0] == 400
    assert worker.http("/score", b" " * 20_000_000)[0] in (413, 0)  # it may hang up first


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"tips": 3}, "invalid_request"),
        ({"reply_to": "{prefix}.counts-changelog"}, "invalid_request"),
        ({"reply_to": "{prefix}.replies.absent"}, "invalid_request"),
        ({"reply_partition": 99}, "invalid_request"),
        ({"at": "2026-03-06T08:30:00Z"}, "no_timezone"),
    ],
)
def test_a_bad_request_gets_an_error_on_the_reply_topic(cluster, worker, fields, code):
    if "reply_to" in fields:
        fields = {"reply_to": fields["reply_to"].format(prefix=cluster.topics.prefix)}
    assert ask(cluster, request_of("tea") | fields)["error"]["code"] == code


def test_a_reply_goes_where_it_is_asked_and_one_too_large_becomes_an_error(cluster, worker):
    topic = cluster.topics.replies + ".web"
    create(cluster, topic, 3, {"max.message.bytes": "2000"})
    routing = {"reply_to": topic, "reply_partition": 2}
    assert ask(cluster, request_of("tea") | routing, topic)["tips"]
    large = request_of(*(f"tea {number}" for number in range(100)))
    assert ask(cluster, large | routing, topic)["error"]["code"] == "too_large"
    with open_admin(cluster.connection) as admin:
        admin.create_partitions({topic: 5})
        eventually(lambda: describe_topic(admin, topic).partitions == 5)
    assert ask(cluster, request_of("tea") | routing | {"reply_partition": 4}, topic)["tips"]
    assert {record.partition for record in records_in(cluster, topic)} == {2, 4}


def test_refreshes_go_on_while_the_stream_is_quiet(cluster, worker):
    first = await_shouts(cluster, len(SHOUTS))
    eventually(lambda: await_shouts(cluster, len(SHOUTS)).refreshed_at > first.refreshed_at)


def test_only_our_own_pages_are_served(worker):
    assert "Serving on http://127.0.0.1:" in worker.log()
    assert worker.http("/healthz")[0] == 200
    assert worker.metric("shouts_total", language="en") == len(SHOUTS)
    assert worker.metric("role_restarts_total") == 0
    assert [worker.http(path)[0] for path in ("/table/", "/table/counts/", "/router/")] == [404] * 3


def test_group_offsets_are_committed_for_lag_dashboards(cluster, worker):
    with open_admin(cluster.connection) as admin:
        group = cluster.topics.group("count")
        offsets = admin.list_group_offsets(group)[group]
    assert sum(committed.offset for committed in offsets.values()) > len(SHOUTS)


def test_a_second_process_on_the_folder_is_told_so(worker):
    assert "worker's folder" in failure_of("learn", "--data", worker.folder)
    with Worker(worker.cluster, worker.folder) as second:
        assert second.process.wait(60) == 1
    assert f"in use by another timely-tips process (id {worker.process.pid})" in worker.log()
