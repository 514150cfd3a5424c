"""From counts to seasons. Each phrase is judged alone, so any batch of them gives the same rows."""

from collections.abc import Mapping

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.seasons.baseline import Baseline, baseline_of
from timely_tips.model.estimation.seasons.fencing import geo_fenced
from timely_tips.model.estimation.seasons.poster import poster_rows
from timely_tips.model.estimation.seasons.prior_rows import Priors, prior_rows
from timely_tips.model.estimation.seasons.screen import screen
from timely_tips.model.places.climate import Climate
from timely_tips.model.text.phrases import languages_of, lengths_of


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
        return geo_fenced(tally, screen(tally, rows, baseline), baseline, priors)

    def _baseline(self, language: int) -> Baseline | None:
        if language not in self._by_language:
            self._by_language[language] = baseline_of(self._baselines.between(language, language))
        return self._by_language[language]
