"""Decide whether the shouts of an area overturn what was assumed of a phrase's season there."""

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.year import INTO_MONTHS, normalised
from timely_tips.model.counting.slots import AUTHOR_FOLDS
from timely_tips.model.estimation.seasons.history import (
    quietest_weeks,
    split_years,
    without_history,
)
from timely_tips.model.estimation.seasons.tables import (
    TINY,
    SeasonTable,
    Tabulator,
    over_weeks,
    over_witnesses,
)
from timely_tips.model.estimation.seasons.witnesses import (
    NO_SEASON,
    fitted_ratios,
    held_out_gains,
    plain_gains,
    weighted,
    weights_of,
)

_MIN_YEARS_GAIN = 9.0  # in log-likelihood
_MIN_REPEAT_GAIN = 5.0  # from all but the year that gives the most, with no trend
_MIN_FOLDS_GAIN = 5.0
_MIN_SECOND_GAIN = 2.0  # of that, from all but the fold that gives the most
_MIN_SIGMAS = 2.0  # of misfit, for a closer look
_MIN_DISTANCE = 0.003  # 1 - Bhattacharyya coefficient; a swing of about 22% either way
# A few anonymous texts are believed, however often repeated, when there is little else.
_FEW_TEXTS, _LITTLE_ELSE = 4, 5


def learn_seasons(
    tabulator: Tabulator, rows: Ints, areas: Ints, assumed: Floats
) -> tuple[Ints, Floats]:
    """Which sightings differ from the `assumed` ratios, and their own ratios."""
    folds = tabulator.by_fold(rows, areas)
    which = np.flatnonzero(_misfits(folds, assumed))
    if len(which):
        agreed, fold_weights = _ask_folds(folds.take(which), assumed[which])
        which, fold_weights = which[agreed], fold_weights[agreed]
    if not len(which):
        return which, assumed[which]
    years = tabulator.by_year(rows[which], areas[which], fold_weights)
    agreed, ratios = _ask_years(years, assumed[which])
    # A season that can stand alone keeps no trace of the one that it has overturned.
    overturned = np.flatnonzero(agreed & (assumed[which] != 1).any(axis=1))
    if len(overturned):
        stands, own = _ask_years(years.take(overturned), np.ones_like(ratios[overturned]))
        ratios[overturned[stands]] = own[stands]
    ratios[_distance(ratios, np.ones_like(ratios)) < _MIN_DISTANCE] = 1
    agreed &= _distance(ratios, assumed[which]) >= _MIN_DISTANCE
    return which[agreed], ratios[agreed]


def _misfits(table: SeasonTable, assumed: Floats) -> Bools:
    """Pearson's test, by week and by month. Most sightings end here."""
    observed, expected = over_witnesses(table.observed), over_witnesses(table.expected) * assumed
    expected *= observed.sum(axis=1, keepdims=True) / (expected.sum(axis=1, keepdims=True) + TINY)
    misfits = np.zeros(len(observed), np.bool_)
    for seen, due in ((observed, expected), (observed @ INTO_MONTHS, expected @ INTO_MONTHS)):
        freedom = (due > 0).sum(axis=1) - 1
        pearson = ((seen - due) ** 2 / (due + TINY)).sum(axis=1)
        misfits |= pearson > freedom + _MIN_SIGMAS * np.sqrt(2 * abs(freedom))
    return misfits


def _ask_folds(table: SeasonTable, assumed: Floats) -> tuple[Bools, Floats]:
    """Whether the authors agree on a change, and the weight that each fold deserves."""
    table = _scaled(table, assumed, each_witness=True)
    weights = weights_of(table, assumed)
    gains = held_out_gains(weighted(table, weights), assumed)
    total = gains.sum(axis=2)
    convincing = (total > _MIN_FOLDS_GAIN) & (total - gains.max(axis=2) > _MIN_SECOND_GAIN)

    signed, anonymous = np.hsplit(over_weeks(table.observed), [AUTHOR_FOLDS])
    all_there_is = (signed.sum(axis=1) < _LITTLE_ELSE) & ((anonymous > 0).sum(axis=1) <= _FEW_TEXTS)
    weights[all_there_is] = 1
    return convincing.any(axis=1) | all_there_is, weights


def _ask_years(raw: SeasonTable, assumed: Floats) -> tuple[Bools, Floats]:
    """Whether the years agree on a change, and the ratios that predict them best."""
    smooth = without_history(raw, assumed)
    observed, trend, exposure = split_years([*smooth, raw.expected], quietest_weeks(smooth))
    table = _scaled(SeasonTable(observed, trend), assumed)
    weights = weights_of(table, assumed)
    table = _scaled(weighted(table, weights), assumed)
    gains = held_out_gains(table, assumed).sum(axis=2)
    choice = gains.argmax(axis=1)
    ratios = normalised(fitted_ratios(table, assumed)[np.arange(len(gains)), choice])

    # After a burst, one lucky year would be enough to confirm it: ask for up to twice the gains.
    caution = 2 - table.observed.sum(axis=(1, 2)) / (raw.observed.sum(axis=(1, 2)) + TINY)
    # A long burst also bends the trend in the years around it, which then seem to agree with it.
    plain = plain_gains(weighted(SeasonTable(observed, exposure), weights), ratios, assumed)
    repeats = plain.sum(axis=1) - plain.max(axis=1) > _MIN_REPEAT_GAIN * caution
    agreed = (gains.max(axis=1) > _MIN_YEARS_GAIN * caution) & (repeats | (choice == NO_SEASON))
    return agreed, ratios


def _scaled(table: SeasonTable, assumed: Floats, each_witness: bool = False) -> SeasonTable:
    """Make the assumed season account for as many mentions as there are."""
    mentions, due = over_weeks(table.observed), np.einsum("swk,sk->sw", table.expected, assumed)
    if not each_witness:
        mentions, due = mentions.sum(axis=1, keepdims=True), due.sum(axis=1, keepdims=True)
    return SeasonTable(table.observed, table.expected * (mentions / (due + TINY))[..., None])


def _distance(ratios: Floats, others: Floats) -> Floats:
    """One less the Bhattacharyya coefficient."""
    overlap = np.sqrt(ratios * others).sum(axis=1)
    distance: Floats = 1 - overlap / np.sqrt(ratios.sum(axis=1) * others.sum(axis=1))
    return distance
