"""Serve a cluster's newest model, with its settings."""

from contextlib import ExitStack, closing

from timely_tips.agents.live.cluster_tips import TemporaryCopy
from timely_tips.agents.live.serving import Serving, Venues
from timely_tips.agents.live.settings_topic import SettingsFeed
from timely_tips.agents.model_topic.feed import ModelFeed, unpublished_error
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.state.settings.values import StoredSettings, lists_digest
from timely_tips.streams.kafka.connect import kafka_errors
from timely_tips.streams.kafka.topics import Cluster


class ClusterServing(Serving):
    """Answers as the cluster's scorers do, with the flags that they were given too."""

    def __init__(self, cluster: Cluster, flags: ScoringSettings, store: Venues) -> None:
        self._cluster = cluster
        with ExitStack() as stack, kafka_errors("read the model"):
            self._models = stack.enter_context(closing(ModelFeed(cluster)))
            self._settings = stack.enter_context(closing(SettingsFeed(cluster)))
            self.version = self._models.load() or self._without_model()
            super().__init__(flags, store, self._settings_held())
            self._feeds = stack.pop_all()

    def update(self, wait_seconds: float = 0) -> None:
        self.version = self._models.poll(wait_seconds) or self.version
        if self._settings.poll():
            self._take_up(self._settings_held())

    def close(self) -> None:
        super().close()
        self._feeds.close()
        if isinstance(self.store, TemporaryCopy):
            self.store.close()

    def _settings_held(self) -> StoredSettings:
        return self._settings.records.in_use()

    def _without_model(self) -> ModelVersion:
        raise unpublished_error(self._cluster)


class WorkerServing(ClusterServing):
    """A worker's flags give way to stored settings, so that `config set` reaches every worker."""

    def __init__(self, settings: WorkerSettings, store: Venues) -> None:
        self._estimation = settings.estimation
        super().__init__(settings.cluster, settings.scoring, store)

    def _settings_held(self) -> StoredSettings:
        return self._settings.records.stored()

    def _merged(self, stored: StoredSettings) -> StoredSettings:
        return stored.over(StoredSettings.of_scoring(self._flags))

    def _without_model(self) -> ModelVersion:
        estimation = self._settings_held().estimation(self._estimation)
        return ModelVersion(Model.of_priors(estimation), lists=lists_digest(estimation))
