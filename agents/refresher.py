"""The work of the elected refresher: tail the changelog, and publish versions when they are due."""

import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from math import inf
from time import monotonic

from timely_tips.agents.live.estimation import LiveEstimation
from timely_tips.agents.model_topic.publisher import ModelPublisher, OtherPublisherError
from timely_tips.agents.model_topic.report import VersionReport
from timely_tips.agents.model_topic.versions import VersionMaker
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.state.models.kept_pieces import KeptPieces
from timely_tips.state.models.schedule import refresh_pause
from timely_tips.state.rocks import discard_if_damaged
from timely_tips.state.totals.replica import ChangelogReplica
from timely_tips.state.totals.totals import RebuildNeededError
from timely_tips.streams.kafka.log import LogReader

log = logging.getLogger(__name__)

_LONGEST_POLL_SECONDS = 0.5
_BUSY_INTERVAL_SECONDS = 1  # at most, while phrases are waiting: each delta reads only so many


class DeposedError(Exception):
    """This process is no longer the elected refresher."""


def serve_term(settings: WorkerSettings, check_elected: Callable[[], None]) -> None:
    """`check_elected` is called between steps. It raises `DeposedError` to end the term."""
    folder = settings.data / "refresh"
    if complaint := discard_if_damaged(folder):
        log.warning("Rebuilding %s from the changelog: %s", folder, complaint)
    with suppress(DeposedError):
        while True:
            check_elected()
            try:
                replica = ChangelogReplica(folder, settings.buffer_bytes, check_elected)
                with closing(replica):
                    _follow_changelog(settings, replica, check_elected)
            except RebuildNeededError as cause:
                log.warning("Rebuilding the totals from the changelog: %s", cause)
                shutil.rmtree(folder)
            except OtherPublisherError:
                log.warning("Another refresher wrote to the model topic; taking it over again")


def _follow_changelog(
    settings: WorkerSettings, replica: ChangelogReplica, check_elected: Callable[[], None]
) -> None:
    cluster = settings.cluster
    with ExitStack() as stack:
        reader = LogReader(cluster.connection, cluster.topics.changelog, least_bytes=1 << 20)
        stack.callback(reader.close)
        # Publishing before this is done would take back counts that scorers have seen.
        _catch_up(reader, replica, check_elected)
        publisher = stack.enter_context(closing(ModelPublisher(cluster)))
        live = stack.enter_context(closing(LiveEstimation(settings)))
        report = stack.enter_context(closing(VersionReport()))
        pieces = stack.enter_context(closing(KeptPieces(settings.data)))
        while True:
            maker = VersionMaker(
                replica.totals, publisher, report, pieces, live.estimation, live.digest
            )
            refresher = Refresher(reader, replica, maker, settings.refresh_seconds, check_elected)
            while not live.changed():
                refresher.step()


def _catch_up(
    reader: LogReader, replica: ChangelogReplica, check_elected: Callable[[], None]
) -> None:
    ends = reader.ends()
    if any(replica.position(partition) > end for partition, end in ends.items()):
        raise RebuildNeededError("the changelog is shorter than what was read of it")
    reader.seek({partition: replica.position(partition) for partition in ends})
    for partition, entries in reader.read_to(ends):
        replica.read(partition, entries)
        check_elected()
    replica.start_following()


class Refresher:
    """Shares one thread between reading, refreshing, refitting and merging the totals."""

    def __init__(
        self,
        reader: LogReader,
        replica: ChangelogReplica,
        maker: VersionMaker,
        interval: float,
        check_elected: Callable[[], None],
    ) -> None:
        self._reader, self._replica, self._maker = reader, replica, maker
        self._interval, self._check_elected = interval, check_elected
        self._started_at, self._seconds_taken = -inf, 0.0  # of the last refresh
        self._wait = 0.0

    def step(self) -> None:
        has_backlog = self._keep_fresh(min(self._wait, _LONGEST_POLL_SECONDS))
        if not has_backlog:
            self._maker.refit_if_due(meanwhile=self._keep_fresh)
            if self._replica.totals.merge_a_little():
                self._wait = 0

    def _keep_fresh(self, patience: float = 0) -> bool:
        """Read what has come, refresh if it is time to, and say whether there is a backlog."""
        self._check_elected()
        fetched = self._reader.poll(patience)
        for partition, entries in fetched.items():
            self._replica.read(partition, entries)
            if self._maker.must_hurry():
                self._maker.refresh(self._check_elected, is_hurried=True)
        is_behind = bool(fetched) and self._reader.is_behind()
        has_backlog = is_behind or self._replica.counters_are_catching_up()
        interval = self._interval
        if self._maker.phrases_waiting:
            interval = min(interval, _BUSY_INTERVAL_SECONDS)
        pause = refresh_pause(interval, self._seconds_taken, has_backlog)
        self._wait = min(max(self._started_at + pause - monotonic(), 0), self._interval)
        if not self._wait:
            self._started_at = monotonic()
            self._maker.refresh(self._check_elected)
            self._seconds_taken = monotonic() - self._started_at
        return has_backlog
