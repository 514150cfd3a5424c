"""Create a deployment's topics, or check those that exist."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, ConfigResourceType

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.topics import (
    DEFAULT_PARTITIONS,
    Cluster,
    TopicPlan,
    Topics,
    faults_of,
    fewer_settings,
    plan_topics,
)

# How managed services turn down a setting that they keep to themselves.
_REFUSALS = (
    errors.InvalidConfigurationError,
    errors.PolicyViolationError,
    errors.InvalidRequestError,
)


class TopicInfo(NamedTuple):
    id: str  # changes when the topic is recreated; empty before Kafka 2.8
    partitions: int


def find_topic(admin: KafkaAdminClient, name: str) -> TopicInfo | None:
    with kafka_errors(f"describe the topic {name}"):
        (topic,) = admin.describe_topics([name])
        error = errors.for_code(topic["error_code"])
        if error is errors.UnknownTopicOrPartitionError:
            return None
        if error is not errors.NoError:
            raise error(name)
    return TopicInfo(str(topic.get("topic_id") or ""), len(topic["partitions"]))


def find_optional_topic(admin: KafkaAdminClient, name: str) -> TopicInfo | None:
    """None also if no ACL shows us the topic: Kafka then does not say whether it exists."""
    try:
        return find_topic(admin, name)
    except TimelyTipsError as error:
        if is_denial(error):
            return None
        raise


def is_denial(error: TimelyTipsError) -> bool:
    """Whether `find_topic` failed only because we have no ACL for the topic."""
    return isinstance(error.__cause__, errors.TopicAuthorizationFailedError)


def describe_topic(admin: KafkaAdminClient, name: str) -> TopicInfo:
    topic = find_topic(admin, name)
    if topic is None:
        raise TimelyTipsError(f"the topic {name} does not exist: is --prefix right?")
    return topic


def ensure_topics(
    cluster: Cluster, create: bool = True, partitions: int = DEFAULT_PARTITIONS
) -> None:
    """Make sure that every topic a worker needs exists and is safe. Many may call this at once.

    The changelog follows the shouts topic's partition count. A topic that --shouts-topic names is
    never created or altered.
    """
    topics = cluster.topics
    plans = [plan for plan in plan_topics(topics, partitions) if not plan.optional]
    with open_admin(cluster.connection) as admin:
        if not topics.owns_shouts and not find_topic(admin, topics.shouts):
            raise TimelyTipsError(f"--shouts-topic {topics.shouts} does not exist")
        _require(admin, plans[:1], create)
        needed = describe_topic(admin, topics.shouts).partitions
        others = [
            plan._replace(partitions=needed) if plan.name == topics.changelog else plan
            for plan in plans[1:]
        ]
        _require(admin, others, create)
        if describe_topic(admin, topics.changelog).partitions < needed:
            if not create:
                raise TimelyTipsError(
                    f"{topics.changelog} needs {needed} partitions, as many as {topics.shouts}"
                )
            _grow(admin, topics.changelog, needed)


def ensure_topics_to_publish(cluster: Cluster, create: bool, partitions: int) -> None:
    """Set up a new deployment; in an existing one, touch only what `publish` itself needs."""
    topics = cluster.topics
    with open_admin(cluster.connection) as admin:
        if not find_topic(admin, topics.shouts):
            ensure_topics(cluster, create, partitions)
    ensure_optional_topics(cluster, [topics.published], create)


def ensure_optional_topics(
    cluster: Cluster,
    names: Collection[str],
    create: bool = True,
    partitions: int = DEFAULT_PARTITIONS,
) -> None:
    """Make sure that these topics exist and are safe. Running workers notice them by themselves."""
    plans = [plan for plan in plan_topics(cluster.topics, partitions) if plan.name in names]
    with open_admin(cluster.connection) as admin:
        _require(admin, plans, create)


def delete_deployment(cluster: Cluster) -> None:
    """Delete every topic under the prefix, with all learned state. Its groups then expire."""
    names = [plan.name for plan in plan_topics(Topics(cluster.topics.prefix))]
    with open_admin(cluster.connection) as admin, kafka_errors("delete topics"):
        admin.delete_topics(names, raise_errors=False)


def _require(admin: KafkaAdminClient, plans: Sequence[TopicPlan], create: bool) -> None:
    """Check the topics that exist, and create the rest if allowed."""
    found = {plan.name: find_topic(admin, plan.name) for plan in plans}
    faults = [
        fault
        for plan in plans
        if plan.settings
        and (topic := found[plan.name])
        and (actual := topic_settings(admin, plan.name))
        for fault in faults_of(plan, topic.partitions, actual)
    ]
    if faults:
        raise TimelyTipsError("unsafe topic settings:\n  " + "\n  ".join(faults))
    missing = [plan for plan in plans if not found[plan.name]]
    if missing and not create:
        names = ", ".join(plan.name for plan in missing)
        raise TimelyTipsError(f"missing topics: {names}. `timely-tips topics` describes them")
    if missing:
        _create(admin, missing)


def topic_settings(admin: KafkaAdminClient, name: str) -> dict[str, str]:
    """A topic's settings; none if it was created an instant ago, or we may not read them."""
    with kafka_errors(f"read the settings of {name}"):
        resource = ConfigResource(ConfigResourceType.TOPIC, name)
        described = admin.describe_configs([resource], config_filter="all")
    return {key: setting["value"] for key, setting in described["topic"][name].items()}


def _create(admin: KafkaAdminClient, plans: Sequence[TopicPlan]) -> None:
    # With no replication factor given, the cluster's default applies.
    wanted = {
        plan.name: {"num_partitions": plan.partitions, "configs": plan.settings} for plan in plans
    }
    with kafka_errors(f"create {', '.join(wanted)}"):
        results = {r["name"]: r for r in admin.create_topics(wanted, raise_errors=False)["topics"]}
        refused = []
        for plan in plans:
            error = errors.for_code(results[plan.name]["error_code"])
            if error in _REFUSALS and (fewer := fewer_settings(plan.settings)) != plan.settings:
                refused.append(plan._replace(settings=fewer))
            elif error not in (errors.NoError, errors.TopicAlreadyExistsError):
                raise error(results[plan.name]["error_message"])
        if refused:
            _create(admin, refused)
        admin.wait_for_topics(list(wanted), timeout_ms=30_000)


def _grow(admin: KafkaAdminClient, name: str, partitions: int) -> None:
    with kafka_errors(f"add partitions to {name}"):
        with suppress(errors.InvalidPartitionsError):  # another worker was first
            admin.create_partitions({name: partitions})
        deadline = time.monotonic() + 30
        while describe_topic(admin, name).partitions < partitions:
            if time.monotonic() > deadline:
                raise errors.KafkaTimeoutError("the new partitions did not appear")
            time.sleep(0.05)
        admin.wait_for_topics([name])
