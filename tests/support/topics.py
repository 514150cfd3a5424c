"""What an operator may do to a topic."""

from kafka import TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType

from support.kafka import eventually
from timely_tips.streams.kafka.admin import describe_topic, find_topic
from timely_tips.streams.kafka.connect import open_admin

EAGER_CLEANER = {"log.cleaner.backoff.ms": "500"}  # of a broker
EAGER_COMPACTION = {
    "min.compaction.lag.ms": "0",
    "segment.ms": "1000",
    "min.cleanable.dirty.ratio": "0.01",
}


def set_topic_settings(cluster, topic, settings):
    with open_admin(cluster.connection) as admin:
        result = admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, settings)])
    assert result["topic"][topic] == "OK", result


def delete_records_before(cluster, topic, partition, offset):
    with open_admin(cluster.connection) as admin:
        admin.delete_records({TopicPartition(topic, partition): offset})


def recreate(cluster, topic, settings=None):
    with open_admin(cluster.connection) as admin:
        partitions = describe_topic(admin, topic).partitions
        admin.delete_topics([topic])
        eventually(lambda: not find_topic(admin, topic))
    create(cluster, topic, partitions, settings)


def create(cluster, topic, partitions, settings=None):
    with open_admin(cluster.connection) as admin:
        admin.create_topics({topic: {"num_partitions": partitions, "configs": settings or {}}})
        admin.wait_for_topics([topic])
