"""The work of the elected refresher: tail the changelog, re-estimate, publish."""

import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from math import inf
from time import monotonic

from timely_tips.agents.live.estimation import LiveEstimation
from timely_tips.agents.model_topic.publisher import ModelPublisher, OtherPublisherError
from timely_tips.agents.runtime import metrics
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.counting.summary import Summary
from timely_tips.model.estimation.estimator import FEW_VOICES, Estimator
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.estimation.published.stored import DELTA, SNAPSHOT
from timely_tips.model.evaluation.progress import ProgressiveValidation, VerdictChanges
from timely_tips.state.models.log import Commit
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
        self._validation, self._verdicts = ProgressiveValidation(), VerdictChanges()
        self._reported: Summary | None = None  # of the last version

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
            live = stack.enter_context(closing(LiveEstimation(self._settings)))
            for gauge in (metrics.LEARNING_GAIN, metrics.VERDICTS_FLIPPED, metrics.FEW_VOICES):
                stack.callback(gauge.set, 0)  # so that a standby shows no old value
            self._start_afresh(live)
            wait = 0.0
            while self._carry_on():
                if live.changed():
                    self._start_afresh(live)
                fetched = reader.poll(min(wait, interval, _LONGEST_POLL_SECONDS))
                for partition, entries in fetched.items():
                    replica.read(partition, entries)
                is_behind = bool(fetched) and reader.is_behind()
                wait = self._seconds_until_due(is_behind or replica.counters_are_catching_up())
                if not wait:
                    self._refresh(replica.totals, publisher, live.digest)

    def _start_afresh(self, live: LiveEstimation) -> None:
        """Make the next refresh a snapshot with these settings, and due at once."""
        self._estimator = Estimator(live.estimation)
        self._last, self._started_at = None, -inf

    def _seconds_until_due(self, has_backlog: bool) -> float:
        pause = refresh_pause(self._settings.refresh_seconds, self._seconds_taken, has_backlog)
        return max(self._started_at + pause - monotonic(), 0)

    def _refresh(self, totals: Totals, publisher: ModelPublisher, lists_digest: str) -> None:
        started = self._started_at = monotonic()
        changes, progress = totals.take_changes(), totals.progress()
        summary = summary_of(progress)
        has_changed = changes is None or bool(changes.added or len(changes.reduced))
        self._validation.score(changes.added if changes else ())
        if not changes or not self._last or self._last.is_outgrown(started, summary, has_changed):
            kind, piece = "snapshot", self._estimator.snapshot(totals)
            publisher.add_snapshot(piece)
            self._last = LastSnapshot(started, monotonic() - started, summary, len(piece))
        elif has_changed:
            kind, piece = "delta", self._estimator.delta(totals, changes)
            publisher.add_delta(piece)
            self._last.deltas += 1
            self._last.delta_size += len(piece)
        else:
            kind, piece = "unchanged", b""
        commit = publisher.commit(progress, lists_digest)
        if piece:
            self._report(commit, kind, piece)
        self._seconds_taken = monotonic() - started
        metrics.REFRESH_SECONDS.labels(kind).observe(self._seconds_taken)
        metrics.MODEL_BYTES.set(self._last.size + self._last.delta_size)

    def _report(self, commit: Commit, kind: str, piece: bytes) -> None:
        """Say what a version grew by and what it changed, so that an incident can be dated."""
        is_whole = kind == "snapshot"
        flipped = self._verdicts.flipped_by(SNAPSHOT if is_whole else DELTA, piece)
        before, self._reported = self._reported, commit.summary
        message = f"Published model {commit.number}, of {commit.summary.shouts:,} shouts"
        if before:  # the first version since this process was elected has none to compare with
            retracted = commit.summary.retracted - before.retracted
            new = commit.summary.shouts - before.shouts + retracted
            message += f": {new:,} new, {retracted:,} retracted, {flipped:,} verdicts flipped"
        log.info(message)
        metrics.VERDICTS_FLIPPED.set(flipped if before else 0)
        metrics.LEARNING_GAIN.set(self._validation.gain)
        if is_whole:
            self._validation.model = LearnedModel.from_snapshot(piece)
            metrics.FEW_VOICES.set(self._estimator.has_few_voices)
            if self._estimator.has_few_voices:
                log.warning(FEW_VOICES)
