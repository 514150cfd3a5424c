"""The parts of a stream that may have curves of their own, from the general to the local."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.estimation.published.scopes import (
    BELTS,
    CLIMATE,
    COUNTRY,
    PLACE,
    address_of,
    belt_bits,
    climate_bits,
    country_in,
    place_in,
)
from timely_tips.model.estimation.shapes.baseline import Baseline
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import climate_of, places

NO_AREA = -1
_NOWHERE = belt_bits([Climate.UNKNOWN])
_VAGUE = [climate_bits(each) for each in (Climate.UNKNOWN, Climate.NORTH, Climate.SOUTH)]


class Level(NamedTuple):
    """One way to divide the baseline's strata into areas."""

    of_stratum: Ints  # the area, or NO_AREA
    members: Floats  # by stratum and area: 1 if it is in it
    parent: int | None  # the level whose areas hold these
    fields: int  # with `values`, the scope, leaving belts aside
    values: Ints  # by area, as are the fields below
    other_belts: Ints  # the bits of the belts whose weather its shouts do not describe
    addresses: Ints  # of a venue of which only the area is known


def levels_of(baseline: Baseline) -> list[Level]:
    """Hours: the language, its recent years, a country, and its recent years.

    Seasons: a belt, a climate, a country, a climate in it, a time zone, and a climate in that.
    """
    addresses = np.array(
        [address_of(region) for region in baseline.grid.regions.tolist()], np.int64
    )
    if not baseline.cycle.is_yearly:
        levels = []
        for fields, is_recent, parent in (
            (0, 0, None),
            (0, 1, 0),
            (COUNTRY, 0, 0),
            (COUNTRY, 1, 2),
        ):
            wanted = _is_known(addresses, fields) & (baseline.grid.is_recent >= is_recent)
            keys, of_stratum, members = _numbered(addresses & fields, wanted)
            levels.append(Level(of_stratum, members, parent, fields, keys, 0 * keys, keys))
        return levels

    # Shouts and venues of unknown place belong to the busiest belt.
    belts = [climate_of(region).belt or Climate.NORTH for region in baseline.grid.regions.tolist()]
    main_belt = Climate(int(np.bincount(belts, baseline.volumes).argmax()))
    addresses[addresses & _NOWHERE != 0] ^= belt_bits([Climate.UNKNOWN, main_belt])
    return [
        _season_level(addresses, baseline, main_belt, fields, parent)
        for fields, parent in (
            (BELTS, None),
            (CLIMATE, 0),
            (COUNTRY, 0),
            (COUNTRY | CLIMATE, 2),
            (COUNTRY | PLACE, 2),
            (COUNTRY | PLACE | CLIMATE, 4),
        )
    ]


def _season_level(
    addresses: Ints, baseline: Baseline, main_belt: Climate, fields: int, parent: int | None
) -> Level:
    keys, of_stratum, members = _numbered(addresses & fields, _is_known(addresses, fields))
    by_belt = np.zeros((len(keys) + 1, BELTS + 1))
    np.add.at(by_belt, (of_stratum, addresses & BELTS), baseline.volumes + 1e-9)
    busiest = by_belt[:-1].argmax(axis=1)
    homes = busiest.copy()
    if fields == BELTS:
        homes[busiest == belt_bits([main_belt])] |= _NOWHERE
    elif not fields & CLIMATE:
        # A venue that gives only "BR" is tropical, yet must meet shouts from São Paulo.
        own = [places()[place_in(key) or country_in(key)].climate.belt for key in keys.tolist()]
        busiest = np.array([belt_bits([belt]) for belt in own], np.int64)
        homes |= busiest
    scope = fields & ~BELTS, keys & ~BELTS, BELTS & ~homes
    return Level(of_stratum, members, parent, *scope, keys | busiest)


def _numbered(keys: Ints, wanted: Bools) -> tuple[Ints, Ints, Floats]:
    distinct = np.unique(keys[wanted])
    areas = np.where(wanted, distinct.searchsorted(keys), NO_AREA)
    return distinct, areas, (areas[:, None] == np.arange(len(distinct))).astype(np.float32)


def _is_known(addresses: Ints, fields: int) -> Bools:
    """Which addresses give all of these fields."""
    known = np.ones(len(addresses), np.bool_)
    if fields & CLIMATE:
        known &= ~np.isin(addresses & CLIMATE, _VAGUE)
    if fields & COUNTRY:
        known &= addresses & COUNTRY != 0
    if fields & PLACE:
        known &= place_in(addresses) != country_in(addresses)
    return known
