import gzip
import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from kafka import TopicPartition

from support.kafka import eventually, flags_of, records_in
from support.workers import COMMAND, failure_of, run_json
from timely_tips.files.ledger.fingerprints import Contents
from timely_tips.files.ledger.ledger import FileRows, Ledger
from timely_tips.files.ledger.multiset import Multiset
from timely_tips.files.transactions import Sending, Transactions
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
    assert Counter(shout["created_at"] for shout in shouts) == {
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


def sending(cluster, ledger, numbers):
    """A plan that sends those of these numbered rows that the ledger lacks."""
    contents = Contents(np.array(numbers, np.uint64), np.zeros(len(numbers), np.int8))
    rows = FileRows.of(contents, Multiset(), np.zeros(len(numbers), np.bool_))

    def plan():
        choice = ledger.to_add(rows, False, False)
        values = [line.encode() for line in lines(numbers[row] for row in choice.rows)]
        return Sending(cluster.topics.shouts, values, [("added", choice.marks)])

    return plan


def test_rows_of_a_transaction_that_never_commits_are_sent_again(cluster, monkeypatch):
    ensure_topics_to_publish(cluster, create=True, partitions=2)
    with closing(Transactions(cluster, ledger := Ledger())) as stalled:
        stalled.begin("file")
        commit = stalled._producer.commit_transaction

        def commit_too_late():
            stalled._producer.flush()
            with closing(Transactions(cluster, its_ledger := Ledger())) as successor:
                successor.begin("file")
                successor.send(sending(cluster, its_ledger, range(5)))
            commit()

        monkeypatch.setattr(stalled._producer, "commit_transaction", commit_too_late)
        with pytest.raises(TimelyTipsError, match="took over"):
            stalled.send(sending(cluster, ledger, range(5)))
    assert sent(cluster) == Counter(lines(range(5)))


def test_of_two_commands_that_choose_one_row_only_one_sends_it(cluster):
    ensure_topics_to_publish(cluster, create=True, partitions=2)
    with (
        closing(Transactions(cluster, first_ledger := Ledger())) as first,
        closing(Transactions(cluster, second_ledger := Ledger())) as second,
    ):
        first.begin("first")
        second.begin("second")
        first.send(sending(cluster, first_ledger, range(5)))
        second.send(sending(cluster, second_ledger, range(3, 8)))
        first.send(sending(cluster, first_ledger, range(6, 8)))
    assert sent(cluster) == Counter(lines(range(8)))


def test_a_refused_row_fails_the_whole_batch(cluster, file_of):
    small = {"num_partitions": 2, "configs": {"max.message.bytes": "1000"}}
    with open_admin(cluster.connection) as admin:
        admin.create_topics({cluster.topics.shouts: small}, wait_for_metadata=True)
    rows = lines(range(400))
    huge = lines([list(range(1000))])
    assert "cannot publish" in failure_of("publish", file_of(rows + huge), *flags_of(cluster))
    assert publish(cluster, file_of(rows))["shouts"] == 400
    assert sent(cluster) == Counter(rows)


def test_overlapping_files_can_be_published_at_once(cluster, file_of):
    def run(number):
        file = file_of(lines(range(number, 8_000)), f"{number}.jsonl")
        subprocess.run([*COMMAND, "publish", file, *flags_of(cluster)], check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, range(2)))
    assert sent(cluster) == Counter(lines(range(8_000)))


def test_a_recreated_topic_gets_the_file_anew(cluster, file_of):
    file = file_of(lines(range(3)))
    publish(cluster, file)
    with open_admin(cluster.connection) as admin:
        admin.delete_topics([cluster.topics.shouts])
        eventually(lambda: not find_topic(admin, cluster.topics.shouts))
    assert publish(cluster, file)["shouts"] == 3


def test_a_table_is_sent_as_plain_shouts_and_is_known_in_another_format(cluster, file_of):
    table = file_of(["Say,When,Email", "pie 1,2026-03-06T08:12:00-05:00,a@example.org"], "t.csv")
    publish(cluster, table, "--field", "text=say", "--time-column", "when")
    assert list(map(json.loads, sent(cluster))) == [
        {"text": "pie 1", "created_at": "2026-03-06T08:12:00-05:00", "plain": True}
    ]
    assert publish(cluster, file_of(lines([2, 1])))["already_published"] == 1


def test_tips_and_venues_are_sent_under_their_ids(cluster, file_of):
    tips = file_of(
        ["id,business_id,text", "t1,v1,Get the pie", ",v1,Sit upstairs", "t3,,Lost"], "t"
    )
    venues = file_of(["Venue ID;Category;Lat;Lng", "v1;Bakery;40,7;-74"], "v")
    for _ in range(2):
        told = publish(cluster, "--tips", tips, "--venues", venues)
        assert (told["tips"], told["venues"]) == (2, 1)
    stored = {r.key: json.loads(r.value) for r in records_in(cluster, cluster.topics.tips)}
    assert len(stored) == 2 and stored[b"t1"] == {
        "id": "t1",
        "text": "Get the pie",
        "venue_id": "v1",
    }
    venue = json.loads(records_in(cluster, cluster.topics.venues)[0].value)
    assert (venue["id"], venue["lat"], venue["lon"]) == ("v1", 40.7, -74)
