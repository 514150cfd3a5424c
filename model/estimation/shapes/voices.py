"""Turn mentions into votes, so that neither repetition nor a few loud voices make a pattern.

Every limit here is relative to the phrase's own counts. So delivering each shout any number of
times gives the same votes.
"""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.slots import FOLDS, FORMAT_1_AUTHOR_FOLDS
from timely_tips.model.estimation.shapes.cells import Cells, summed
from timely_tips.model.estimation.shapes.cycles import SPANS, Cycle
from timely_tips.model.estimation.shapes.parameters import Parameters

ALL_FOLDS = FOLDS + FORMAT_1_AUTHOR_FOLDS
_SPREAD = FOLDS // FORMAT_1_AUTHOR_FOLDS  # a fold of format 1 held the voices of this many
_TINY = 1e-9


class Voices:
    """Who said some phrases, and when: a table by row, span of the cycle and fold."""

    def __init__(self, cells: Cells, rows: int, cycle: Cycle, parameters: Parameters) -> None:
        self._parameters = parameters
        table = summed(
            cells.mentions,
            (cells.row, rows),
            (cycle.spans.take(cells.bucket), SPANS),
            (cells.fold, ALL_FOLDS),
        )
        sizes = table.sum(axis=1)
        self._old_share = sizes[:, FOLDS:].sum(axis=1) / (sizes.sum(axis=1) + _TINY)
        self._table = spread(table) if self._old_share.any() else table[..., :FOLDS]
        sizes = spread(sizes)
        self.occupied: Ints = np.count_nonzero(sizes, axis=1)
        self._once = np.full(
            rows, np.inf, np.float32
        )  # what one shout counts: 3, if all came three times
        firsts = np.flatnonzero(np.diff(cells.row, prepend=-1))
        np.minimum.at(self._once, cells.row[firsts], np.minimum.reduceat(cells.mentions, firsts))
        self._suspects = suspects(self.occupied, parameters)
        self.fold_weights = fold_weights(sizes, self.occupied, parameters)
        self._table *= self.fold_weights[:, None, :FOLDS]

    def votes_a_mention(self, expected: Floats) -> Floats:
        """By row, span and fold. `expected` goes as the baseline's mentions, by row and span."""
        crowded = np.flatnonzero(self._suspects)
        kept = self._supported(crowded, expected[crowded])
        self._table[crowded] *= kept
        by_fold = self.fold_weights / self._mentions_a_vote()[:, None]
        weights = by_fold.astype(np.float32)[:, None].repeat(SPANS, axis=1)
        weights[crowded] *= _with_format_1(kept)
        return weights

    def _supported(self, rows: Ints, expected: Floats) -> Floats:
        """The share of each count that stays: no span may stand out by its loudest folds alone."""
        table, loud, once = self._table[rows], self._suspects[rows, None], self._once[rows, None]
        seen = table.sum(axis=2)
        ranked = np.sort(table, axis=2)[..., ::-1][..., : self._parameters.campaign + 1]
        next_loudest = np.take_along_axis(ranked, loud[..., None], axis=2)
        is_loud = np.arange(ranked.shape[2]) < loud[..., None]
        rest = seen - (ranked * is_loud).sum(axis=2) + loud * (next_loudest[..., 0] - once).clip(0)
        usual = _median_ratio(seen, expected) * expected * self._parameters.unsupported
        allowed = np.minimum(seen, usual.clip(rest, rest + 2 * loud * once))

        # What must go comes first out of the loud folds' lead, and then out of all alike.
        levelled = np.minimum(table, np.maximum(next_loudest, once[..., None]).astype(np.float32))
        level = levelled.sum(axis=2)
        lead_kept = ((allowed - level) / (seen - level + _TINY)).clip(0, 1).astype(np.float32)
        all_kept = (allowed / (level + _TINY)).clip(0, 1).astype(np.float32)
        kept = (levelled + lead_kept[..., None] * (table - levelled)) * all_kept[..., None]
        return np.asarray(kept / (table + _TINY))

    def _mentions_a_vote(self) -> Floats:
        """How many times more the folds disagree than independent shouts would."""
        table = self._table
        sizes, seen = table.sum(axis=1, dtype=float), table.sum(axis=2, dtype=float)
        total = seen.sum(axis=1) + _TINY
        shares = seen / total[:, None]
        apart = table - shares[..., None].astype(np.float32) * sizes[:, None].astype(np.float32)
        scatter = np.einsum("rsf,rsf->r", apart, apart) * (1 + _SPREAD * self._old_share**2)
        # The chances that two mentions differ in fold, and in span.
        in_fold, in_span = 1 - (sizes**2).sum(axis=1) / total**2, 1 - (shares**2).sum(axis=1)
        ratio = scatter / (total * in_span + _TINY)
        return np.asarray(np.maximum(np.where(in_fold > 1e-6, ratio, total), self._once))


def spread(by_fold: Floats) -> Floats:
    """Share out each fold of format 1, on the last axis, among today's folds."""
    return np.asarray(by_fold[..., :FOLDS] + np.tile(by_fold[..., FOLDS:] / _SPREAD, _SPREAD))


def suspects(occupied: Ints, parameters: Parameters) -> Ints:
    """How many of a phrase's folds could be a campaign, and leave enough to learn from."""
    return np.interp(occupied, parameters.crowd, (0, parameters.campaign)).astype(np.int64)


def fold_weights(sizes: Floats, occupied: Ints, parameters: Parameters) -> Floats:
    """Cut each fold down to about a busy one's size. In a crowd, a louder fold counts even less.

    >>> sizes = np.array([[900.0, 3, 3, 2, 1] + [0] * 59])
    >>> (fold_weights(sizes, np.array([5]), Parameters())[:, :5] * sizes[:, :5]).round().tolist()
    [[6.0, 3.0, 3.0, 2.0, 1.0]]
    """
    loud = suspects(occupied, parameters)
    rank = np.maximum(loud, (occupied + 2) // 4).clip(max=parameters.campaign)
    busy = np.sort(sizes, axis=1)[np.arange(len(sizes)), -1 - rank]
    weights = np.minimum(parameters.loudest * busy[:, None] / (sizes + _TINY), 1)
    weights **= 1 + 2 * loud[:, None] / parameters.campaign
    return _with_format_1(weights)


def _with_format_1(weights: Floats) -> Floats:
    """Give each fold of format 1 the mean weight of those that it was spread among."""
    old = weights.reshape(*weights.shape[:-1], _SPREAD, FORMAT_1_AUTHOR_FOLDS).mean(axis=-2)
    return np.concatenate((weights, old), axis=-1)


def _median_ratio(seen: Floats, expected: Floats) -> Floats:
    """The ratio of seen to expected that half of the expected mentions stay under."""
    ratios = seen / (expected + _TINY)
    order = ratios.argsort(axis=1)
    passed = np.take_along_axis(expected, order, axis=1).cumsum(axis=1)
    middle = (passed < passed[:, -1:] / 2).sum(axis=1, keepdims=True)
    return np.take_along_axis(ratios, np.take_along_axis(order, middle, axis=1), axis=1)
