"""When, where and by whom all the shouts of one language were written."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.slots import (
    AUTHOR_FOLDS,
    BUCKET_SHIFT,
    FIRST_SEASON_SLOT,
    FOLD_MASK,
    FOLDS,
    REGION_MASK,
    REGION_SHIFT,
    WEEK_MASK,
    YEAR_SHIFT,
)
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.seasons.areas import Areas, areas_of

MAX_YEARS = 20  # the busiest ones; stray dates must not stretch every table
UNSEEN = -1
_YEAR_VALUES = 1 << 7


class Numbering(NamedTuple):
    """Dense numbers for the parts of a slot, or UNSEEN. A source is one fold in one region."""

    years: Ints
    regions: Ints
    sources: Ints  # [region's number, fold]


class Baseline(NamedTuple):
    """A phrase is expected when its own sources were active, so a change of mix is no season."""

    numbering: Numbering
    areas: Areas
    shouts: Floats  # [year, week]
    sizes: Floats  # [source]: shouts
    timelines: Floats  # [source, year * 48 + week]: shares of its shouts; last, of everyone's
    by_week: Floats  # [source, week]: the same, with the years summed
    area_weeks: Floats  # [area, week]: shouts


def baseline_of(row: Tally) -> Baseline | None:
    """Read the tally that holds only a language's baseline. None if it counts no shout."""
    _, slots, counts = row.cells()
    by_year = np.bincount(slots >> YEAR_SHIFT, counts * (slots >= FIRST_SEASON_SLOT), _YEAR_VALUES)
    years = np.sort(np.argsort(-by_year, kind="stable")[: min(MAX_YEARS, (by_year > 0).sum())])
    if not len(years):
        return None
    year_numbers = _numbered(years, _YEAR_VALUES)
    kept = year_numbers[slots >> YEAR_SHIFT] != UNSEEN
    slots, counts = slots[kept], counts[kept]

    regions = np.flatnonzero(np.bincount(slots >> REGION_SHIFT & REGION_MASK))
    region_numbers = _numbered(regions, REGION_MASK + 1)
    pairs = region_numbers[slots >> REGION_SHIFT & REGION_MASK] * FOLDS + (slots & FOLD_MASK)
    sources = np.flatnonzero(np.bincount(pairs))
    source_numbers = _numbered(sources, len(regions) * FOLDS)
    shouts = np.zeros((len(sources), len(years), WEEKS), np.float32)
    weeks = slots >> BUCKET_SHIFT & WEEK_MASK
    shouts[source_numbers[pairs], year_numbers[slots >> YEAR_SHIFT], weeks] = counts

    region_weeks = np.add.reduceat(shouts.sum(axis=1), _firsts(sources // FOLDS))
    areas = areas_of(regions, region_weeks.sum(axis=1))
    area_weeks = np.zeros((len(areas.levels) + 1, WEEKS), np.float32)  # the last takes NO_AREA
    np.add.at(area_weeks, areas.of_region, region_weeks[:, None])

    in_all, sizes = shouts.sum(axis=0), shouts.sum(axis=(1, 2))
    _pool_scarce_texts(shouts, sources)
    shares = np.concatenate((shouts, in_all[None]))
    shares /= shares.sum(axis=(1, 2), keepdims=True)
    numbering = Numbering(year_numbers, region_numbers, source_numbers.reshape(-1, FOLDS))
    timelines = shares.reshape(len(shares), -1)
    return Baseline(numbering, areas, in_all, sizes, timelines, shares.sum(axis=1), area_weeks[:-1])


def _pool_scarce_texts(shouts: Floats, sources: Ints) -> None:
    """Give a region's anonymous folds one timeline, unless each is in use most of the time.

    These folds go by text. With few distinct texts, a fold's timeline would be that of the very
    phrase that is being judged.
    """
    anonymous = np.flatnonzero(sources % FOLDS >= AUTHOR_FOLDS)
    for folds in np.split(anonymous, _firsts(sources[anonymous] // FOLDS)[1:]):
        pooled = shouts[folds].sum(axis=0)
        weeks_in_use = np.count_nonzero(shouts[folds], axis=(1, 2))
        if (weeks_in_use < 0.9 * np.count_nonzero(pooled)).any():
            shouts[folds] = pooled


def _numbered(values: Ints, size: int) -> Ints:
    numbers = np.full(size, UNSEEN)
    numbers[values] = np.arange(len(values))
    return numbers


def _firsts(keys: Ints) -> Ints:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.diff(keys, prepend=-1))
