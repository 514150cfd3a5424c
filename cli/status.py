from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime

import click
import msgspec

from timely_tips.cli.options import json_option
from timely_tips.cli.sources import Source, source_options
from timely_tips.cli.terminal import print_json, print_table
from timely_tips.model.counting.summary import Summary
from timely_tips.state.folder import no_model_error, read_commit
from timely_tips.state.formats import topic_source
from timely_tips.state.model_log import Commit
from timely_tips.streams.topics import Cluster


@click.command()
@source_options
@json_option
def status(source: Source, as_json: bool) -> None:
    """Show what is in the current model, its age, and how many records it is behind."""
    if source.cluster:
        commit, lag = _on_cluster(source.cluster)
    elif commit := read_commit(source.folder()):
        lag = 0
    else:
        raise no_model_error(source.folder())
    age = (datetime.now(UTC) - commit.refreshed_at).total_seconds() if commit else None
    report = msgspec.structs.asdict(commit.summary if commit else Summary()) | {
        "lag": lag,
        "model_version": commit.number if commit else 0,
        "refreshed_at": commit and commit.refreshed_at.isoformat(timespec="seconds"),
        "model_age_seconds": age and round(age, 1),
    }
    if as_json:
        print_json(report)
    else:
        print_table(["", ""], [(key.replace("_", " "), _shown(report[key])) for key in report])


def _on_cluster(cluster: Cluster) -> tuple[Commit | None, int]:
    from timely_tips.agents.model_feed import ModelFeed
    from timely_tips.streams.admin import describe_topic
    from timely_tips.streams.connect import kafka_errors, open_admin
    from timely_tips.streams.log import LogReader

    topic = cluster.topics.shouts
    with open_admin(cluster.connection) as admin:
        topic_id = describe_topic(admin, topic).id
    with (
        kafka_errors("read the status"),
        closing(ModelFeed(cluster)) as feed,
        closing(LogReader(cluster.connection, topic)) as shouts,
    ):
        commit, firsts, ends = feed.last_commit(), shouts.firsts(), shouts.ends()
    counted = commit.ends if commit else {}
    return commit, sum(
        max(end - max(counted.get(topic_source(topic, topic_id, number), 0), firsts[number]), 0)
        for number, end in ends.items()
    )


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        largest_first = sorted(value.items(), key=lambda item: -item[1])
        return ", ".join(f"{name} {count:,}" for name, count in largest_first) or "none"
    return f"{value:,}" if isinstance(value, int | float) else str(value or "never")
