"""The work of the elected refresher: tail the changelog, re-estimate, publish."""

import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from math import inf
from time import monotonic

from timely_tips.agents.model_topic.publisher import ModelPublisher, OtherPublisherError
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.state.models.snapshot_policy import LastSnapshot, refresh_pause
from timely_tips.state.rocks import discard_if_damaged
from timely_tips.state.totals.replica import ChangelogReplica
from timely_tips.state.totals.totals import RebuildNeededError, Totals, summary_of
from timely_tips.streams.kafka.log import LogReader

log = logging.getLogger(__name__)

_LONGEST_POLL_SECONDS = 0.5


class Refresher:
    def __init__(self, settings: WorkerSettings, carry_on: Callable[[], bool]) -> None:
        """`carry_on` is called between steps, and says whether this process is still elected."""
        self._settings = settings
        self._carry_on = carry_on
        self._folder = settings.data / "refresh"
        self._estimator = Estimator(settings.estimation)
        self._last: LastSnapshot | None = None
        self._started_at, self._seconds_taken = -inf, 0.0  # of the last refresh

    def run(self) -> None:
        if complaint := discard_if_damaged(self._folder):
            log.warning("Rebuilding %s from the changelog: %s", self._folder, complaint)
        while self._carry_on():
            try:
                self._follow_changelog()
            except RebuildNeededError as cause:
                log.warning("Rebuilding the totals from the changelog: %s", cause)
                shutil.rmtree(self._folder)
            except OtherPublisherError:
                log.warning("Another refresher wrote to the model topic; taking it over again")

    def _follow_changelog(self) -> None:
        cluster, interval = self._settings.cluster, self._settings.refresh_seconds
        self._last, self._started_at = None, -inf
        with ExitStack() as stack:
            replica = stack.enter_context(
                closing(ChangelogReplica(self._folder, self._settings.buffer_bytes))
            )
            reader = LogReader(cluster.connection, cluster.topics.changelog, least_bytes=1 << 20)
            stack.callback(reader.close)
            # Publishing before this point would take back counts that scorers have seen.
            ends = reader.ends()
            if any(replica.position(partition) > end for partition, end in ends.items()):
                raise RebuildNeededError("the changelog is shorter than what was read of it")
            reader.seek({partition: replica.position(partition) for partition in ends})
            for partition, entries in reader.read_to(ends):
                replica.read(partition, entries)
                if not self._carry_on():
                    return

            replica.start_following()

            publisher = stack.enter_context(closing(ModelPublisher(cluster)))
            wait = 0.0
            while self._carry_on():
                fetched = reader.poll(min(wait, interval, _LONGEST_POLL_SECONDS))
                for partition, entries in fetched.items():
                    replica.read(partition, entries)
                is_behind = bool(fetched) and reader.is_behind()
                wait = self._seconds_until_due(is_behind or replica.counters_are_catching_up())
                if not wait:
                    self._refresh(replica.totals, publisher)

    def _seconds_until_due(self, has_backlog: bool) -> float:
        pause = refresh_pause(self._settings.refresh_seconds, self._seconds_taken, has_backlog)
        return max(self._started_at + pause - monotonic(), 0)

    def _refresh(self, totals: Totals, publisher: ModelPublisher) -> None:
        started = self._started_at = monotonic()
        touched, progress = totals.take_touched(), totals.progress()
        shouts = summary_of(progress).shouts
        if (
            touched is None
            or not self._last
            or self._last.is_outgrown(started, shouts, len(touched) > 0)
        ):
            kind, snapshot = "snapshot", self._estimator.snapshot(totals)
            publisher.add_snapshot(snapshot)
            self._last = LastSnapshot(started, monotonic() - started, shouts, len(snapshot))
        elif len(touched):
            kind, delta = "delta", self._estimator.delta(totals, touched)
            publisher.add_delta(delta)
            self._last.deltas += 1
            self._last.delta_size += len(delta)
        else:
            kind = "unchanged"
        commit = publisher.commit(progress)
        self._seconds_taken = monotonic() - started
        metrics.REFRESH_SECONDS.labels(kind).observe(self._seconds_taken)
        metrics.MODEL_BYTES.set(self._last.size + self._last.delta_size)
        if kind == "snapshot":
            log.info("Published model %d, of %s shouts", commit.number, f"{shouts:,}")
