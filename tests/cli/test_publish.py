import gzip
import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from kafka import TopicPartition

from support.kafka import eventually, flags_of, records_in
from support.workers import COMMAND, failure_of, run_json
from timely_tips.files.publisher import FilePublisher
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.admin import ensure_topics, ensure_topics_to_publish, find_topic
from timely_tips.streams.kafka.connect import open_admin, open_consumer


def lines(numbers, at="2026-03-06T08:12:00-05:00"):
    return [json.dumps({"text": f"pie {n}", "created_at": at, "lang": "en"}) for n in numbers]


@pytest.fixture
def file_of(tmp_path):
    def write(rows, name="shouts.jsonl"):
        (tmp_path / name).write_text("\n".join(rows) + "\n")
        return tmp_path / name

    return write


def publish(cluster, *arguments):
    return run_json("publish", *flags_of(cluster), *arguments)


def sent(cluster):
    return Counter(record.value.decode() for record in records_in(cluster, cluster.topics.shouts))


def test_a_file_is_sent_once_however_it_comes_back(cluster, file_of, tmp_path):
    rows = lines(range(20))
    assert publish(cluster, file_of(rows[:12]))["shouts"] == 12
    ensure_topics(cluster, create=False)
    (tmp_path / "copy").write_bytes(gzip.compress("\r\n".join(rows[:12]).encode()))
    assert publish(cluster, tmp_path / "copy")["already_published"] == 12
    assert publish(cluster, file_of(rows))["shouts"] == 8
    assert sent(cluster) == Counter(rows)
    assert {r.partition for r in records_in(cluster, cluster.topics.shouts)} == set(range(6))
    assert publish(cluster, file_of(rows), "--again")["shouts"] == 20
    assert sent(cluster) == Counter(rows * 2)


def test_bad_rows_are_named_and_only_their_mending_is_sent_later(cluster, file_of):
    rows = lines(range(3))
    ran = subprocess.run(
        [*COMMAND, "publish", "-", *flags_of(cluster)],
        input="\n".join([rows[0], "", rows[1][:-5], rows[2]]),
        capture_output=True,
        text=True,
        check=True,
    )
    assert "standard input line 3: " in ran.stderr
    assert publish(cluster, file_of(rows))["shouts"] == 1
    assert sent(cluster) == Counter(rows)
    assert "no usable row" in failure_of("publish", file_of(lines([1], "soon")), *flags_of(cluster))


def test_windows_meet_without_overlap(cluster, file_of):
    rows = lines([1], "2026-01-01") + lines([2], "2026-02-01") + lines([3], "2026-03-01")
    assert publish(cluster, file_of(rows), "--since", "2026-02-01")["shouts"] == 2
    assert publish(cluster, file_of(rows), "--until", "2026-03-01")["shouts"] == 1
    assert publish(cluster, file_of(rows))["shouts"] == 0


def test_the_default_zone_travels_with_the_shouts_that_need_it(cluster, file_of):
    check_ins = [
        {"createdAt": "2026-07-01 12:00:00.000000", "shout": "pie"},
        {"createdAt": 1782907200, "shout": "a secret", "private": True},
    ]
    rows = lines([1], "2026-07-01T12:00:00Z") + lines([2], "2026-07-01") + lines([3])
    publish(cluster, file_of([*rows, *map(json.dumps, check_ins)]), "--timezone", "Asia/Tokyo")
    shouts = list(map(json.loads, sent(cluster)))
    assert Counter(shout.get("created_at") or shout["createdAt"] for shout in shouts) == {
        "2026-07-01T21:00:00+09:00": 2,
        "2026-07-01": 1,
        "2026-03-06T08:12:00-05:00": 1,
    }


def test_a_killed_publish_resumes_exactly(cluster, file_of):
    rows = lines(range(40_000))
    ensure_topics(cluster)
    first = TopicPartition(cluster.topics.shouts, 0)
    with (
        subprocess.Popen(
            [*COMMAND, "publish", "-", *flags_of(cluster)], stdin=subprocess.PIPE
        ) as process,
        open_consumer(cluster.connection) as consumer,
    ):
        process.stdin.write("\n".join(rows[:30_000]).encode())
        process.stdin.flush()
        eventually(lambda: consumer.end_offsets([first])[first])
        process.kill()
    assert 0 < publish(cluster, file_of(rows))["already_published"] < 30_000
    assert sent(cluster) == Counter(rows)


def test_rows_of_a_transaction_that_never_commits_are_sent_again(cluster, monkeypatch):
    ensure_topics_to_publish(cluster, create=True, partitions=2)
    rows = [row.encode() for row in lines(range(5))]
    with FilePublisher(cluster, "file") as stalled:
        commit = stalled._producer.commit_transaction

        def commit_too_late():
            stalled._producer.flush()
            with FilePublisher(cluster, "file") as successor:
                successor.send(successor.progress.new_rows(rows), rows)
            commit()

        monkeypatch.setattr(stalled._producer, "commit_transaction", commit_too_late)
        with pytest.raises(TimelyTipsError, match="took over"):
            stalled.send(stalled.progress.new_rows(rows), rows)
    assert sent(cluster) == Counter(lines(range(5)))


def test_a_refused_row_fails_the_whole_batch(cluster, file_of):
    small = {"num_partitions": 2, "configs": {"max.message.bytes": "1000"}}
    with open_admin(cluster.connection) as admin:
        admin.create_topics({cluster.topics.shouts: small}, wait_for_metadata=True)
    rows = lines(range(400))
    huge = lines([list(range(1000))])
    assert "cannot publish" in failure_of("publish", file_of(rows + huge), *flags_of(cluster))
    assert publish(cluster, file_of(rows))["shouts"] == 400
    assert sent(cluster) == Counter(rows)


def test_different_files_can_be_published_at_once(cluster, file_of):
    def run(number):
        file = file_of(lines([number]), f"{number}.jsonl")
        subprocess.run([*COMMAND, "publish", file, *flags_of(cluster)], check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, range(2)))
    assert sent(cluster) == Counter(lines(range(2)))


def test_a_recreated_topic_gets_the_file_anew(cluster, file_of):
    file = file_of(lines(range(3)))
    publish(cluster, file)
    with open_admin(cluster.connection) as admin:
        admin.delete_topics([cluster.topics.shouts])
        eventually(lambda: not find_topic(admin, cluster.topics.shouts))
    assert publish(cluster, file)["shouts"] == 3
