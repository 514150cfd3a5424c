"""The ACLs that each part of a deployment needs, on a cluster that has an authorizer."""

from typing import NamedTuple

from timely_tips.streams.kafka.topics import ROLES, Topics


class Acl(NamedTuple):
    who: str
    resource: str
    name: str  # a final * makes it a prefixed pattern
    operations: tuple[str, ...]
    optional: bool = False  # needed only where its topic is used


def plan_acls(topics: Topics) -> list[Acl]:
    """What is needed once the topics exist. Read and Write each imply Describe.

    The readers are the commands that only look at a model, such as `status` and `phrase`.
    `restore` runs as a worker.
    """
    read, write, check = ("Read",), ("Write",), ("DescribeConfigs",)
    stored = (topics.settings, topics.tips, topics.venues)
    published = (topics.retractions, topics.tips, topics.venues)
    return [
        Acl("worker", "topic", topics.shouts, read),
        Acl("worker", "topic", topics.requests, read + check),
        Acl("worker", "topic", f"{topics.replies}*", write + check),
        Acl("worker", "topic", topics.rejected, write + check),
        Acl("worker", "topic", topics.changelog, read + write + check),
        Acl("worker", "topic", topics.model, read + write + check),
        Acl("worker", "topic", topics.refresh, read + check),
        Acl("worker", "topic", topics.shouts, check, optional=True),  # to see if it is compacted
        Acl("worker", "topic", topics.retractions, read + check, optional=True),
        *(Acl("worker", "topic", name, read + write + check, optional=True) for name in stored),
        *(Acl("worker", "group", topics.group(role), read) for role in ROLES),
        Acl("worker", "group", topics.group("tips"), read, optional=True),
        Acl("client", "topic", topics.shouts, write),
        Acl("client", "topic", topics.requests, write),
        Acl("client", "topic", f"{topics.replies}*", read),
        Acl("publish", "topic", topics.shouts, write),
        Acl("publish", "topic", topics.published, read + write + check),
        Acl("publish", "transactional-id", f"{topics.prefix}.publish.*", write),
        *(Acl("publish", "topic", name, write + check, optional=True) for name in published),
        Acl("publish", "topic", topics.shouts, read, optional=True),  # to retract a span of it
        Acl("config", "topic", topics.settings, read + write + check, optional=True),
        Acl("readers", "topic", topics.model, read),
        *(Acl("readers", "topic", name, read, optional=True) for name in stored),
        Acl("readers", "topic", topics.retractions, ("Describe",), optional=True),
        Acl("readers", "topic", topics.shouts, ("Describe",)),
        Acl("backup", "topic", topics.changelog, read),
        *(Acl("backup", "topic", name, read, optional=True) for name in stored),
        Acl("creator", "topic", f"{topics.prefix}.*", ("Create", "Alter", "DescribeConfigs")),
        Acl("creator", "topic", topics.shouts, ("Describe",)),  # it may lie outside the prefix
    ]
