"""Say what each version grew by and what it changed, so that an incident can be dated."""

import logging
from collections.abc import Sequence

from timely_tips.agents.runtime import metrics
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.estimator import FEW_VOICES
from timely_tips.model.estimation.published import stored
from timely_tips.model.evaluation.progress import ProgressiveValidation, VerdictChanges
from timely_tips.state.models.log import Commit

log = logging.getLogger(__name__)

_GAUGES = (
    metrics.LEARNING_GAIN,
    metrics.VERDICTS_FLIPPED,
    metrics.FEW_VOICES,
    metrics.PHRASES_WAITING,
)


class VersionReport:
    def __init__(self) -> None:
        self._validation, self._verdicts = ProgressiveValidation(), VerdictChanges()
        self._last: Summary | None = None
        self._has_few_voices = False

    def validate(self, added: Sequence[Tally]) -> None:
        """Score counts that are about to be learned."""
        self._validation.score(added)
        metrics.LEARNING_GAIN.set(self._validation.gain)

    def validate_with(self, snapshot: stored.ModelPiece) -> None:
        self._validation.use(snapshot)

    def version(self, commit: Commit, is_whole: bool, piece: bytes, has_few_voices: bool) -> None:
        contents = stored.decode(stored.SNAPSHOT if is_whole else stored.DELTA, piece)
        flipped = self._verdicts.flipped_by(contents, is_whole)
        before, self._last = self._last, commit.summary
        message = f"Published model {commit.number}, of {commit.summary.shouts:,} shouts"
        if before:  # the first version since this process was elected has none to compare with
            retracted = commit.summary.retracted - before.retracted
            new = commit.summary.shouts - before.shouts + retracted
            message += f": {new:,} new, {retracted:,} retracted, {flipped:,} verdicts flipped"
        log.info(message)
        metrics.VERDICTS_FLIPPED.set(flipped if before else 0)
        metrics.FEW_VOICES.set(has_few_voices)
        if has_few_voices and (is_whole or not self._has_few_voices):
            log.warning(FEW_VOICES)
        self._has_few_voices = has_few_voices
        if is_whole:
            self.validate_with(contents)

    def close(self) -> None:
        """So that a standby shows no old value."""
        for gauge in _GAUGES:
            gauge.set(0)
