"""Notice when a topic is recreated or gains partitions under a running role."""

from collections.abc import Sequence
from threading import Lock

from timely_tips.streams.admin import TopicInfo, describe_topic, find_topic
from timely_tips.streams.connect import open_admin
from timely_tips.streams.topics import Cluster


class TopicChangedError(Exception):
    """The role must start again, and look at its topics afresh."""


class TopicWatch:
    def __init__(self, cluster: Cluster, names: Sequence[str]) -> None:
        self._admin = open_admin(cluster.connection)
        self._lock = Lock()
        self._topics = {name: describe_topic(self._admin, name) for name in names}

    def id_of(self, name: str) -> str:
        return self._topics[name].id

    def partitions_of(self, name: str) -> int:
        return self._topics[name].partitions

    def look_up(self, name: str) -> TopicInfo | None:
        with self._lock:
            return find_topic(self._admin, name)

    def check(self) -> None:
        for name, topic in self._topics.items():
            if self.look_up(name) != topic:
                raise TopicChangedError(f"{name} was deleted, recreated or given more partitions")
