from pathlib import Path
from typing import Any

import click

from timely_tips.agents.live.flags import share_flags
from timely_tips.agents.process import run_worker
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.cli.options.cluster import (
    cluster_options,
    create_topics_option,
    partitions_option,
    require_cluster,
)
from timely_tips.cli.options.common import buffer_option, data_option, option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.scoring import scoring_options
from timely_tips.cli.options.shouts import record_options
from timely_tips.cli.output.terminal import note
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.topics import ROLES, Cluster


def _roles(_: click.Context, __: click.Parameter, listed: str) -> tuple[str, ...]:
    roles = tuple(dict.fromkeys(role.strip() for role in listed.split(",")))
    if not set(roles) <= set(ROLES):
        raise click.BadParameter(f"choose from {', '.join(ROLES)}, joined by commas")
    return roles


@click.command()
@cluster_options
@data_option(required=True, help="This worker's own folder: a copy of state that is on Kafka.")
@option("--roles", default=",".join(ROLES), callback=_roles, help="What this worker does.")
@option("--http-port", type=click.IntRange(0, 65535), help="Serve metrics, probes and scoring.")
@option("--http-host", default="127.0.0.1", help="The address to serve on.")
@option(
    "--refresh-seconds",
    type=click.FloatRange(0.05, 86_400),
    default=5.0,
    help="How often the model is brought up to date.",
)
@option(
    "--accept-gaps",
    is_flag=True,
    help="Go on although shouts were deleted uncounted, by retention or with their topic.",
)
@option(
    "--accept-compaction",
    is_flag=True,
    help="Count a compacted topic, as of change data, where a record may replace an unread one.",
)
@buffer_option
@partitions_option
@create_topics_option
@record_options
@estimation_options
@scoring_options
def worker(cluster: Cluster | None, data: Path, partitions: int, **others: Any) -> None:
    """Count shouts, refresh the model and answer requests, until stopped.

    Run any number of workers with the same options: they share the partitions, and elect one
    refresher.
    """
    settings = WorkerSettings(cluster=require_cluster(cluster), data=data.absolute(), **others)
    ensure_topics(settings.cluster, settings.create_topics, partitions)
    run_worker(share_flags(settings, note))
