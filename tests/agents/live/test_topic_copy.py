import time
from contextlib import closing

import pytest

from support.kafka import eventually
from support.stored import store_tips, tip
from support.topics import EAGER_COMPACTION, create, recreate, set_topic_settings
from timely_tips.agents.live.cluster_tips import ClusterCopy
from timely_tips.agents.live.topic_copy import StaleCopyError
from timely_tips.streams.kafka.log import LogReader


def copied(cluster, folder):
    with closing(ClusterCopy(cluster, folder)) as copy:
        copy.catch_up()
        return [each.id for each in copy.store.tips("v")]


def test_a_copy_goes_on_from_its_place(cluster, tmp_path):
    store_tips(cluster, tip(1, "v"), tip(2, "v"))
    with closing(ClusterCopy(cluster, tmp_path)) as copy:
        copy.catch_up()
        copy.store.apply("tips", [tip(9, "v")])  # which a copy made afresh would lack
    store_tips(cluster, (b"1", None), tip(3, "v"))
    assert copied(cluster, tmp_path) == [2, 3, 9]


def test_a_copy_that_missed_a_tombstone_is_made_afresh(cluster, tmp_path):
    def is_compacted():
        store_tips(cluster, tip(2, "v"))
        time.sleep(0.3)
        with closing(LogReader(cluster.connection, cluster.topics.tips)) as reader:
            reader.seek(reader.firsts())
            return all(
                key != b"1" for _, some in reader.read_to(reader.ends()) for _, key, _ in some
            )

    store_tips(cluster, tip(1, "v"))
    assert copied(cluster, tmp_path) == [1]
    eager = EAGER_COMPACTION | {"delete.retention.ms": "100", "segment.ms": "100"}
    set_topic_settings(cluster, cluster.topics.tips, eager)
    store_tips(cluster, (b"1", None))
    eventually(is_compacted, 120)
    assert copied(cluster, tmp_path) == [2]


def test_a_recreated_topic_replaces_the_copy(cluster, tmp_path):
    store_tips(cluster, tip(1, "v"))
    with closing(ClusterCopy(cluster, tmp_path)) as copy:
        copy.catch_up()
        copy.follow()
        recreate(cluster, cluster.topics.tips, {"cleanup.policy": "compact"})
        store_tips(cluster, tip(2, "v"), tip(3, "v"))
        with pytest.raises(StaleCopyError):
            eventually(copy.check)
    assert copied(cluster, tmp_path) == [2, 3]


def test_a_damaged_copy_is_made_afresh(cluster, tmp_path):
    store_tips(cluster, tip(1, "v"))
    assert copied(cluster, tmp_path) == [1]
    for table in tmp_path.glob("*.sst"):
        table.write_bytes(b"")
    assert copied(cluster, tmp_path) == [1]
    for table in tmp_path.glob("*.sst"):  # this time it opens, and only reading fails
        table.write_bytes(b"?" * 8 + table.read_bytes()[8:])
    assert copied(cluster, tmp_path) == [1]


def test_a_topic_that_would_lose_tips_is_complained_of(cluster, tmp_path, caplog):
    create(cluster, cluster.topics.tips, 1)
    assert copied(cluster, tmp_path) == []
    assert "set cleanup.policy=compact" in caplog.text
