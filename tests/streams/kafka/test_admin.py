from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from kafka.admin import ConfigResource

from support.kafka import eventually
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka import topics as plans
from timely_tips.streams.kafka.admin import describe_topic, ensure_topics, find_topic
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.topics import Topics


@pytest.fixture
def admin(cluster):
    with open_admin(cluster.connection) as admin:
        yield admin


def create(admin, name, partitions=1, **settings):
    settings = {key.replace("_", "."): value for key, value in settings.items()}
    topic = {"num_partitions": partitions, "configs": settings}
    admin.create_topics({name: topic}, wait_for_metadata=True)


def settings_of(admin, name):
    described = admin.describe_configs([ConfigResource("TOPIC", name)])["topic"][name]
    return {key: setting["value"] for key, setting in described.items()}


def test_several_workers_create_the_topics_at_once(cluster, admin):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ensure_topics, [cluster] * 4))
    topics = cluster.topics
    assert find_topic(admin, topics.retractions) is None
    assert describe_topic(admin, topics.changelog).partitions == 6
    assert describe_topic(admin, topics.model).partitions == 1
    assert settings_of(admin, topics.changelog)["cleanup.policy"] == "compact"
    assert settings_of(admin, topics.replies)["retention.ms"] == "3600000"
    assert settings_of(admin, topics.rejected)["retention.ms"] == "604800000"
    ensure_topics(cluster, create=False)


def test_checking_names_what_is_missing_and_creates_nothing(cluster, admin):
    with pytest.raises(TimelyTipsError, match=f"missing topics: {cluster.topics.shouts}"):
        ensure_topics(cluster, create=False)
    assert find_topic(admin, cluster.topics.shouts) is None


def test_the_changelog_follows_an_existing_source(cluster, admin):
    source = f"checkins-{cluster.topics.prefix}"
    cluster = replace(cluster, topics=Topics(cluster.topics.prefix, source))
    with pytest.raises(TimelyTipsError, match="does not exist"):
        ensure_topics(cluster)
    create(admin, source, 2)
    ensure_topics(cluster)
    assert describe_topic(admin, source).partitions == 2
    assert describe_topic(admin, cluster.topics.changelog).partitions == 2

    admin.create_partitions({source: 3})
    eventually(lambda: describe_topic(admin, source).partitions == 3)
    with pytest.raises(TimelyTipsError, match="needs 3 partitions"):
        ensure_topics(cluster, create=False)
    ensure_topics(cluster)
    assert describe_topic(admin, cluster.topics.changelog).partitions == 3


@pytest.mark.parametrize(
    ("topic", "settings", "cure"),
    [
        ("changelog", {}, "cleanup.policy=compact"),
        ("changelog", {"cleanup_policy": "compact,delete"}, "cleanup.policy=compact"),
        ("model", {"cleanup_policy": "compact", "partitions": 2}, "recreate it with one"),
        ("model", {"cleanup_policy": "compact", "max_message_bytes": "9999"}, "max.message.bytes"),
        ("requests", {"cleanup_policy": "compact"}, "cleanup.policy=delete"),
    ],
)
def test_settings_that_would_lose_state_are_refused(cluster, admin, topic, settings, cure):
    create(admin, getattr(cluster.topics, topic), **settings)
    with pytest.raises(TimelyTipsError, match=cure):
        ensure_topics(cluster, partitions=2)


def test_a_cluster_that_refuses_some_settings_gets_the_essential_ones(cluster, admin, monkeypatch):
    """Kafka refuses a segment of one byte, as managed services refuse any `segment.bytes`."""
    compacted = plans._compacted
    monkeypatch.setattr(plans, "_compacted", lambda **k: compacted(**k) | {"segment.bytes": "1"})
    ensure_topics(cluster, partitions=1)
    assert settings_of(admin, cluster.topics.changelog) == {
        "cleanup.policy": "compact",
        "max.message.bytes": "1048588",
        "min.compaction.lag.ms": "3600000",
    }


def test_a_recreated_topic_has_another_id(cluster, admin):
    name = cluster.topics.shouts
    create(admin, name)
    before = describe_topic(admin, name).id
    admin.delete_topics([name])
    eventually(lambda: not find_topic(admin, name))
    create(admin, name)
    assert describe_topic(admin, name).id != before


@pytest.mark.parametrize("names", [("a b",), ("",), ("p", "x/y"), ("p", "p.requests")])
def test_impossible_names_are_refused(names):
    with pytest.raises(TimelyTipsError):
        Topics(*names)
