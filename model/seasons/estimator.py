"""From counts to seasons. Each phrase is judged alone, so any batch of them gives the same rows."""

from collections.abc import Mapping

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.places.climate import Climate
from timely_tips.model.seasons.abroad import calendar_part
from timely_tips.model.seasons.areas import Areas, Level
from timely_tips.model.seasons.baseline import Baseline, baseline_of
from timely_tips.model.seasons.learn import learn
from timely_tips.model.seasons.poster import poster_rows
from timely_tips.model.seasons.prior_rows import Priors, prior_rows
from timely_tips.model.seasons.rows import SeasonRows
from timely_tips.model.seasons.scopes import BELTS, CLIMATE, COUNTRY
from timely_tips.model.seasons.screen import Sightings, screen
from timely_tips.model.seasons.tables import Tabulator
from timely_tips.model.text.phrases import languages_of, lengths_of

_CHUNK = 256  # sightings whose tables fit the processor's cache
_AMPLE_MENTIONS = 50  # for a country or zone to trust its own shouts over its climate's


class SeasonEstimator:
    """`baselines` holds the baseline of each language.

    `poster` is the method as published, with each language's α from `alphas`, or else all ones.
    """

    def __init__(
        self,
        baselines: Tally,
        priors: Priors,
        poster: bool = False,
        alphas: Mapping[int, Floats] | None = None,
    ) -> None:
        self._baselines, self._priors = baselines, priors
        self._poster, self._alphas = poster, alphas or {}
        self._by_language: dict[int, Baseline | None] = {}

    def estimate(self, rows: Tally) -> SeasonRows:
        """The seasons of these phrases, from their priors and from their counts, if any."""
        languages = np.where(lengths_of(rows.ids) > 0, languages_of(rows.ids), -1)
        return SeasonRows.concatenate(
            self._estimate(rows, np.flatnonzero(languages == language), language)
            for language in np.flatnonzero(np.bincount(languages + 1)[1:]).tolist()
        )

    def _estimate(self, tally: Tally, rows: Ints, language: int) -> SeasonRows:
        ids, baseline = tally.ids[rows], self._baseline(language)
        if self._poster:
            alpha = self._alphas.get(language, np.ones(WEEKS))
            return poster_rows(tally, ids, baseline, alpha) if baseline else SeasonRows.empty()
        if baseline is None:
            return prior_rows(ids, self._priors, Climate.NORTH)
        priors = prior_rows(ids, self._priors, baseline.areas.main_belt)
        return _from_general_to_local(tally, screen(tally, rows, baseline), baseline, priors)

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
            in_two_belts = np.bitwise_count(baseline.areas.belts[here.areas]) > 1
            pinned = np.isin(ids, by_climate) | in_two_belts & (ratios != 1).any(axis=1)
            kept |= pinned & (here.mentions >= _AMPLE_MENTIONS)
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
