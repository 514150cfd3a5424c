"""`timely-tips topics`"""

from typing import Any

import click

from timely_tips.cli.options.cluster import cluster_options, partitions_option, require_cluster
from timely_tips.cli.options.common import json_option, option
from timely_tips.cli.output.terminal import note, print_json, print_table
from timely_tips.streams.kafka.access import Acl, plan_acls
from timely_tips.streams.kafka.admin import (
    ensure_optional_topics,
    ensure_topics,
    find_optional_topic,
    find_topic,
)
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.topics import ROLES, Cluster, Topics, plan_topics


@click.command()
@cluster_options
@partitions_option
@option("--create", is_flag=True, help="Create the missing topics on --broker, and check the rest.")
@json_option
def topics(cluster: Cluster | None, partitions: int, create: bool, as_json: bool) -> None:
    """List every topic, group, setting and ACL that a deployment needs.

    With --broker, also show which of the topics exist.
    """
    given = click.get_current_context().params  # the names matter even with no --broker
    names = Topics(given["prefix"], given["shouts_topic"])
    if create:
        ensure_topics(require_cluster(cluster), create, partitions)
        optional = [plan.name for plan in plan_topics(names) if plan.optional]
        ensure_optional_topics(require_cluster(cluster), optional, create, partitions)
    needed = _describe_topics(cluster, names, partitions)
    groups = [names.group(role) for role in ROLES]
    acls = plan_acls(names)
    if as_json:
        print_json({"topics": needed, "groups": groups, "acls": [acl._asdict() for acl in acls]})
        return
    for topic in needed:
        topic["settings"] = "\n".join(map("=".join, topic["settings"].items())) or "any"
        topic["optional"] = "yes" * topic["optional"]
    print_table(list(needed[0]), (list(topic.values()) for topic in needed), title="Topics")
    print_table(["name"], ([group] for group in groups), title="\nConsumer groups")
    rows = ((a.who, a.resource, a.name, ", ".join(a.operations), "yes" * a.optional) for a in acls)
    print_table(list(Acl._fields), rows, title="\nACLs (* is a prefix)")
    note("\nTopics take the cluster's default replication factor.")


def _describe_topics(
    cluster: Cluster | None, names: Topics, partitions: int
) -> list[dict[str, Any]]:
    plans = plan_topics(names, partitions)
    shown = ("name", "partitions", "settings", "holds", "optional")
    described = {plan.name: {key: getattr(plan, key) for key in shown} for plan in plans}
    if cluster:
        with open_admin(cluster.connection) as admin:
            for name, topic in described.items():
                found = (find_optional_topic if topic["optional"] else find_topic)(admin, name)
                topic["exists"] = found is not None
                if found:
                    topic["partitions"] = found.partitions
        described[names.changelog]["partitions"] = described[names.shouts]["partitions"]
    return list(described.values())
