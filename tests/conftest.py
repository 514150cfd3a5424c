import signal

import pytest

from support.kafka import fresh_cluster, require_kafka
from support.topics import EAGER_CLEANER
from support.workers import Worker
from timely_tips.streams.broker.local import LocalBroker

# A background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """One Apache Kafka for the whole run. A test that stops a broker starts its own."""
    require_kafka()
    kafka = LocalBroker(tmp_path_factory.mktemp("kafka"), properties=EAGER_CLEANER).start()
    yield kafka
    kafka.kill()


@pytest.fixture
def cluster(broker):
    """That broker under a prefix of this test's own, with no topics yet."""
    return fresh_cluster(broker.address)


@pytest.fixture(scope="session")
def served(broker, tmp_path_factory):
    """A deployment with a running worker, shared by tests that do not mind each other's shouts."""
    cluster = fresh_cluster(broker.address)
    with Worker(cluster, tmp_path_factory.mktemp("served") / "worker") as worker:
        worker.ready()
        yield cluster
