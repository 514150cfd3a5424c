import gc
import tracemalloc
import weakref
from contextlib import closing

import pytest
from confluent_kafka import Producer

from support.kafka import eventually, produce
from support.topics import create
from timely_tips.streams.kafka.batches import LONGEST_RECORD_BYTES
from timely_tips.streams.kafka.log import LogReader


@pytest.fixture
def reader(cluster):
    create(cluster, cluster.topics.tips, 1)
    with closing(LogReader(cluster.connection, cluster.topics.tips)) as reader:
        yield reader


def sizes_in(reader, start=0):
    reader.seek({0: start})
    fetched = reader.read_to(reader.ends())
    return [(at, key, len(value)) for _, entries in fetched for at, key, value in entries]


def test_one_batch_of_any_size_is_read_in_bounded_memory(cluster, reader):
    options = {"batch.size": 10**9, "message.max.bytes": 10**9, "linger.ms": 60_000}
    options["compression.type"] = "zstd"
    producer = Producer({"bootstrap.servers": cluster.connection.brokers, **options})
    for value in [b"a" * 500_000] * 300 + [b"b" * 2 * LONGEST_RECORD_BYTES, b"c"]:
        producer.produce(reader.topic, value, b"id", partition=0)
    producer.flush()
    tracemalloc.start()
    read = sizes_in(reader)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert read[299:] == [
        (299, b"id", 500_000),
        (300, b"id", LONGEST_RECORD_BYTES),
        (301, b"id", 1),
    ]
    assert peak < 100 << 20


def test_committed_records_are_read_once_from_the_middle_of_a_batch(cluster, reader):
    produce(cluster, reader.topic, [b"x"] * 1500, linger_ms=200)
    producer = Producer(
        {"bootstrap.servers": cluster.connection.brokers, "transactional.id": reader.topic}
    )
    producer.init_transactions()
    for value, end in (
        (b"kept", producer.commit_transaction),
        (b"aborted", producer.abort_transaction),
    ):
        producer.begin_transaction()
        producer.produce(reader.topic, value)
        producer.flush()
        end()
    eventually(lambda: reader.ends() == {0: 1504})
    assert sizes_in(reader, 3) == [*((at, b"", 1) for at in range(3, 1500)), (1500, b"", 4)]
    assert not reader.is_behind()


def test_a_poll_that_times_out_does_not_keep_its_callers_variables(reader):
    def poll_beside_a_model():
        model = set()
        for _ in range(10):
            assert not reader.poll(0.02)
        return weakref.ref(model)

    reader.seek(reader.ends())
    reader.poll(1)  # after which a fetch is always under way
    gc.disable()
    try:
        model = poll_beside_a_model()
        assert model() is None
    finally:
        gc.enable()
