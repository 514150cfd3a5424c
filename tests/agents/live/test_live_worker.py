"""One running deployment whose tips, venues and settings change under it."""

import json
import shutil
import subprocess
import sys

import pytest

from support.kafka import eventually, flags_of, fresh_cluster, records_in
from support.stored import held_by, store_tips, tip
from support.workers import Worker, await_shouts, failure_of, run, run_json
from timely_tips import Scorer
from timely_tips.streams.client import Client
from timely_tips.streams.kafka.connect import open_admin

AT = "2026-03-06T08:30"
TEXTS = ["Get the pancakes", "Order the ribeye steak", "More seats upstairs", "Try the zorblat"]

FORKS = """
import os, signal, sys, time
from timely_tips import Scorer, TimelyTipsError

def ask(venue=None):
    return scorer.score(None if venue else ["Try it"], venue=venue, at="2026-03-06T08:30")

def follows():
    first = ask().model.refreshed_at
    while ask().model.refreshed_at == first:
        time.sleep(0.05)
    assert ask({"id": "fork"}).tips

def is_told_that_it_cannot_copy():
    try:
        ask({"id": "fork"})
    except TimelyTipsError as error:
        assert "after forking" in str(error)
    else:
        sys.exit(1)

scorer = Scorer(broker=sys.argv[1], prefix=sys.argv[2])
for check in (follows, is_told_that_it_cannot_copy):
    if os.fork() == 0:
        signal.alarm(50)
        sys.exit(check())
    assert os.wait()[1] == 0
    follows()
"""


