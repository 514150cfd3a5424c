"""Fit the weights of logistic regressions. Scoring never needs this, nor scipy."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.linear.regression import Features

_FOLDS = 5


def fit_weights(
    features: Features, targets: Floats, row_weights: Floats, start: Floats, penalties: Floats
) -> Floats:
    """The weights that minimise log loss plus `penalties * (weights - start)² / 2`.

    The problem is convex, so it has one answer, and a column that no tip uses stays at its start.
    `targets` is `[tip, regression]`, where NaN asks nothing. The rest is `[column, regression]`.

    >>> none = np.empty(0, int)
    >>> features = Features(np.ones((4, 1)), none, none, np.empty(0))
    >>> targets, zero = np.array([[1.0], [1], [1], [0]]), np.zeros((1, 1))
    >>> weights = fit_weights(features, targets, np.ones(4), zero, zero + 1e-6)
    >>> features.probabilities(weights).round(2).tolist()
    [[0.75, 0.75, 0.75, 0.75]]
    """
    from scipy import optimize, sparse, special  # slow to import

    tips, signals = features.signals.shape
    entries = features.values, (features.tips, features.wordings)
    wordings = sparse.coo_array(entries, shape=(tips, len(start) - signals))
    matrix = sparse.hstack([sparse.coo_array(features.signals), wordings], format="csr")
    importance = row_weights[:, None] * ~np.isnan(targets)
    wanted, at_start = np.nan_to_num(targets), matrix @ start
    used = np.unique(matrix.indices)
    matrix, penalties = matrix[:, used], penalties[used]
    # Signals are in every row and most words in few. Steps in these units suit both.
    units = 1 / np.sqrt(matrix.power(2).T @ importance / 20 + penalties)

    def loss_and_gradient(steps: Floats) -> tuple[float, Floats]:
        change = steps.reshape(units.shape) * units
        log_odds = at_start + matrix @ change
        misfit = importance * (np.logaddexp(0, log_odds) - wanted * log_odds)
        errors = importance * (special.expit(log_odds) - wanted)
        gradient = (matrix.T @ errors + penalties * change) * units
        return misfit.sum() + (penalties * change**2).sum() / 2, gradient.ravel()

    best = optimize.minimize(loss_and_gradient, np.zeros(units.size), jac=True, method="L-BFGS-B")
    weights = start.copy()
    weights[used] += best.x.reshape(units.shape) * units
    return weights


def folds_of(texts: Iterable[str]) -> Ints:
    """For cross-validation, each text's fold, which its copies share."""
    return np.array([crc32(text.lower().encode(errors="replace")) % _FOLDS for text in texts])
