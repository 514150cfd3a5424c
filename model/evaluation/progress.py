"""How the model does on shouts that it has yet to learn, and what each version changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.priors.meals import LABELLED_HOURS
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.curves import LearnedCurves
from timely_tips.model.estimation.shapes.cells import by_bucket
from timely_tips.model.estimation.shapes.cycles import hours_of_week
from timely_tips.model.estimation.shapes.fitting import centred
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.places.regions import UNKNOWN_REGION
from timely_tips.model.text.phrases import LANGUAGE_MASK, languages_of, lengths_of

# Chosen: the mean follows a few minutes of a busy stream, and says nothing of a handful of shouts.
_REMEMBERED_SHOUTS, _LEAST_SHOUTS = 20_000, 1000
_MOST_WORDS = 2000  # chosen: that are scored at a time; ids are hashes, so they are a fair sample
_MEALS = list(LABELLED_HOURS.values())


class _Patterns(NamedTuple):
    hours: LearnedCurves
    baselines: stored.Baselines

    def summed_scores(self, tally: Tally) -> float:
        rows = np.flatnonzero(lengths_of(tally.ids) == 1)
        rows = rows[self.hours.patterned(tally.ids[rows], UNKNOWN_REGION)]
        words = tally.take(rows[:_MOST_WORDS])
        if not len(words):
            return 0.0
        languages, which = np.unique(languages_of(words.ids), return_inverse=True)
        usual = np.array([self.baselines.of(language) for language in languages])[which]
        curves = centred(self.hours.whole(words.ids, UNKNOWN_REGION).learned, usual)
        return float((curves * by_bucket(words, hours_of_week())).sum()) * len(rows) / len(words)


class ProgressiveValidation:
    """Scores new counts before they are learned (Blum, Kalai and Langford, 1999).

    The gain is the mean, over shouts, of their words' learned scores at the hour when they were
    written. It is above 0 while the stream goes on as it did, and below 0 if its clock is wrong.
    """

    def __init__(self) -> None:
        self._model: _Patterns | None = None
        self._sum = self._shouts = 0.0

    def use(self, snapshot: stored.ModelPiece) -> None:
        """Score by this from now on."""
        hours = LearnedCurves(snapshot.hours, np.zeros(LANGUAGE_MASK + 1))
        self._model = _Patterns(hours, snapshot.baselines) if len(snapshot.table.ids) else None

    @property
    def gain(self) -> float:
        """In thousandths of a nat a shout."""
        return 1000 * self._sum / self._shouts if self._shouts >= _LEAST_SHOUTS else 0.0

    def score(self, added: Sequence[Tally]) -> None:
        if not self._model:
            return
        for tally in added:
            shouts = float(by_bucket(tally.between(0, LANGUAGE_MASK), hours_of_week()).sum())
            kept = np.exp(-shouts / _REMEMBERED_SHOUTS)
            self._sum = kept * self._sum + self._model.summed_scores(tally)
            self._shouts = kept * self._shouts + shouts


class VerdictChanges:
    """Counts the verdicts, of a phrase by itself at a main meal, that each version flips."""

    def __init__(self) -> None:
        self._priors = Priors()
        # By phrase and meal, where shouts have changed the verdict that the menu gives.
        self._taught: dict[tuple[int, int], int] = {}

    def flipped_by(self, contents: stored.ModelPiece, is_whole: bool) -> int:
        if is_whole:
            self._priors, before = Priors(contents.menus), self._taught
        else:
            replaced = set(contents.table.ids[contents.table.replaces].tolist())
            before = {key: code for key, code in self._taught.items() if key[0] in replaced}
        rows = contents.hours.take(contents.hours.patterned | (contents.hours.refuted > 0))
        after = self._verdicts(LearnedCurves(rows, np.zeros(LANGUAGE_MASK + 1)))
        others = {key: code for key, code in self._taught.items() if key not in before}
        self._taught = others | after
        return len({key for key, _ in before.items() ^ after.items()})

    def _verdicts(self, curves: LearnedCurves) -> dict[tuple[int, int], int]:
        lessons = curves.whole(curves.ids, UNKNOWN_REGION)
        menu = self._priors.hours(curves.ids)[:, _MEALS]
        timely, untimely = np.array([Profile().thresholds(hour) for hour in _MEALS]).T

        def codes(scores: Floats) -> Ints:
            return np.asarray((scores >= timely).astype(np.int64) - (scores <= untimely))

        taught = codes((1 - lessons.refuted[:, None]) * menu + lessons.firm[:, _MEALS])
        changed = np.argwhere(taught != codes(menu)).tolist()
        return {(curves.ids.item(row), meal): taught.item(row, meal) for row, meal in changed}
