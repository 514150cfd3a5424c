"""Read, follow and write a cluster's settings."""

from collections.abc import Sequence
from contextlib import ExitStack, closing

from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.formats import Record
from timely_tips.state.settings.records import SettingsRecords
from timely_tips.streams.kafka.admin import TopicInfo, ensure_optional_topics
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.keyed import OptionalTopic, is_outage, write_keyed
from timely_tips.streams.kafka.log import LogReader
from timely_tips.streams.kafka.topics import Cluster


class SettingsFeed:
    """With no settings topic there are no settings. If it vanishes, the last ones stay."""

    def __init__(self, cluster: Cluster) -> None:
        self.records = SettingsRecords({})
        self._cluster = cluster
        self._held: dict[bytes, bytes] = {}
        self._reader: LogReader | None = None
        self._reading: TopicInfo | None = None
        with ExitStack() as stack:
            admin = stack.enter_context(open_admin(cluster.connection))
            stack.callback(self._close_reader)
            self.topic = OptionalTopic(admin, cluster.topics.settings)
            self._read()
            self._clients = stack.pop_all()

    def poll(self) -> bool:
        """Whether `records` has changed. It asks Kafka at most once a second."""
        try:
            return self.topic.is_due() and self._read()
        except (TimelyTipsError, ConnectionError) as error:
            if is_outage(error):
                return False
            raise

    def close(self) -> None:
        self._clients.close()

    def _read(self) -> bool:
        if not (found := self.topic.look()):
            return False
        with kafka_errors(f"read {self.topic.name}"):
            if found != self._reading or not self._reader:
                self._close_reader()
                self._reader = LogReader(self._cluster.connection, self.topic.name)
                self._reader.seek(self._reader.firsts())
                self._reading, self._held = found, {}
            for _, entries in self._reader.read_to(self._reader.ends()):
                for _, key, value in entries:
                    self._held.pop(key, None)
                    self._held |= {key: value} if value else {}
        before, self.records = self.records, SettingsRecords(dict(self._held))
        return self.records != before

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None


def read_settings(cluster: Cluster) -> SettingsRecords:
    with closing(SettingsFeed(cluster)) as feed:
        return feed.records


def write_settings(cluster: Cluster, records: Sequence[Record], create_topic: bool) -> None:
    if records:
        ensure_optional_topics(cluster, [cluster.topics.settings], create_topic)
        write_keyed(cluster.connection, cluster.topics.settings, records)
