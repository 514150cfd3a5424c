"""Where a command finds learned state: in a folder, or on a cluster."""

from pathlib import Path
from typing import NamedTuple

import click
from click.core import ParameterSource

from timely_tips.cli.options.cluster import cluster_options
from timely_tips.cli.options.common import bundle, data_option
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.state.folder.layout import load_model
from timely_tips.streams.kafka.topics import Cluster


class StateLocation(NamedTuple):
    """At most one of the two is set."""

    data: Path | None
    cluster: Cluster | None

    def is_given(self) -> bool:
        return bool(self.data or self.cluster)

    def folder(self) -> Path:
        """The folder, for a command that has already dealt with a cluster."""
        if self.data is None:
            raise click.UsageError("Give --data DIR or --broker HOST:PORT.")
        return self.data

    def load(self) -> ModelVersion:
        if self.cluster is None:
            return load_model(self.folder())
        from timely_tips.agents.model_topic.feed import load_published

        return load_published(self.cluster)


def _location(data: Path | None, cluster: Cluster | None) -> StateLocation:
    """A flag beats a variable. In a worker's container both are variables, and Kafka is meant."""
    origin_of = click.get_current_context().get_parameter_source
    is_flag = {name: origin_of(name) is ParameterSource.COMMANDLINE for name in ("data", "broker")}
    if all(is_flag.values()):
        raise click.UsageError("Give --data or --broker, not both.")
    return (
        StateLocation(None, cluster)
        if cluster and not is_flag["data"]
        else StateLocation(data, None)
    )


location_options = bundle(
    "location",
    _location,
    data=data_option(help="A folder that `learn` has filled."),
    cluster=cluster_options,
)
