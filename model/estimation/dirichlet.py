"""Fit a Dirichlet-multinomial by maximum likelihood (Sklar 2014, arXiv:1405.0099)."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints

_MOST_STEPS = 100
_SMALLEST, _LARGEST = 1e-4, 1e4  # an unused bucket tends to 0, and patternless rows to infinity


def fit_dirichlet(counts: Ints) -> Floats:
    """The α under which these rows of counts are likeliest.

    The likelihood depends only on how many rows pass each count, in each bucket and in total.
    Those tallies are made once, so a step costs the same for any number of rows.
    """
    in_bucket = _passing(counts)
    in_total = _passing(counts.sum(axis=1, keepdims=True))[0]
    ranks, total_ranks = np.arange(in_bucket.shape[1]), np.arange(len(in_total))
    alpha = (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1]) * counts.shape[1]
    for _ in range(_MOST_STEPS):
        each, whole = 1 / (alpha[:, None] + ranks), 1 / (alpha.sum() + total_ranks)
        gain, loss = (in_bucket * each).sum(axis=1), in_total @ whole
        # The Hessian is a diagonal plus a constant, so Newton's step needs no matrix.
        diagonal, constant = -(in_bucket * each**2).sum(axis=1) - 1e-12, in_total @ whole**2
        used = gain > 0
        curvature = 1 / constant + (1 / diagonal[used]).sum()
        shared = ((gain - loss) / diagonal)[used].sum() / curvature
        better = np.where(used, alpha - (gain - loss - shared) / diagonal, _SMALLEST)
        if curvature <= 0 or (better <= 0).any():  # not yet near the top: take a safe step
            better = alpha * gain / loss
        better = better.clip(_SMALLEST, _LARGEST)
        if np.allclose(better, alpha, rtol=1e-6):
            break
        alpha = better
    return np.asarray(alpha)


def _passing(counts: Ints) -> Floats:
    """`[bucket, m]` is the number of rows with more than m in that bucket."""
    size = counts.max() + 1
    places = np.arange(counts.shape[1]) * size + counts
    exactly = np.bincount(places.ravel(), minlength=counts.shape[1] * size).reshape(-1, size)
    return np.asarray(len(counts) - exactly.cumsum(axis=1)[:, :-1], float)
