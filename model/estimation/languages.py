"""What the phrases of a language share: its baseline, its meal times and the poster's α."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.counts import Counts
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.hours.evidence import baseline_shares, raw_hours
from timely_tips.model.estimation.hours.poster import (
    fitted_alpha,
    poster_weeks,
    sample_for_alpha,
    smoothed,
)
from timely_tips.model.estimation.hours.weeks import Weeks, estimate_weeks
from timely_tips.model.estimation.priors.meals import MEALS, USUAL_MEAL_TIMES, meal_times
from timely_tips.model.estimation.published.stored import Baselines
from timely_tips.model.estimation.seasons.poster import fitted_season_alpha
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.text.phrases import languages_of, lengths_of

_CHUNK = 2048  # phrases whose hours fit the processor's cache


class Languages:
    def __init__(self, meal_names: Mapping[int, str], poster: bool) -> None:
        self._meal_names, self._poster = meal_names, poster
        self._meal_times: dict[int, Floats] = {}
        self._alphas: dict[int, Floats] = defaultdict(lambda: np.ones(HOURS))
        self.season_alphas: dict[int, Floats] = {}
        self.baselines = Baselines(np.empty(0, np.int64), np.empty((0, HOURS), np.float32))

    def update_baselines(self, counts: Counts) -> Tally:
        """Every delta needs this: against a stale baseline, all words seem to favour this hour."""
        rows = counts.select(np.arange(len(LANGUAGES)))
        if self._poster:
            hours = raw_hours(rows)
            shares = [smoothed(hours[row], self._alphas[code]) for row, code in enumerate(rows.ids)]
            self.baselines = Baselines(rows.ids, np.array(shares, np.float32).reshape(-1, HOURS))
        else:
            self.baselines = Baselines(rows.ids, baseline_shares(rows))
        return rows

    def refit(self, counts: Counts, ids: Ints, mentions: Ints) -> None:
        """Fit α and the meal times, given the frequent phrases."""
        if self._poster:
            for language in ids[lengths_of(ids) == 0].tolist():
                words = (languages_of(ids) == language) & (lengths_of(ids) == 1)
                sample = counts.select(sample_for_alpha(ids[words], mentions[words]))
                self._alphas[language] = fitted_alpha(sample)
                self.season_alphas[language] = fitted_season_alpha(sample)
        self.update_baselines(counts)
        names = counts.select(np.array(sorted(self._meal_names)))
        weeks = self.weeks(names, np.zeros((len(names), len(MEALS))))
        heard: dict[int, dict[str, tuple[Floats, float]]] = defaultdict(dict)
        for row, curve, from_shouts in zip(*weeks, strict=True):
            if from_shouts:
                meal = self._meal_names[names.ids[row]]
                heard[languages_of(names.ids)[row]][meal] = curve, names.mentions()[row]
        self._meal_times = {language: meal_times(meals) for language, meals in heard.items()}

    def weeks(self, tally: Tally, meal_scores: Floats) -> Weeks:
        """The weeks of phrases in any languages."""
        parts, languages = [], languages_of(tally.ids)
        for language in np.flatnonzero(np.bincount(languages)).tolist():
            estimate = (
                partial(poster_weeks, self._alphas[language]) if self._poster else estimate_weeks
            )
            baseline = self.baselines.of(language)
            times = self._meal_times.get(language, USUAL_MEAL_TIMES)
            rows = np.flatnonzero(languages == language)
            for chunk in np.array_split(rows, len(rows) // _CHUNK + 1):
                parts.append(estimate(tally, chunk, baseline, meal_scores, times))
        return Weeks.concatenate(parts)
