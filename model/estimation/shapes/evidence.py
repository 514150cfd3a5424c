"""From a phrase's cells to its votes in each bucket, beside those that the baseline predicts."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.shapes.baseline import Baseline
from timely_tips.model.estimation.shapes.cells import Cells, picked, summed
from timely_tips.model.estimation.shapes.cycles import pooled
from timely_tips.model.estimation.shapes.fitting import Evidence
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.estimation.shapes.voices import ALL_FOLDS, Voices, spread
from timely_tips.model.estimation.shapes.years import across_years

_TINY = 1e-9


class Heard(NamedTuple):
    """By row."""

    evidence: Evidence
    folds: Ints  # that are occupied
    origins: Ints  # the region with most of its mentions

    def take(self, rows: Ints) -> "Heard":
        evidence = Evidence(self.evidence.votes[rows], self.evidence.expected[rows])
        return Heard(evidence, self.folds[rows], self.origins[rows])


def heard_in(cells: Cells, rows: int, baseline: Baseline, parameters: Parameters) -> Heard:
    """Each stratum's mentions are expected when its shouts are, so their mix is no pattern."""
    cycle, (strata, times) = baseline.cycle, baseline.shares.shape
    voices = Voices(cells, rows, cycle, parameters)
    mentions = cells.mentions * picked(voices.fold_weights, cells.row, cells.fold)
    by_stratum = summed(mentions, (cells.row, rows), (baseline.strata(cells), strata))
    shape = rows, baseline.periods, cycle.buckets
    shouts = (by_stratum @ baseline.shares).reshape(shape)
    weights = voices.votes_a_mention(pooled(shouts.sum(axis=1), cycle.spans))
    mentions = cells.mentions * picked(
        weights, cells.row, cycle.spans.take(cells.bucket), cells.fold
    )
    counts = summed(mentions, (cells.row, rows), (baseline.times(cells), times)) * baseline.is_open
    if cycle.is_yearly:
        votes, expected = across_years(counts.reshape(shape), shouts)
    else:
        votes, expected = counts, shouts[:, 0]
    total = votes.sum(axis=1, keepdims=True)
    expected = expected * (total / (expected.sum(axis=1, keepdims=True) + _TINY))
    origins = baseline.regions[by_stratum.argmax(axis=1)]
    return Heard(Evidence(votes, expected), voices.occupied, origins)


def roughly_heard_in(cells: Cells, by_stratum: Floats, baseline: Baseline) -> Heard:
    """The same, with each mention as a vote."""
    rows, buckets = len(by_stratum), baseline.cycle.buckets
    votes = summed(cells.mentions, (cells.row, rows), (cells.bucket, buckets))
    expected = by_stratum @ baseline.shares.reshape(-1, baseline.periods, buckets).sum(axis=1)
    by_fold = spread(summed(cells.mentions, (cells.row, rows), (cells.fold, ALL_FOLDS)))
    origins = baseline.regions[by_stratum.argmax(axis=1)]
    return Heard(Evidence(votes, expected), np.count_nonzero(by_fold, axis=1), origins)
