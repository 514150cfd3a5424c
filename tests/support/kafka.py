"""Helpers for tests on a real Kafka."""

import os
import time
import uuid

import pytest
from kafka import TopicPartition

from timely_tips.streams.broker.jars import missing_tool
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_consumer, open_producer
from timely_tips.streams.kafka.topics import Cluster, Topics


def skip_unless_installed(missing):
    """Skip the test, saying what is `missing`. In CI everything must run, so fail."""
    if missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)


def require_kafka():
    skip_unless_installed(missing_tool())


def fresh_cluster(address, **security):
    return Cluster(Connection(address, **security), Topics(f"test-{uuid.uuid4().hex[:8]}"))


def flags_of(cluster):
    return ["--broker", cluster.connection.brokers, "--prefix", cluster.topics.prefix]


def produce(cluster, topic, values, partition=None, **options):
    with open_producer(cluster.connection, **options) as producer:
        for sent in [producer.send(topic, value, partition=partition) for value in values]:
            sent.get(30)


def records_in(cluster, topic):
    """Every committed record of a topic, a partition at a time."""
    # Kafka confirms a commit before it shows the records, so open transactions are waited for.
    with open_consumer(cluster.connection, isolation_level="read_uncommitted") as consumer:
        partitions = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
        ends = consumer.end_offsets(partitions)
    with open_consumer(cluster.connection, fetch_max_wait_ms=20) as consumer:
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        records, deadline = [], time.monotonic() + 300
        while any(consumer.position(partition) < end for partition, end in ends.items()):
            assert time.monotonic() < deadline, f"{topic} was not read to its end"
            for fetched in consumer.poll(50, max_records=100_000).values():
                records += fetched
    return sorted(records, key=lambda record: (record.partition, record.offset))


def eventually(condition, seconds=60):
    """The first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result