@pytest.fixture(scope="module")
def worker(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "worker"
    with Worker(fresh_cluster(broker.address), folder) as running:
        await_shouts(running.ready().cluster, 0)
        yield running


@pytest.fixture(scope="module")
def client(worker):
    with Client(worker.cluster.connection, worker.cluster.topics.prefix, timeout=60) as connected:
        yield connected


@pytest.fixture(scope="module")
def scorer(worker):
    with Scorer(broker=worker.cluster.connection, prefix=worker.cluster.topics.prefix) as following:
        yield following


def test_no_new_topic_is_made_until_it_is_used(worker, client):
    assert client.score(venue={"id": "v1"}, at=AT).tips == []
    topics = worker.cluster.topics
    with open_admin(worker.cluster.connection) as admin:
        assert not {topics.tips, topics.venues, topics.settings} & set(admin.list_topics())


def test_edits_moves_and_tombstones_reach_every_way_in(worker, client, scorer):
    cluster, venues = worker.cluster, ["a", "b"]
    assert scorer.score(venue={"id": "a"}, at=AT).tips == []
    store_tips(cluster, *(tip(n, "a", text) for n, text in enumerate(TEXTS)))
    eventually(lambda: held_by(worker, venues) == {"a": {0, 1, 2, 3}, "b": set()})
    stored, inline = client.score(venue={"id": "a"}, at=AT), client.score(TEXTS, at=AT)
    assert (stored.tips, stored.dropped) == (inline.tips, inline.dropped)

    store_tips(cluster, tip(0, "b"), (b"1", None), tip(2, "a", "Try the waffles"))
    store_tips(cluster, (b"b", b'{"hours": "Mo-Su 17:00-23:00"}'), topic=cluster.topics.venues)
    eventually(lambda: held_by(worker, venues) == {"a": {2, 3}, "b": {0}})
    for caller in (client, scorer):
        eventually(lambda c=caller: c.score(venues=["b"], at=AT).venues[0].open is False)
        eventually(lambda c=caller: c.score(venue={"id": "a"}, at=AT).tips[0].verdict == "timely")


def test_the_score_command_ranks_a_stored_venue(worker):
    store_tips(worker.cluster, tip("c1", "c"))
    printed = run_json("score", "--venue-id", "c", "--at", AT, *flags_of(worker.cluster))
    assert [each["id"] for each in printed["tips"]] == ["c1"]


def test_a_forked_scorer_goes_on_following(worker):
    store_tips(worker.cluster, tip("forked", "fork"))
    arguments = worker.cluster.connection.brokers, worker.cluster.topics.prefix
    subprocess.run([sys.executable, "-c", FORKS, *arguments], check=True, timeout=120)


def test_the_best_of_thousands_of_tips_is_found(worker, client):
    dull = (tip(f"big{n}", "big", f"Table {n} is by a wall") for n in range(2500))
    store_tips(worker.cluster, *dull, tip("big-best", "big", "Get the blueberry pancakes", likes=9))
    best = {"venue": {"id": "big"}, "at": AT, "limit": 1, "dropped": False}
    eventually(lambda: [each.id for each in client.score(**best).tips] == ["big-best"])


def test_a_variant_labels_the_metrics(worker, client):
    assert client.score(TEXTS, at=AT, variant="no_time").variant == "no_time"
    assert worker.metric("requests_total", variant="no_time", interface="kafka", outcome="ok") == 1
    assert worker.metric("request_duration_seconds_count", variant="no_time") == 1


def test_settings_reach_the_worker_commands_and_the_library(worker, client, scorer, tmp_path):
    def reply():
        return client.score(TEXTS, at=AT, min_tips=4)

    flags, seen = flags_of(worker.cluster), [reply()]
    (tmp_path / "menu.csv").write_text("dish,meals\nzorblat,breakfast\n")
    (tmp_path / "profile.json").write_text('{"breakfast": {"timely": 50, "untimely": -50}}')
    changes = {
        "weights": "quality=7",
        "menu": tmp_path / "menu.csv",
        "profile": tmp_path / "profile.json",
    }
    for name, value in changes.items():
        run("config", "set", name, value, *flags)
        eventually(lambda: reply().model.settings != seen[-1].model.settings)
        seen.append(reply())
        assert seen[-1].tips != seen[-2].tips
    fingerprint = seen[-1].model.settings
    assert run_json("status", *flags)["settings"] == fingerprint
    assert run_json("config", "show", *flags)["settings"] == fingerprint
    printed = run_json("score", *TEXTS, "--at", AT, "--min-tips", 4, *flags)
    assert [each["score"] for each in printed["tips"]] == [each.score for each in seen[-1].tips]
    eventually(lambda: scorer.score(TEXTS, at=AT, min_tips=4).tips == seen[-1].tips)

    assert "is not a profile" in failure_of("config", "set", "profile", changes["menu"], *flags)
    saved = run_json("backup", tmp_path / "all.zip", *flags)
    for name in changes:
        run("config", "unset", name, *flags)
    eventually(lambda: reply().model.settings == seen[0].model.settings)
    assert reply().tips == seen[0].tips
    assert worker.metric("role_restarts_total") == 0

    copy = fresh_cluster(worker.cluster.connection.brokers)
    for place in (["--data", tmp_path / "copy"], flags_of(copy)):
        first, again = (run_json("restore", tmp_path / "all.zip", *place) for _ in range(2))
        assert [first[part] for part in ("tips", "venues")] == [saved["tips"], saved["venues"]]
        assert set(first["settings"]) == set(changes)
        assert (again["tips"], again["venues"], again["settings"]) == (0, 0, [])
    assert Scorer(tmp_path / "copy").score(TEXTS, at=AT, min_tips=4).tips == seen[-1].tips
    assert run_json("status", "--data", tmp_path / "copy")["settings"] == fingerprint


def test_a_lost_disk_is_refilled_before_ready_and_a_bad_tip_is_reported_once(worker):
    def rejected():
        return [json.loads(r.value) for r in records_in(cluster, cluster.topics.rejected)]

    cluster = worker.cluster
    many = [tip(f"d{n}", f"d{n % 500}") for n in range(20_000)]
    store_tips(cluster, *many, tip("spoilt", "last"), tip("spoilt", "last", ""), tip("z", "last"))
    (report,) = eventually(rejected)
    assert (report["topic"], report["reason"]) == (cluster.topics.tips, "invalid_tip")
    eventually(lambda: worker.metric("stored_rejected_total") == 1)
    worker.kill()
    shutil.rmtree(worker.folder)
    assert held_by(worker.start().ready(), ["last"]) == {"last": {"z"}}
    store_tips(cluster, (b"second", b"7"))
    eventually(lambda: len(rejected()) > 1)
    assert [each["value"] for each in rejected()] == [report["value"], "7"]


def test_a_workers_flags_are_shared_and_its_blocklist_outlives_it(cluster, tmp_path):
    def mentions():
        return run_json("phrase", "zebulon", *flags_of(cluster))["mentions"]

    (tmp_path / "names.txt").write_text("Zebulon\n")
    flags = "--blocklist", tmp_path / "names.txt", "--weights", "quality=7"
    shouts = [{"text": "zebulon", "created_at": AT, "user_id": n} for n in range(30)]
    with Client(cluster.connection, cluster.topics.prefix, timeout=60) as client:
        with Worker(cluster, tmp_path / "first", *flags) as first:
            await_shouts(first.ready().cluster, 0)
            printed = run_json("score", TEXTS[0], "--at", AT, *flags_of(cluster))
            assert printed["tips"][0]["score"] == client.score(TEXTS[:1], at=AT).tips[0].score
            assert printed["tips"][0]["score"] != Scorer().score(TEXTS[:1], at=AT).tips[0].score
            first.stop()
        with Worker(cluster, tmp_path / "standby", "--roles", "count,refresh"):
            client.publish(shouts)
            await_shouts(cluster, 30)
            assert mentions() == 0
            run("config", "unset", "blocklist", *flags_of(cluster))
            eventually(lambda: mentions() == 30)
