"""The demo's worker: the usual one, less the topic checks that the mock cannot answer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from timely_tips.agents.process import run_worker
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.cli.options.cluster import cluster_options
from timely_tips.cli.options.common import buffer_option, data_option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.scoring import scoring_options
from timely_tips.cli.options.shouts import record_options
from timely_tips.streams.broker.embedded import EmbeddedConnection
from timely_tips.streams.kafka.topics import ROLES, Cluster


@click.command()
@click.option("--embedded", is_flag=True)
@cluster_options
@data_option(required=True)
@buffer_option
@record_options
@estimation_options
@scoring_options
def demo_worker(embedded: bool, cluster: Cluster, data: Path, **defaults: Any) -> None:
    if embedded:
        cluster = replace(cluster, connection=EmbeddedConnection(cluster.connection.brokers))
    settings = WorkerSettings(
        cluster=cluster,
        data=data,
        roles=ROLES,
        refresh_seconds=0.5,
        create_topics=False,
        accept_gaps=False,
        http_host="127.0.0.1",
        http_port=None,
        **defaults,
    )
    run_worker(settings)


if __name__ == "__main__":
    demo_worker()
