"""Follow the model topic. Scorers and commands both load their model through here."""

from contextlib import closing

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.state.models.log import COMMIT_KEY, Commit, ModelAssembler, decode_commit
from timely_tips.streams.kafka.log import Entry, LogReader
from timely_tips.streams.kafka.topics import Cluster


class ModelFeed:
    def __init__(self, cluster: Cluster) -> None:
        self._reader = LogReader(cluster.connection, cluster.topics.model)
        self._assembler = ModelAssembler()

    @property
    def commit(self) -> Commit | None:
        """That of the version last returned."""
        return self._assembler.commit

    def last_commit(self) -> Commit | None:
        """Look back from the end, in ever longer steps."""
        end, step = self._reader.ends().get(0, 0), 1
        while end:
            start = max(end - step, 0)
            self._reader.seek({0: start})
            commits = [
                value
                for _, entries in self._reader.read_to({0: end})
                for _, key, value in entries
                if key == COMMIT_KEY and value
            ]
            if commits:
                return decode_commit(commits[-1])
            end, step = start, step * 4
        return None

    def load(self) -> ModelVersion | None:
        """The newest version, if any has been published."""
        commit = self.last_commit()
        end = self._reader.ends().get(0, 0)
        self._reader.seek({0: commit.first_offset if commit else 0})
        for _, entries in self._reader.read_to({0: end}):
            self._read(entries)
        return self._assembler.version

    def poll(self, seconds: float) -> ModelVersion | None:
        """After `load`, wait a little for news, and return the newest version."""
        for entries in self._reader.poll(seconds).values():
            self._read(entries)
        return self._assembler.version

    def close(self) -> None:
        self._reader.close()

    def _read(self, entries: list[Entry]) -> None:
        self._assembler.read([(key, value) for _, key, value in entries])


def load_published(cluster: Cluster) -> ModelVersion:
    with closing(ModelFeed(cluster)) as feed:
        version = feed.load()
    if version is None:
        raise unpublished_error(cluster)
    return version


def unpublished_error(cluster: Cluster) -> TimelyTipsError:
    return TimelyTipsError(
        f"{cluster.topics.model} holds no model yet. Start a worker with the refresh role, "
        "or check --prefix."
    )
