"""Believe a season only if independent witnesses predict one another.

The same test is put to folds, which stand for authors, and to years. Throughout, `assumed` holds
the ratios that would be used without this evidence: a prior, a wider area's season, or ones.
"""

import numpy as np

from timely_tips.model.arrays import Bools, Floats
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import INTO_MONTHS, MONTHS
from timely_tips.model.compiling import inlined, kernel, loop
from timely_tips.model.estimation.seasons.tables import (
    TINY,
    SeasonTable,
    over_weeks,
    over_witnesses,
)

NO_SEASON = 0  # the first candidate

# How many weeks each stage reaches to either side, from broad to sharp. Each corrects the one
# before, as far as its mentions allow.
_REACHES = (8, 2, 0)
_WIDEST = max(_REACHES)
_CANDIDATES = 1 + len(_REACHES)
_PSEUDO_MENTIONS = np.float32(8)


def weights_of(table: SeasonTable, assumed: Floats) -> Floats:
    """A weight for each witness: 1, or less as far as it contradicts the rest beyond chance.

    However much a lone dissenter writes, it is left with the weight of about two mentions.
    """
    observed, expected = (_by_month(part) for part in table)
    totals = over_weeks(observed)
    runner_up = np.sort(totals, axis=1)[:, -2:-1]
    weights: Floats = np.minimum((runner_up + 1) / (totals + TINY), 1)
    _reweigh(observed, expected, assumed @ INTO_MONTHS / INTO_MONTHS.sum(axis=0), weights)
    return weights


def weighted(table: SeasonTable, weights: Floats) -> SeasonTable:
    return SeasonTable(*(part * weights[..., None] for part in table))


def held_out_gains(table: SeasonTable, assumed: Floats) -> Floats:
    """By [sighting, candidate, witness], how much likelier the witness's mentions become.

    The gain is a Poisson log-likelihood ratio against `assumed`. The candidates are those of
    `fitted_ratios`, each fitted to the other witnesses.
    """
    return _held_out_gains(*table, assumed, _levels(table))


def plain_gains(table: SeasonTable, ratios: Floats, assumed: Floats) -> Floats:
    """By [sighting, witness], the multinomial log-likelihood ratio of one season to another."""
    due, assumed_due = (table.expected @ season[..., None] + TINY for season in (ratios, assumed))
    gains: Floats = (table.observed @ np.log(ratios / assumed)[..., None])[..., 0]
    gains -= over_weeks(table.observed) * np.log(due / assumed_due)[..., 0]
    return gains


def fitted_ratios(table: SeasonTable, assumed: Floats) -> Floats:
    """By [sighting, candidate, week]: no season, then seasons from the broadest to the sharpest."""
    observed, expected = map(over_witnesses, table)
    seen_twice = (table.expected > TINY).sum(axis=1) > 1
    return _fitted_ratios(observed, expected, seen_twice, assumed, _levels(table))


def _levels(table: SeasonTable) -> Floats:
    """Each sighting's ratio if it has no season."""
    mentions, chances = (part.sum(axis=(1, 2)) + TINY for part in table)
    levels: Floats = mentions / chances
    return levels


def _by_month(part: Floats) -> Floats:
    """As one large product, which is many times quicker than a stack of small ones."""
    return (part.reshape(-1, WEEKS) @ INTO_MONTHS).reshape(*part.shape[:2], MONTHS)


@kernel
def _reweigh(observed: Floats, expected: Floats, guesses: Floats, weights: Floats) -> None:
    """Three times over, weigh each witness by how well the others predict its months."""
    all_seen, all_due, misfits = np.empty(MONTHS), np.empty(MONTHS), np.empty(MONTHS)
    for sighting in range(len(weights)):
        seen, due, guess = observed[sighting], expected[sighting], guesses[sighting]
        for _ in range(3):
            all_seen[:] = all_due[:] = 0
            for witness, weight in enumerate(weights[sighting]):
                for month in range(len(guess)):
                    all_seen[month] += seen[witness, month] * weight
                    all_due[month] += due[witness, month] * weight
            for witness, weight in enumerate(weights[sighting]):
                for month in range(len(guess)):
                    own_seen, own_due = seen[witness, month], due[witness, month]
                    mentions = np.float32(all_seen[month] - own_seen * weight)
                    chances = np.float32(all_due[month] - own_due * weight)
                    predicted = own_due * (mentions + guess[month]) / (chances + np.float32(1))
                    misfit = (own_seen - predicted) ** 2 / (predicted + own_due + TINY)
                    misfits[month] = misfit if chances > TINY else 0
                weights[sighting, witness] = MONTHS / max(misfits.sum(), MONTHS)


