"""Turn the totals' changes into versions of the model: snapshots, deltas and refits."""

from collections.abc import Callable
from time import monotonic

from timely_tips.agents.model_topic.publisher import ModelPublisher
from timely_tips.agents.model_topic.report import VersionReport
from timely_tips.agents.runtime import metrics
from timely_tips.model.counting.counts import Counts, CountsWithBreaks
from timely_tips.model.counting.summary import Summary
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.merging import merged
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.models.kept_pieces import KeptPieces
from timely_tips.state.models.schedule import LastFit, have_piled_up, is_long_history
from timely_tips.state.totals.totals import Totals, summary_of


class VersionMaker:
    """Makes the versions of one set of settings. The first is a snapshot."""

    def __init__(
        self,
        totals: Totals,
        publisher: ModelPublisher,
        report: VersionReport,
        pieces: KeptPieces,
        estimation: EstimationSettings,
        lists_digest: str,
    ) -> None:
        self._totals, self._publisher, self._report = totals, publisher, report
        self._estimator, self._lists_digest = Estimator(estimation), lists_digest
        self._fit: LastFit | None = None
        self._pieces = pieces
        self._published = Summary()
        self._is_refitting = False

    @property
    def phrases_waiting(self) -> int:
        """Never 0 during a refit, which is about to ask for all of them."""
        return max(self._estimator.phrases_waiting, int(self._is_refitting))

    def refresh(self, on_progress: Callable[[], None], is_hurried: bool = False) -> None:
        """Publish all that has been counted. `on_progress` is called before each read."""
        started, counts = monotonic(), CountsWithBreaks(self._totals, on_progress)
        changes, progress = self._totals.take_changes(), self._totals.progress()
        self._published = summary_of(progress)
        self._report.validate(changes.added if changes else ())
        if changes is None or self._needs_snapshot():
            kind, piece = "snapshot", self._snapshot(counts)
        elif changes.added or len(changes.reduced) or self._estimator.phrases_waiting:
            kind, piece = "delta", self._estimator.delta(counts, changes, is_hurried)
            self._publisher.add_delta(piece)
            self._pieces.add(piece)
        else:
            kind, piece = "unchanged", b""
        commit = self._publisher.commit(progress, self._lists_digest)
        if piece:
            self._report.version(commit, kind == "snapshot", piece, self._estimator.has_few_voices)
        metrics.REFRESH_SECONDS.labels(kind).observe(monotonic() - started)
        # After the commit, so that the time this takes is not added to the version's age.
        if have_piled_up(self._pieces.sizes):
            self._merge_pieces()
            self._publisher.commit(progress, self._lists_digest)
        metrics.MODEL_BYTES.set(sum(self._pieces.sizes))
        metrics.PHRASES_WAITING.set(self.phrases_waiting)

    def must_hurry(self) -> bool:
        """Whether changes are about to be too many to hold, when a snapshot would take long."""
        return is_long_history(self._published) and self._totals.has_many_changes()

    def refit_if_due(self, meanwhile: Callable[[], object]) -> None:
        """In place of a long snapshot. `meanwhile` is called often, and may refresh."""
        if not self._fit or not is_long_history(self._published):
            return
        if self._fit.is_outgrown(started := monotonic(), self._published):
            summary, self._is_refitting = self._published, True
            metrics.PHRASES_WAITING.set(self.phrases_waiting)
            self._estimator.refit(CountsWithBreaks(self._totals, meanwhile))
            self._fit, self._is_refitting = LastFit(started, monotonic() - started, summary), False
            metrics.REFRESH_SECONDS.labels("refit").observe(self._fit.seconds)

    def _needs_snapshot(self) -> bool:
        is_short = not is_long_history(self._published)
        return not self._fit or (is_short and self._fit.is_outgrown(monotonic(), self._published))

    def _snapshot(self, counts: Counts) -> bytes:
        started = monotonic()
        piece = self._estimator.snapshot(counts)
        self._start_from(piece)
        self._fit = LastFit(started, monotonic() - started, self._published)
        return piece

    def _merge_pieces(self) -> None:
        started, whole = monotonic(), merged(self._pieces.newest_first())
        self._report.validate_with(whole)
        snapshot = stored.encode(stored.SNAPSHOT, whole)
        del whole  # or it would be in memory while scorers hold two models
        self._start_from(snapshot)
        metrics.REFRESH_SECONDS.labels("merge").observe(monotonic() - started)

    def _start_from(self, snapshot: bytes) -> None:
        self._publisher.add_snapshot(snapshot)
        self._pieces.start_from(snapshot)
