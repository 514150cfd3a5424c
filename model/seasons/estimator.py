"""From counts to seasons. Each phrase is judged alone, so any batch of them gives the same rows."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.places.climate import Climate
from timely_tips.model.seasons.abroad import calendar_part
from timely_tips.model.seasons.areas import Areas, Level
from timely_tips.model.seasons.baseline import Baseline, baseline_of
from timely_tips.model.seasons.learn import learn
from timely_tips.model.seasons.prior_rows import Priors, prior_rows
from timely_tips.model.seasons.rows import SeasonRows
from timely_tips.model.seasons.scopes import BELTS, CLIMATE, COUNTRY
from timely_tips.model.seasons.screen import MIN_MENTIONS, Sightings, screen
from timely_tips.model.seasons.tables import Tabulator
from timely_tips.model.text.phrases import languages_of, lengths_of

_CHUNK = 256  # sightings whose tables fit the processor's cache
_AMPLE_MENTIONS = 50  # for a country or zone to trust its own shouts over its climate's


class SeasonEstimator:
    """`baselines` holds the baseline of each language. `poster` is the method as published."""

    def __init__(self, baselines: Tally, priors: Priors, poster: bool = False) -> None:
        self._baselines = baselines
        self._priors = {} if poster else priors
        self._prior_ids = np.fromiter(self._priors, np.int64, len(self._priors))
        self._poster = poster
        self._by_language: dict[int, Baseline | None] = {}

    def estimate(self, rows: Tally) -> SeasonRows:
        """The seasons of these phrases, from their counts and their priors."""
        languages, mentions = languages_of(rows.ids), rows.mentions()
        parts = []
        for language in np.flatnonzero(np.bincount(languages)).tolist():
            mine = np.flatnonzero((languages == language) & (lengths_of(rows.ids) > 0))
            priors, baseline = self.unseen(rows.ids[mine]), self._baseline(language)
            if baseline is None:
                parts.append(priors)
            else:
                mine = mine[mentions[mine] >= MIN_MENTIONS]
                sightings = screen(rows, mine, mentions[mine], baseline)
                parts.append(_from_general_to_local(rows, sightings, baseline, priors))
        return SeasonRows.concatenate(parts)

    def unseen(self, ids: Ints) -> SeasonRows:
        """The seasons that these phrases have by their priors alone."""
        ids = self._prior_ids[np.isin(self._prior_ids, ids)]
        parts = []
        for language in np.unique(languages_of(ids)).tolist():
            baseline = self._baseline(language)
            main_belt = baseline.areas.main_belt if baseline else Climate.NORTH
            parts.append(prior_rows(ids[languages_of(ids) == language], self._priors, main_belt))
        return SeasonRows.concatenate(parts)

    def _baseline(self, language: int) -> Baseline | None:
        if language not in self._by_language:
            self._by_language[language] = baseline_of(self._baselines.between(language, language))
        return self._by_language[language]


def _from_general_to_local(
    tally: Tally, sightings: Sightings, baseline: Baseline, priors: SeasonRows
) -> SeasonRows:
    """An area gets a row only if its shouts contradict the rows that it would fall back on."""
    national = priors.masks & COUNTRY != 0
    rows = priors.take(~national)
    levels = baseline.areas.levels[sightings.areas]
    for level in Level:
        if level == Level.COUNTRY:
            rows = SeasonRows.concatenate([rows, priors.take(national)])
        here = sightings.take(levels == level)
        here = here.take(here.recurs | np.isin(tally.ids[here.rows], rows.ids))
        if not len(here.rows):
            continue
        ids = tally.ids[here.rows]
        ratios = np.exp(rows.curves(ids, baseline.areas.addresses[here.areas]))
        tabulator = Tabulator(tally, baseline, baseline.areas.of_region[:, level].copy())
        kept = np.zeros(len(ids), np.bool_)
        for start in range(0, len(ids), _CHUNK):
            part = slice(start, start + _CHUNK)
            changed, learned = learn(tabulator, here.rows[part], here.areas[part], ratios[part])
            kept[start + changed], ratios[start + changed] = True, learned
        if level in (Level.COUNTRY, Level.ZONE):
            # Seattle shares London's climate, but its fireworks are those of its own country.
            by_climate = np.setdiff1d(rows.ids[rows.masks & CLIMATE != 0], priors.ids)
            kept |= np.isin(ids, by_climate) & (here.mentions >= _AMPLE_MENTIONS)
        order = np.flatnonzero(kept)[here.mentions[kept].argsort(kind="stable")]
        new = _rows(ids[order], here.areas[order], ratios[order], baseline.areas, priors)
        rows = SeasonRows.concatenate([rows, *new])
    return rows


def _rows(
    ids: Ints, where: Ints, ratios: Floats, areas: Areas, priors: SeasonRows
) -> tuple[SeasonRows, SeasonRows]:
    """Rows for other belts, which take only holidays and only without a prior, and for home."""
    masks, values, belts = areas.masks[where], areas.values[where], areas.belts[where]
    holidays = np.log(calendar_part(ratios))
    travels = holidays.any(axis=1) & (masks & CLIMATE == 0) & ~np.isin(ids, priors.ids)
    abroad = (column[travels] for column in (ids, masks | belts, values, holidays))
    return SeasonRows.of(*abroad), SeasonRows.of(
        ids, masks | BELTS & ~belts, values, np.log(ratios)
    )
