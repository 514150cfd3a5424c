"""Notice when a topic is recreated or gains partitions under a running role."""

from collections.abc import Sequence
from contextlib import suppress
from threading import Lock
from time import monotonic, sleep

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.admin import (
    TopicInfo,
    describe_topic,
    find_optional_topic,
    find_topic,
    topic_settings,
)
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.topics import Cluster

# Long enough for a broker to restart, and shorter than the group waits in a rebalance.
_PATIENCE_SECONDS = 15
# Between checks for a missing topic. If it is only hidden by ACLs, the broker logs each check.
_ABSENT_SECONDS = 4


class TopicChangedError(Exception):
    """The role must start again, and look at its topics afresh."""


class TopicWatch:
    def __init__(self, cluster: Cluster, names: Sequence[str]) -> None:
        self._admin = open_admin(cluster.connection)
        self._lock = Lock()
        self._topics = {name: describe_topic(self._admin, name) for name in names}
        self._absent: dict[str, float] = {}  # when each was last asked for

    def id_of(self, name: str) -> str:
        return self._topics[name].id

    def partitions_of(self, name: str) -> int:
        return self._topics[name].partitions

    def look_up(self, name: str, optional: bool = False) -> TopicInfo | None:
        """Waits out a short outage, which is no reason to restart a role or fail a request."""
        find = find_optional_topic if optional else find_topic
        deadline = monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                with self._lock:
                    return find(self._admin, name)
            except TimelyTipsError as error:
                if not getattr(error.__cause__, "retriable", False) or monotonic() > deadline:
                    raise
            sleep(0.25)

    def settings_of(self, name: str) -> dict[str, str]:
        """The topic's settings, or an empty dict if they cannot be read."""
        with self._lock, suppress(TimelyTipsError):
            return topic_settings(self._admin, name)
        return {}

    def watch_optional(self, name: str) -> TopicInfo | None:
        """The topic, if it is there now. From now on `check` also fails if it comes or goes."""
        if found := self.look_up(name, optional=True):
            self._topics[name] = found
        else:
            self._absent[name] = monotonic()
        return found

    def check(self) -> None:
        for name, topic in list(self._topics.items()):
            found = self.look_up(name)
            # In the midst of the upgrade that gives topics ids, some brokers still give none.
            if not found or found.partitions != topic.partitions or found.id not in (topic.id, ""):
                raise TopicChangedError(f"{name} was deleted, or given a new id or more partitions")
        for name, asked_at in list(self._absent.items()):
            if monotonic() - asked_at > _ABSENT_SECONDS:
                if self.look_up(name, optional=True):
                    raise TopicChangedError(f"{name} was created")
                self._absent[name] = monotonic()
