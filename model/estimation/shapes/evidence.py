"""From a phrase's cells to its votes in each bucket, beside those that the baseline predicts."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.shapes.baseline import Baseline
from timely_tips.model.estimation.shapes.cells import Cells
from timely_tips.model.estimation.shapes.cycles import pooled
from timely_tips.model.estimation.shapes.fitting import Evidence
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.estimation.shapes.voices import Voices
from timely_tips.model.estimation.shapes.years import across_years

_TINY = 1e-9


class Heard(NamedTuple):
    """By row."""

    evidence: Evidence
    folds: Ints  # that are occupied
    origins: Ints  # the region with most of its mentions

    def take(self, rows: Ints) -> "Heard":
        return Heard(self.evidence.take(rows), self.folds[rows], self.origins[rows])


def heard_in(cells: Cells, baseline: Baseline, parameters: Parameters) -> Heard:
    """Each stratum's mentions are expected when its shouts are, so their mix is no pattern."""
    cycle, voices = cells.grid.cycle, Voices(cells, parameters)
    by_stratum = cells.by_stratum(voices.fold_weights)
    expected = by_stratum @ baseline.bucket_shares
    votes = cells.by_time(voices.votes_a_mention(pooled(expected, cycle.spans)))
    if cycle.is_yearly:
        shape = cells.grid.periods, cycle.buckets, cells.rows
        counts = np.ascontiguousarray((votes * baseline.is_open).T)
        shouts = baseline.shares.T @ by_stratum.T
        votes, expected = across_years(counts.reshape(shape), shouts.reshape(shape))
    total = votes.sum(axis=1, keepdims=True)
    expected = expected * (total / (expected.sum(axis=1, keepdims=True) + _TINY))
    origins = baseline.grid.regions[by_stratum.argmax(axis=1)]
    return Heard(Evidence(votes, expected), voices.occupied, origins)


def rough_evidence(cells: Cells, baseline: Baseline) -> Evidence:
    """With each mention as a vote."""
    return Evidence(cells.by_bucket(), cells.by_stratum() @ baseline.bucket_shares)
