"""librdkafka's in-process mock of Kafka, which lets the demo run with no Java.

It keeps about 5 MB a partition, with no transactions or topic settings. Only the demo uses it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.topics import Cluster, Topics, plan_topics

_SECONDS = 10


class EmbeddedConnection(Connection):
    def kafka_python_options(self) -> dict[str, Any]:
        """kafka-python cannot read the mock's list of versions, so it is told one."""
        return super().kafka_python_options() | {"api_version": (2, 1)}


@contextmanager
def embedded_cluster() -> Iterator[Cluster]:
    from confluent_kafka import Producer

    host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    try:
        (broker,) = host.list_topics(timeout=_SECONDS).brokers.values()
        topics = Topics()
        for plan in plan_topics(topics):
            host.list_topics(plan.name, timeout=_SECONDS)  # asking about a topic creates it
        yield Cluster(EmbeddedConnection(f"{broker.host}:{broker.port}"), topics)
    finally:
        del host  # the mock ends with its host
