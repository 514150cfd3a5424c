"""The menu and blocklist that the refresher is to estimate with."""

from timely_tips.agents.live.settings_topic import SettingsFeed
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.state.settings.values import LIST_NAMES, StoredSettings, lists_digest


class LiveEstimation:
    """A stored menu replaces the worker's own, and blocklists add up.

    A stored list that cannot be read is an error, since going on might publish blocked names.
    """

    def __init__(self, settings: WorkerSettings) -> None:
        self._flags = settings.estimation
        self._feed = SettingsFeed(settings.cluster)
        self._take_up()

    def changed(self) -> bool:
        """Whether `estimation` and `digest` are new. It asks Kafka at most once a second."""
        before = self.digest
        if self._feed.poll():
            self._take_up()
        return self.digest != before

    def close(self) -> None:
        self._feed.close()

    def _take_up(self) -> None:
        stored = self._feed.records.stored().only(LIST_NAMES)
        self.estimation = stored.over(StoredSettings.of_lists(self._flags)).estimation(self._flags)
        self.digest = lists_digest(self.estimation)
