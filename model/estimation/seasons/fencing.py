"""Geo-fencing: learn seasons from the widest areas down to the most local."""

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.published.scopes import BELTS, CLIMATE, COUNTRY
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.seasons.areas import Areas, Level
from timely_tips.model.estimation.seasons.baseline import Baseline
from timely_tips.model.estimation.seasons.learn import learn_seasons
from timely_tips.model.estimation.seasons.screen import Sightings
from timely_tips.model.estimation.seasons.tables import Tabulator
from timely_tips.model.sorted_ids import among

_CHUNK = 256  # sightings whose tables fit the processor's cache
_AMPLE_MENTIONS = 50  # for a country or zone to keep a season that it only inherited

_LONGEST_HOLIDAY = 6  # weeks
_PEAK = 2.5  # times the weeks around it, and the average week
_AROUND = (np.arange(WEEKS)[:, None] + np.arange(-_LONGEST_HOLIDAY, _LONGEST_HOLIDAY + 1)) % WEEKS


def geo_fenced(
    tally: Tally, sightings: Sightings, baseline: Baseline, priors: SeasonRows
) -> SeasonRows:
    """An area gets a row only if its shouts contradict the rows that it would fall back on."""
    areas, national = baseline.areas, priors.masks & COUNTRY != 0
    rows = priors.take(~national)
    levels = areas.levels[sightings.areas]
    for level in Level:
        if level == Level.COUNTRY:
            rows = SeasonRows.concatenate([rows, priors.take(national)])
        if level not in levels:
            continue
        here = sightings.take(levels == level)
        here = here.take(here.recurs | among(rows.ids, tally.ids[here.rows]))
        if not len(here.rows):
            continue
        ids = tally.ids[here.rows]
        ratios = np.exp(rows.curves(ids, areas.addresses[here.areas]))
        kept = _revise(ratios, here, Tabulator(tally, baseline, areas.of_region[:, level].copy()))
        has_prior = among(priors.ids, ids)
        if level in (Level.COUNTRY, Level.ZONE):
            # Inheriting is not always enough. Seattle would take London's fireworks from their
            # climate, and Brazil, which counts as tropical, would lose what São Paulo taught.
            by_climate = among(rows.ids[rows.masks & CLIMATE != 0], ids) & ~has_prior
            two_belts = (np.bitwise_count(areas.belts[here.areas]) > 1) & (ratios != 1).any(axis=1)
            kept |= (by_climate | two_belts) & (here.mentions >= _AMPLE_MENTIONS)
        if not kept.any():
            continue
        # The busiest area comes last, so its holidays win wherever there are no shouts.
        order = np.flatnonzero(kept)[here.mentions[kept].argsort(kind="stable")]
        new = _rows(ids[order], ratios[order], has_prior[order], here.areas[order], areas)
        rows = SeasonRows.concatenate([rows, *new])
    return rows


def _revise(ratios: Floats, sightings: Sightings, tabulator: Tabulator) -> Bools:
    """Replace the ratios that the shouts overturn, and say which those are."""
    revised = np.zeros(len(ratios), np.bool_)
    for start in range(0, len(ratios), _CHUNK):
        part = slice(start, start + _CHUNK)
        which, learned = learn_seasons(
            tabulator, sightings.rows[part], sightings.areas[part], ratios[part]
        )
        revised[start + which], ratios[start + which] = True, learned
    return revised


def _rows(
    ids: Ints, ratios: Floats, has_prior: Bools, where: Ints, areas: Areas
) -> tuple[SeasonRows, SeasonRows]:
    """Rows for the other belts, which take only holidays and only without a prior, and for home."""
    masks, values, belts = areas.masks[where], areas.values[where], areas.belts[where]
    holidays = _holiday_scores(ratios)
    travels = holidays.any(axis=1) & (masks & CLIMATE == 0) & ~has_prior
    abroad = SeasonRows.of(*(part[travels] for part in (ids, masks | belts, values, holidays)))
    return abroad, SeasonRows.of(ids, masks | BELTS & ~belts, values, np.log(ratios))


def _holiday_scores(ratios: Floats) -> Floats:
    """Keep the peaks that are too sharp to be weather, and level the rest of the year."""
    surroundings = np.sort(ratios[:, _AROUND], axis=2)[:, :, _LONGEST_HOLIDAY]
    peaks = ratios > _PEAK * np.maximum(surroundings, 1)
    # A ripple on top of a broad season is no holiday.
    excess = np.maximum(ratios - 1, 0)
    peaks &= (excess * peaks).sum(axis=1, keepdims=True) > excess.sum(axis=1, keepdims=True) / 2
    scores = np.log(ratios) * peaks.any(axis=1, keepdims=True)
    return np.where(peaks, scores, scores.mean(axis=1, keepdims=True, where=~peaks))
