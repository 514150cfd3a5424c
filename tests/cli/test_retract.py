import json
import time
from collections import Counter

import pytest

from support.kafka import flags_of, records_in
from support.recount import recount, simple_shouts
from support.workers import failure_of, run_json
from timely_tips.streams.kafka.admin import ensure_topics, find_topic
from timely_tips.streams.kafka.connect import open_admin, open_producer

SHOUTS = simple_shouts(400)


@pytest.fixture
def file_of(tmp_path):
    def write(values):
        (tmp_path / "shouts.jsonl").write_bytes(b"\n".join(values) + b"\n")
        return tmp_path / "shouts.jsonl"

    return write


@pytest.fixture
def in_folder(tmp_path, file_of):
    return lambda command, values, *flags: run_json(
        command, file_of(values), "--data", tmp_path / "data", *flags
    )


def retracted(cluster):
    return Counter(record.value for record in records_in(cluster, cluster.topics.retractions))


def test_a_folder_takes_back_what_it_learned_once_and_it_stays_out(in_folder, tmp_path):
    def weeks():
        return run_json("phrase", "karan", "--data", tmp_path / "data")["by_week"]

    def weeks_of(values):
        return [recount(values)["karan"]["week", week] for week in range(48)]

    in_folder("learn", SHOUTS[:300])
    assert in_folder("retract", SHOUTS[200:], "--dry-run")["shouts"] == 100
    taken = in_folder("retract", SHOUTS[:199:-1])
    assert (taken["shouts"], taken["not_learned"], weeks()) == (100, 100, weeks_of(SHOUTS[:200]))
    assert in_folder("retract", SHOUTS[150:])["shouts"] == 50
    assert in_folder("learn", SHOUTS)["total_shouts"] == 250
    assert in_folder("learn", SHOUTS, "--again")["total_shouts"] == 400
    assert weeks() == weeks_of(SHOUTS)


def test_a_wrong_zone_is_undone_only_with_that_zone(in_folder, file_of, tmp_path):
    rows = [b'{"text": "pie", "created_at": "2026-03-06T13:12:00Z"}']
    in_folder("learn", rows, "--timezone", "Asia/Tokyo")
    assert "another hour" in failure_of("retract", file_of(rows), "--data", tmp_path / "data")
    assert in_folder("retract", rows, "--timezone", "Asia/Tokyo")["shouts"] == 1
    assert in_folder("learn", rows, "--again", "--timezone", "Europe/Rome")["total_shouts"] == 1


def test_a_backup_keeps_what_was_retracted(in_folder, tmp_path):
    in_folder("learn", SHOUTS)
    in_folder("retract", SHOUTS, "--where", "user_id=" + str(json.loads(SHOUTS[0])["user_id"]))
    left = run_json("status", "--data", tmp_path / "data")["shouts"]
    run_json("backup", tmp_path / "backup.zip", "--data", tmp_path / "data")
    run_json("restore", tmp_path / "backup.zip", "--data", tmp_path / "other")
    learned = run_json("learn", tmp_path / "shouts.jsonl", "--data", tmp_path / "other")
    assert learned["total_shouts"] == left < len(SHOUTS)


def test_a_file_of_changes_takes_back_its_deleted_rows(in_folder):
    def change(operation, before, after):
        return json.dumps(
            {"op": operation, "before": before, "after": after, "source": {}}
        ).encode()

    pie, tea, jam = ({"text": text, "created_at": "2026-03-06T08:12"} for text in "abc")
    changes = [change("c", None, pie), change("c", None, tea), change("u", tea, jam)]
    assert in_folder("learn", changes)["total_shouts"] == 2
    assert in_folder("learn", [*changes, change("d", pie, None)])["total_shouts"] == 1


def test_a_cluster_is_sent_each_retraction_once(cluster, file_of):
    def run(command, values, *flags):
        return run_json(command, file_of(values), *flags_of(cluster), *flags)["shouts"]

    assert "is --prefix right" in failure_of("retract", file_of(SHOUTS), *flags_of(cluster))
    assert run("publish", SHOUTS[:10]) == 10
    assert run("retract", SHOUTS[5:15], "--dry-run") == 10  # some came from another producer
    with open_admin(cluster.connection) as admin:
        assert not find_topic(admin, cluster.topics.retractions)
    assert (run("retract", SHOUTS[5:15]), run("retract", SHOUTS[10:20])) == (10, 5)
    assert retracted(cluster) == Counter(SHOUTS[5:20])
    assert run("publish", SHOUTS[:25]) == 5
    assert (run("publish", SHOUTS[5:7], "--again"), run("retract", SHOUTS[5:20])) == (2, 2)


def test_overlapping_spans_and_files_take_each_record_back_once(cluster, file_of):
    def retract(first, last, *flags):
        span = ("--arrived-since", start + 60 * first)
        span += ("--arrived-until", start + 60 * last)
        return run_json("retract", *span, *flags_of(cluster), *flags)["shouts"]

    def shout(minute):
        fields = {"text": f"pie {minute % 4}", "created_at": "2026-03-06T08:12"}
        return json.dumps(fields | {"app": "test" if minute % 2 else "real"}).encode()

    ensure_topics(cluster, partitions=2)
    start = int(time.time()) - 3600
    with open_producer(cluster.connection) as producer:
        for minute in (9, *range(9)):
            at = 1000 * (start + 60 * minute)
            producer.send(cluster.topics.shouts, shout(minute), timestamp_ms=at).get(30)
    assert retract(1, 6, "--dry-run") == 5
    assert retract(1, 6, "--where", "app=test") == 3
    assert run_json("retract", file_of([shout(1), shout(2)]), *flags_of(cluster))["shouts"] == 1
    assert (retract(1, 8), retract(1, 8), retract(30, 40)) == (3, 0, 0)
    assert retracted(cluster) == Counter(map(shout, range(1, 8)))

    # What `publish` made of a table has no `app`, so it is not the load test's.
    run_json("publish", file_of([b"text,date", b"tea,2026-03-06"]), *flags_of(cluster))
    assert (retract(50, 90, "--where", "app=test"), retract(50, 90)) == (0, 1)
