"""Fit each phrase's curve as a mix of shapes that all phrases share (empirical Bayes)."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.shapes.cycles import Cycle, pooled
from timely_tips.model.estimation.shapes.parameters import Parameters

# A phrase's curve is one of these sizes, as a variance: from next to none to that of a holiday.
_SIZES = np.geomspace(0.002, 16, 9)
_BUILT_IN_SHARES = (
    np.array([4, 2, 2, 2, 2, 1, 1, 0.5, 0.5]) / 15
)  # chosen: most words have no pattern
_NEARLY_LINEAR = 0.5  # derived: up to this score, exp(x) is 1 + x to within a tenth
_NEWTON_STEPS, _LONGEST_STEP = 10, 2.0
_ROUNDS = 10
_TINY = 1e-9


class Evidence(NamedTuple):
    """By row and bucket: the votes, and those that the baseline predicts. Their sums agree."""

    votes: Floats
    expected: Floats

    def take(self, rows: Ints) -> "Evidence":
        return Evidence(self.votes[rows], self.expected[rows])


class Shapes:
    """The shapes that phrases' curves tend to have, and how often they are of each size.

    A curve is shrunk towards flat as far as its votes leave it in doubt, so faint patterns give
    faint scores and no test has to be passed.

    >>> from timely_tips.model.estimation.shapes.cycles import hours_of_week
    >>> usual, at_noon = np.full(168, 1 / 168), np.tile(np.arange(24) == 12, 7) / 7
    >>> shapes = Shapes(hours_of_week(), usual, Parameters())
    >>> curves = shapes.curves(Evidence(np.outer([1, 70], at_noon), np.outer([1, 70], usual)))
    >>> (curves[:, 12] > 2).tolist()
    [False, True]
    """

    def __init__(self, cycle: Cycle, usual: Floats, parameters: Parameters) -> None:
        """`usual` is the baseline's share in each bucket."""
        self._usual, self._parameters = usual.astype(float), parameters
        self._shares = _BUILT_IN_SHARES
        # Turned so that the noise in their weights is uncorrelated, each can be shrunk by itself.
        shapes = cycle.shapes - self._usual @ cycle.shapes
        information, turn = np.linalg.eigh((shapes.T * self._usual) @ shapes)
        self._information = information.clip(0).astype(np.float32)  # in one vote, on each shape
        self._shapes = (shapes @ turn).astype(np.float32)
        self._pairs = np.einsum("bs,bt->bst", self._shapes, self._shapes).reshape(len(usual), -1)

    def learn(self, sample: Evidence) -> None:
        """Fit how common each size is among some words, by expectation-maximisation."""
        worth, fits = self._parameters.built_in_words, self._weigh(sample)[1] / self._shares
        for _ in range(_ROUNDS):
            chances = fits * self._shares
            chances /= chances.sum(axis=1, keepdims=True)
            self._shares = (chances.sum(axis=0) + worth * _BUILT_IN_SHARES) / (len(fits) + worth)

    def curves(self, evidence: Evidence) -> Floats:
        """By row and bucket, the log of how much more often than usual the phrase is said."""
        leaning, chances, variances = self._weigh(evidence)
        curves = (leaning * np.einsum("rz,zrs->rs", chances, variances)) @ self._shapes.T
        strong = np.flatnonzero(abs(curves).max(axis=1, initial=0) > _NEARLY_LINEAR)
        curves[strong] = self._sharpened(
            evidence.take(strong), np.exp(chances[strong] @ np.log(_SIZES))
        )
        curves = centred(curves, self._usual.astype(np.float32) + evidence.expected)
        return np.maximum(curves, self._parameters.lowest_score)

    def _weigh(self, evidence: Evidence) -> tuple[Floats, Floats, Floats]:
        """How votes lean to each shape; each size's chance; and by size, the doubt that is left."""
        leaning = (evidence.votes - evidence.expected).astype(np.float32) @ self._shapes
        information = evidence.votes.sum(axis=1, dtype=np.float32)[:, None] * self._information
        sizes = _SIZES.astype(np.float32)[:, None, None]
        gain = 1 + sizes * information  # by size, row and shape
        variances = sizes / gain
        fits = np.einsum("zrs->rz", leaning**2 * variances - np.log(gain)) / 2
        chances = np.exp(fits - fits.max(axis=1, keepdims=True)) * self._shares.astype(np.float32)
        return leaning, chances / chances.sum(axis=1, keepdims=True), variances

    def _sharpened(self, evidence: Evidence, sizes: Floats) -> Floats:
        """Newton's method on the log scale, which sharp peaks and deep troughs need."""
        shapes, number = self._shapes.astype(float), self._shapes.shape[1]
        mixes, total = np.zeros((len(sizes), number)), evidence.votes.sum(axis=1, keepdims=True)
        moving = np.arange(len(sizes))
        for _ in range(_NEWTON_STEPS):
            if not len(moving):
                break
            shares = evidence.expected[moving] * np.exp(mixes[moving] @ shapes.T)
            shares /= shares.sum(axis=1, keepdims=True)
            mean = shares @ shapes
            slope = evidence.votes[moving] @ shapes - total[moving] * mean
            products = (shares.astype(np.float32) @ self._pairs).reshape(-1, number, number)
            bend = products - mean[:, :, None] * mean[:, None]
            bend = bend * total[moving, None] + np.eye(number) / sizes[moving, None, None]
            slope -= mixes[moving] / sizes[moving, None]
            steps = np.linalg.solve(bend, slope[..., None])[..., 0]
            lengths = abs(steps @ shapes.T).max(axis=1, initial=0)
            mixes[moving] += steps * np.minimum(1, _LONGEST_STEP / (lengths + _TINY))[:, None]
            moving = moving[lengths > _NEARLY_LINEAR]
        return np.asarray(mixes @ shapes.T)


def centred(curves: Floats, usual: Floats) -> Floats:
    """Shift curves so that the usual shout has a ratio of 1."""
    mean = (np.exp(curves) * usual).sum(axis=-1) / usual.sum(axis=-1)
    return np.asarray(curves - np.log(mean)[..., None], np.float32)


def surprise(evidence: Evidence, cycle: Cycle) -> Floats:
    """How far the votes are from what was expected, as a normal deviate: a chi-squared test."""
    deviates = []
    for view in cycle.views:
        seen, expected = pooled(evidence.votes, view), pooled(evidence.expected, view)
        weights = 1 / (expected + 1)  # the 1 keeps two shouts at 04:00 from making a pattern
        elsewhere = 1 - expected / (expected.sum(axis=1, keepdims=True) + _TINY)
        distance = ((seen - expected) ** 2 * weights).sum(axis=1)
        by_chance = (expected * elsewhere * weights).sum(axis=1) + 1e-3
        variance = (expected * elsewhere * weights**2 * (2 * expected + 1)).sum(axis=1) + 1e-3
        # The Wilson-Hilferty transform turns a chi-squared into a normal deviate.
        spread = np.minimum(variance / by_chance**2, 2) / 9
        deviates.append((np.cbrt(distance / by_chance) - 1 + spread) / np.sqrt(spread))
    return np.asarray(np.max(deviates, axis=0))