@kernel
def _held_out_gains(observed: Floats, expected: Floats, assumed: Floats, levels: Floats) -> Floats:
    sightings, witnesses, _ = observed.shape
    gains = np.zeros((sightings, _CANDIDATES, witnesses), np.float32)
    ratios, room = np.empty((_CANDIDATES, WEEKS), np.float32), _room()
    in_all, others = np.empty((2, WEEKS)), np.empty((2, WEEKS), np.float32)
    has_others = np.empty(WEEKS, np.bool_)
    for sighting in range(sightings):
        usual = assumed[sighting]
        in_all[:] = 0
        for witness in range(witnesses):
            for week in range(WEEKS):
                in_all[0, week] += observed[sighting, witness, week]
                in_all[1, week] += expected[sighting, witness, week]
        for witness in range(witnesses):
            seen, due = observed[sighting, witness], expected[sighting, witness]
            if not (due.any() or seen.any()):
                continue
            for week in range(WEEKS):
                others[0, week] = in_all[0, week] - seen[week]
                others[1, week] = in_all[1, week] - due[week]
                has_others[week] = others[1, week] > TINY
            _fit(others[0], others[1], has_others, usual, levels[sighting], room, ratios)
            for candidate in range(_CANDIDATES):
                gains[sighting, candidate, witness] = _gain(seen, due, ratios[candidate], usual)
    return gains


@inlined
def _gain(observed: Floats, expected: Floats, ratios: Floats, assumed: Floats) -> float:
    gain = 0.0
    for week in range(WEEKS):
        gain -= expected[week] * (ratios[week] - assumed[week])
        if observed[week]:
            gain += observed[week] * np.log(ratios[week] / assumed[week])
    return gain


@kernel
def _fitted_ratios(
    observed: Floats, expected: Floats, believed: Bools, assumed: Floats, levels: Floats
) -> Floats:
    ratios, room = np.empty((len(observed), _CANDIDATES, WEEKS), np.float32), _room()
    for at in range(len(observed)):
        _fit(observed[at], expected[at], believed[at], assumed[at], levels[at], room, ratios[at])
    return ratios


@inlined
def _room() -> Floats:
    return np.empty((4, WEEKS + 2 * _WIDEST), np.float32)


@loop
def _fit(
    observed: Floats,
    expected: Floats,
    believed: Bools,
    assumed: Floats,
    level: float,
    room: Floats,
    candidates: Floats,
) -> None:
    """Fill in one sighting's candidates. Weeks that are not `believed` keep what was assumed."""
    ratios, mentions, due, circle = room[0], room[1], room[2], room[3]
    for week in range(WEEKS):
        candidates[NO_SEASON, week], ratios[week] = level, assumed[week]
    for stage, reach in enumerate(_REACHES, 1):
        for week in range(WEEKS):
            mentions[week], due[week] = observed[week], expected[week] * ratios[week]
        _add_neighbours(mentions, reach, circle)
        _add_neighbours(due, reach, circle)
        for week in range(WEEKS):
            pseudo = _PSEUDO_MENTIONS * min(ratios[week], np.float32(1))
            ratios[week] = ratios[week] * (mentions[week] + pseudo) / (due[week] + pseudo)
            candidates[stage, week] = ratios[week] if believed[week] else assumed[week]


@inlined
def _add_neighbours(weeks: Floats, reach: int, circle: Floats) -> None:
    """Add to each week those around it, fading to nothing beyond `reach` weeks."""
    for at in range(len(circle) if reach else 0):
        circle[at] = weeks[(at - _WIDEST) % WEEKS]
    for apart in range(1, reach + 1):
        share = np.float32(1 - apart / (reach + 1))
        before, after = circle[_WIDEST - apart :], circle[_WIDEST + apart :]
        for week in range(WEEKS):
            weeks[week] += share * (before[week] + after[week])
