import pytest

from support.kafka import fresh_cluster, require_kafka
from timely_tips.streams.broker.local import LocalBroker


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """One Apache Kafka for the whole run. A test that stops a broker starts its own."""
    require_kafka()
    kafka = LocalBroker(tmp_path_factory.mktemp("kafka")).start()
    yield kafka
    kafka.kill()


@pytest.fixture
def cluster(broker):
    """That broker under a prefix of this test's own, with no topics yet."""
    return fresh_cluster(broker.address)
