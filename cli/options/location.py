"""Where a command finds learned state: in a folder, or on a cluster."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click
from click.core import ParameterSource

from timely_tips.cli.options.cluster import cluster_options
from timely_tips.cli.options.common import bundle, data_option
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.state.folder.layout import load_model
from timely_tips.streams.kafka.topics import Cluster

if TYPE_CHECKING:
    from timely_tips.agents.live.serving import Serving
    from timely_tips.model.ranking.settings import ScoringSettings
    from timely_tips.state.settings.values import StoredSettings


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

    def serving(self, flags: "ScoringSettings", follow: bool = False) -> "Serving":
        """The model with its settings and stored tips; with no location, the priors alone."""
        from timely_tips.agents.live.opening import open_serving

        return open_serving(self.cluster or self.data, flags, follow)

    def settings(self) -> "StoredSettings":
        """What `config set` has stored, over the flags of a cluster's scorers."""
        if self.cluster is None:
            from timely_tips.state.folder.kept_lists import kept_settings

            return kept_settings(self.folder())
        from timely_tips.agents.live.settings_topic import read_settings

        return read_settings(self.cluster).in_use()

    def fingerprint(self, lists: str) -> str:
        """What replies carry, if the model's commit says `lists`."""
        from timely_tips.model.ranking.settings import ScoringSettings

        return self.settings().scoring(ScoringSettings()).fingerprint(lists)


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
