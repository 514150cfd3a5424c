from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime

import click
import msgspec

from timely_tips.cli.options.common import json_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import print_json, print_table
from timely_tips.model.counting.summary import Summary
from timely_tips.state.folder.layout import no_model_error, read_commit
from timely_tips.state.models.log import Commit
from timely_tips.state.segments.records import retraction_source, topic_source
from timely_tips.streams.kafka.topics import Cluster


@click.command()
@location_options
@json_option
def status(location: StateLocation, as_json: bool) -> None:
    """Show what is in the current model, its age, and how many records it is behind."""
    if location.cluster:
        commit, lag = _on_cluster(location.cluster)
    elif commit := read_commit(location.folder()):
        lag = 0
    else:
        raise no_model_error(location.folder())
    age = (datetime.now(UTC) - commit.refreshed_at).total_seconds() if commit else None
    report = msgspec.structs.asdict(commit.summary if commit else Summary()) | {
        "lag": lag,
        "settings": location.fingerprint(commit.lists if commit else ""),
        "model_version": commit.number if commit else 0,
        "refreshed_at": commit and commit.refreshed_at.isoformat(timespec="seconds"),
        "model_age_seconds": age and round(age, 1),
    }
    if as_json:
        print_json(report)
    else:
        print_table(["", ""], [(key.replace("_", " "), _shown(report[key])) for key in report])


def _on_cluster(cluster: Cluster) -> tuple[Commit | None, int]:
    from timely_tips.agents.model_topic.feed import ModelFeed
    from timely_tips.streams.kafka.admin import describe_topic, find_optional_topic
    from timely_tips.streams.kafka.connect import kafka_errors, open_admin
    from timely_tips.streams.kafka.log import LogReader

    topics = cluster.topics
    with open_admin(cluster.connection) as admin:
        found = {
            topics.shouts: describe_topic(admin, topics.shouts),
            topics.retractions: find_optional_topic(admin, topics.retractions),
        }
    with kafka_errors("read the status"):
        with closing(ModelFeed(cluster)) as feed:
            commit = feed.last_commit()
        counted, lag = commit.ends if commit else {}, 0
        for name, topic in found.items():
            if topic is None:
                continue
            with closing(LogReader(cluster.connection, name)) as reader:
                firsts, ends = reader.firsts(), reader.ends()
            for number, end in ends.items():
                # A topic from before brokers gave ids is still counted under the empty one.
                sources = [topic_source(name, known, number) for known in (topic.id, "")]
                if name == topics.retractions:
                    sources = list(map(retraction_source, sources))
                reached = next((counted[source] for source in sources if source in counted), 0)
                lag += max(end - max(reached, firsts[number]), 0)
    return commit, lag


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        largest_first = sorted(value.items(), key=lambda item: -item[1])
        return ", ".join(f"{name} {count:,}" for name, count in largest_first) or "none"
    return f"{value:,}" if isinstance(value, int | float) else str(value or "never")
