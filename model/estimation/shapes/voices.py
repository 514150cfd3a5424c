"""Turn mentions into votes, so that neither repetition nor a few loud voices make a pattern.

Every limit here is relative to the phrase's own counts. So delivering each shout any number of
times gives the same votes.
"""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.counting.slots import FOLDS, FORMAT_1_AUTHOR_FOLDS
from timely_tips.model.estimation.shapes.cells import Cells
from timely_tips.model.estimation.shapes.cycles import SPANS
from timely_tips.model.estimation.shapes.parameters import Parameters

_SPREAD = FOLDS // FORMAT_1_AUTHOR_FOLDS  # a fold of format 1 held the voices of this many
# By any fold and one of today's: the share of the first that belongs to the second.
_SHARES = np.vstack(
    (np.eye(FOLDS), np.tile(np.eye(FORMAT_1_AUTHOR_FOLDS) / _SPREAD, _SPREAD)), dtype=np.float32
)
_TINY = 1e-9


class Voices:
    """Who said some phrases, and when: a table by row, span of the cycle and fold."""

    def __init__(self, cells: Cells, parameters: Parameters) -> None:
        self._parameters = parameters
        table = cells.by_span_and_fold()
        sizes = np.einsum("rsf->rf", table)
        self._old_share = sizes[:, FOLDS:].sum(axis=1) / (sizes.sum(axis=1) + _TINY)
        self._table = spread(table) if self._old_share.any() else table
        self._once = cells.least_counts()  # what one shout counts: 3, if all came three times
        self.occupied = cells.occupied_folds()
        self._suspects = suspects(self.occupied, parameters)
        self.fold_weights = fold_weights(spread(sizes), self.occupied, parameters)

    def votes_a_mention(self, expected: Floats) -> Floats:
        """By row, span and fold. `expected` goes as the baseline's mentions, by row and span."""
        crowded = np.flatnonzero(self._suspects)
        kept = self._supported(crowded, expected[crowded])
        self._table[crowded, :, :FOLDS] *= kept
        by_fold = self.fold_weights / self._mentions_a_vote()[:, None]
        weights = by_fold[:, None].repeat(SPANS, axis=1)
        weights[crowded] *= _with_format_1(kept)
        return weights

    def _supported(self, rows: Ints, expected: Floats) -> Floats:
        """The share of each count that stays: no span may stand out by its loudest folds alone."""
        table = self._table[rows, :, :FOLDS] * self.fold_weights[rows, None, :FOLDS]
        loud, once = self._suspects[rows, None], self._once[rows, None]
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
        table, weights = self._table, self.fold_weights
        sizes = np.einsum("rsf->rf", table[..., :FOLDS]) * weights[:, :FOLDS]
        seen = (table[..., :FOLDS] @ weights[:, :FOLDS, None])[..., 0].astype(float)
        total = seen.sum(axis=1) + _TINY
        shares, scatter = seen / total[:, None], np.zeros_like(sizes)
        _add_scatter(table, weights, shares.astype(np.float32), sizes, scatter)
        # The chances that two mentions differ in fold, and in span.
        in_fold = 1 - ((sizes / sizes.sum(axis=1, keepdims=True).clip(_TINY)) ** 2).sum(axis=1)
        in_span = 1 - (shares**2).sum(axis=1)
        ratio = scatter.sum(axis=1) * (1 + _SPREAD * self._old_share**2) / (total * in_span + _TINY)
        return np.asarray(np.where(in_fold > 1e-6, ratio, total).clip(self._once), np.float32)


@loop
def _add_scatter(
    table: Floats, weights: Floats, shares: Floats, sizes: Floats, scatter: Floats
) -> None:
    """By row and fold: the squared distance of its weighted counts from each span's share."""
    for row in range(len(table)):
        for span in range(SPANS):
            share = shares[row, span]
            for fold in range(FOLDS):
                apart = table[row, span, fold] * weights[row, fold] - share * sizes[row, fold]
                scatter[row, fold] += apart * apart


def spread(by_fold: Floats) -> Floats:
    """Share out each fold of format 1, on the last axis, among today's folds."""
    return np.asarray(by_fold @ _SHARES)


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
    crowded = np.flatnonzero(loud)
    weights[crowded] **= (1 + 2 * loud[crowded, None] / parameters.campaign).astype(np.float32)
    return _with_format_1(weights)


def own_fold_weights(by_fold: Floats, parameters: Parameters) -> Floats:
    """The `fold_weights` of rows with these mentions in all folds."""
    sizes = spread(by_fold)
    return fold_weights(sizes, np.count_nonzero(sizes, axis=1), parameters)


def _with_format_1(weights: Floats) -> Floats:
    """Give each fold of format 1 the mean weight of those that it was spread among."""
    return np.asarray(weights @ _SHARES.T)


def _median_ratio(seen: Floats, expected: Floats) -> Floats:
    """The ratio of seen to expected that half of the expected mentions stay under."""
    ratios = seen / (expected + _TINY)
    order = ratios.argsort(axis=1)
    passed = np.take_along_axis(expected, order, axis=1).cumsum(axis=1)
    middle = (passed < passed[:, -1:] / 2).sum(axis=1, keepdims=True)
    return np.take_along_axis(ratios, np.take_along_axis(order, middle, axis=1), axis=1)
