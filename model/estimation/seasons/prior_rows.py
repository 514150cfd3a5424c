"""Turn lexicon entries into rows, one for each set of regions in which they differ."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.estimation.published.scopes import (
    BELTS,
    CLIMATE,
    COUNTRY,
    belt_bits,
    climate_bits,
    country_bits,
)
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.places.climate import Climate

Priors = Mapping[int, Sequence[SeasonPrior]]  # by phrase id


def prior_rows(ids: Ints, priors: Priors, main_belt: Climate) -> SeasonRows:
    """Rows for those phrases that have priors. An unknown place is taken to be in `main_belt`."""
    alike = defaultdict(list)
    for phrase in filter(priors.get, ids.tolist()):
        alike[tuple(priors[phrase])].append(phrase)
    parts = []
    for entries, phrases in alike.items():
        rows = _rows(entries, main_belt)
        copies = rows.take(np.tile(np.arange(len(rows.ids)), len(phrases)))
        parts.append(copies._replace(ids=np.repeat(phrases, len(rows.ids))))
    return SeasonRows.concatenate(parts)


@lru_cache(maxsize=4096)
def _rows(entries: tuple[SeasonPrior, ...], main_belt: Climate) -> SeasonRows:
    """One phrase's rows, the more general first."""
    scopes: list[tuple[int, int, Sequence[SeasonPrior], Climate]] = []

    def add(mask: int, value: int, held: Sequence[SeasonPrior]) -> None:
        scopes.append((mask, value, held, Climate.TROPICAL))
        if any(entry.weather for entry in held):
            for belt in (Climate.NORTH, Climate.SOUTH):
                scopes.append((mask | BELTS, value | belt_bits([belt]), held, belt))
            for dry in (Climate.NORTH_DRY, Climate.SOUTH_DRY):
                scopes.append((mask | CLIMATE, value | climate_bits(dry), held, dry))

    if everywhere := [entry for entry in entries if not entry.countries]:
        add(0, 0, everywhere)
    # A venue that does not say where it is may be in any of the countries.
    scopes.append((BELTS, belt_bits([Climate.UNKNOWN]), everywhere or entries, main_belt))
    for country in sorted({country for entry in entries for country in entry.countries}):
        local = [entry for entry in entries if country in entry.countries]
        add(COUNTRY, country_bits(country), local)

    ratios = [np.mean([entry.ratios(where) for entry in held], 0) for *_, held, where in scopes]
    masks, values = np.array([scope[:2] for scope in scopes]).T
    return SeasonRows.of(np.zeros_like(masks), masks, values, np.log(ratios))
