"""Serve from a folder or a cluster, in a command or in a caller's process."""

from pathlib import Path

from timely_tips.agents.live.serving import FolderServing, PriorsServing, Serving
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.kafka.topics import Cluster


def open_serving(place: Path | Cluster | None, flags: ScoringSettings, follow: bool) -> Serving:
    if isinstance(place, Cluster):
        # Imported late, since Kafka's client takes a while to load.
        from timely_tips.agents.live.cluster_serving import ClusterServing
        from timely_tips.agents.live.cluster_tips import TemporaryCopy

        serving: Serving = ClusterServing(place, flags, TemporaryCopy(place, follow))
    else:
        serving = FolderServing(place, flags) if place else PriorsServing(flags)
    if follow:
        serving.follow()
    return serving
