"""What the estimator needs from a way of turning one language's counts into curves."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.priors.conditions import Conditions
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.sorted_ids import ABSENT, among, positions


class TermPriors:
    """What the lexicons say of some terms: the sum over the listed phrases in each."""

    def __init__(self, priors: Priors, spellings: Sequence[str], language: int) -> None:
        self._priors = priors
        self._owners, self._lemmas = priors.lemmas_in(spellings, language)

    def listed(self, rows: Ints) -> Bools:
        return among(self._owners, rows)

    def curves(self, rows: Ints, region: int, is_yearly: bool) -> Floats:
        """For the sorted `rows`."""
        owners = positions(rows, self._owners)
        wanted = owners != ABSENT
        curves = np.zeros((len(rows), WEEKS if is_yearly else HOURS), np.float32)
        parts = self._priors.whole(self._lemmas[wanted], Conditions(region=region))
        np.add.at(curves, owners[wanted], parts[is_yearly])
        return curves


class TermCurves(NamedTuple):
    hours: CurveRows
    weeks: CurveRows


class Method(Protocol):
    """One is fitted for each language at each snapshot, and serves the deltas that follow."""

    @property
    def baseline(self) -> Floats:
        """The share of shouts in each hour of the week."""

    @property
    def unheard_say(self) -> float:
        """How much of its prior an hour's score loses, for a phrase with no curve."""

    def grow(self, added: Tally) -> None:
        """Take note of new counts."""

    def curves(self, terms: Tally, priors: TermPriors) -> TermCurves:
        """Each term is judged alone, so any batch of them gives the same curves."""
