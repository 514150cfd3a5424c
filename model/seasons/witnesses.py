"""Believe a season only if independent witnesses predict one another.

The same test is put to folds, which stand for authors, and to years. Throughout, `assumed` holds
the ratios that would be used without this evidence: a prior, a wider area's season, or ones.
"""

from collections.abc import Iterator

import numpy as np

from timely_tips.model.arrays import Bools, Floats
from timely_tips.model.seasons.tables import TINY, Table
from timely_tips.model.seasons.year import INTO_MONTHS, MONTHS, neighbourhood

NO_SEASON = 0  # the first candidate

# From broad to sharp. Each stage corrects the one before, as far as its mentions allow.
_STAGES = (neighbourhood(8), neighbourhood(2), neighbourhood(0))
_PSEUDO_MENTIONS = np.float32(8)


def weights_of(table: Table, assumed: Floats) -> Floats:
    """A weight for each witness: 1, or less as far as it contradicts the rest beyond chance.

    However much a lone dissenter writes, it is left with the weight of about two mentions.
    """
    observed, expected = (_times(part, INTO_MONTHS) for part in table)
    guess = (assumed @ INTO_MONTHS / INTO_MONTHS.sum(axis=0))[:, None]
    totals = observed.sum(axis=2)
    runner_up = np.sort(totals, axis=1)[:, -2:-1]
    weights: Floats = np.minimum((runner_up + 1) / (totals + TINY), 1)
    for _ in range(3):
        mentions, chances = (_of_others(part * weights[..., None]) for part in (observed, expected))
        predicted = expected * (mentions + guess) / (chances + 1)
        misfit = (observed - predicted) ** 2 / (predicted + expected + TINY) * (chances > TINY)
        weights = MONTHS / np.maximum(misfit.sum(axis=2), MONTHS)
    return weights


def weighted(table: Table, weights: Floats) -> Table:
    return Table(*(part * weights[..., None] for part in table))


def held_out_gains(table: Table, assumed: Floats) -> Floats:
    """By [sighting, candidate, witness], how much likelier the witness's mentions become.

    The gain is a Poisson log-likelihood ratio against `assumed`. The candidates are those of
    `fitted_ratios`, each fitted to the other witnesses.
    """
    observed, expected = table
    assumed = assumed[:, None]
    others = Table(_of_others(observed), _of_others(expected))
    gains = [
        np.einsum("swk,swk->sw", observed, np.log(ratios / assumed))
        - np.einsum("swk,swk->sw", expected, ratios - assumed)
        for ratios in _candidates(table, others, others.expected > TINY, assumed)
    ]
    return np.stack(gains, axis=1)


def plain_gains(table: Table, ratios: Floats, assumed: Floats) -> Floats:
    """By [sighting, witness], the multinomial log-likelihood ratio of one season to another."""
    due, assumed_due = (table.expected @ season[..., None] + TINY for season in (ratios, assumed))
    gains: Floats = (table.observed @ np.log(ratios / assumed)[..., None])[..., 0]
    gains -= table.observed.sum(axis=2) * np.log(due / assumed_due)[..., 0]
    return gains


def fitted_ratios(table: Table, assumed: Floats) -> Floats:
    """By [sighting, candidate, week]: no season, then seasons from the broadest to the sharpest."""
    pooled = Table(*(part.sum(axis=1, keepdims=True) for part in table))
    seen_twice = (table.expected > TINY).sum(axis=1, keepdims=True) > 1
    return np.concatenate(list(_candidates(table, pooled, seen_twice, assumed[:, None])), axis=1)


def _candidates(table: Table, evidence: Table, seen: Bools, assumed: Floats) -> Iterator[Floats]:
    mentions, chances = (part.sum(axis=(1, 2), keepdims=True) + TINY for part in table)
    yield mentions / chances * np.ones_like(assumed)
    ratios = assumed
    for stage in _STAGES:
        mentions, due = _times(evidence.observed, stage), _times(evidence.expected * ratios, stage)
        pseudo = _PSEUDO_MENTIONS * np.minimum(ratios, 1)
        ratios = ratios * (mentions + pseudo) / (due + pseudo)
        yield np.where(seen, ratios, assumed)


def _of_others(part: Floats) -> Floats:
    others: Floats = (1 - np.eye(part.shape[1], dtype=np.float32)) @ part
    return others


def _times(part: Floats, matrix: Floats) -> Floats:
    """As one large product, which is many times quicker than a stack of small ones."""
    return (part.reshape(-1, len(matrix)) @ matrix).reshape(*part.shape[:2], matrix.shape[1])
