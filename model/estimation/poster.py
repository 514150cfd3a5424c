"""The poster's method as written: raw counts, one α, a fixed threshold, and no places."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK
from timely_tips.model.counting.counts import Counts, Mentioned
from timely_tips.model.counting.slots import YEARS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.dirichlet import fit_dirichlet
from timely_tips.model.estimation.method import TermCurves, TermPriors
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.shapes.cells import Grid, by_bucket, cells_of
from timely_tips.model.estimation.shapes.cycles import hours_of_week, weeks_of_year
from timely_tips.model.estimation.shapes.years import without_spikes
from timely_tips.model.places.regions import UNKNOWN_REGION

# Chosen: the poster gives none of these figures.
SENSITIVE_BELOW = 0.9  # Bhattacharyya coefficient with the baseline
SUFFICIENT_MENTIONS = 100  # with fewer, a listed phrase keeps its prior
_SAMPLE, _SAMPLE_MENTIONS = 3000, (10, 2000)  # the words that α is fitted to
_MOST_YEARS = 20

_TO_SEVEN_DAYS = 7 / DAYS_IN_WEEK


class PosterMethod:
    """T(p, w) = ln[(C(p, w) + α) / (C(p) + Σα)], less the same for all shouts."""

    unheard_say = 0.0

    def __init__(self, counts: Counts, language: int, words: Mentioned) -> None:
        self._language, self._shouts = language, counts.select(np.array([language]))
        wanted = (words.mentions >= _SAMPLE_MENTIONS[0]) & (words.mentions <= _SAMPLE_MENTIONS[1])
        sample = counts.select(words.ids[wanted][:_SAMPLE])  # ids are hashes, so this is fair
        self.hour_alpha = _fitted_alpha(by_bucket(sample, hours_of_week()))
        # The fit needs whole counts, so the long weeks are scaled in its result.
        self.week_alpha = _fitted_alpha(by_bucket(sample, weeks_of_year())) * _TO_SEVEN_DAYS

    @property
    def baseline(self) -> Floats:
        return smoothed(self._usual_hours(), self.hour_alpha)

    def grow(self, added: Tally) -> None:
        self._shouts += added.between(self._language, self._language)

    def curves(self, terms: Tally, priors: TermPriors) -> TermCurves:
        volumes = _by_year(self._shouts, np.arange(YEARS)).sum(axis=(1, 2))
        years = np.intersect1d(volumes.argsort()[-_MOST_YEARS:], np.flatnonzero(volumes))
        shouts = _by_year(self._shouts, years).sum(axis=2, keepdims=True)
        smooth = without_spikes(_by_year(terms, years), shouts.repeat(len(terms), axis=2))[0]
        by_week = smooth.sum(axis=0).T

        def rows(counts: Floats, usual: Floats, alpha: Floats, is_yearly: bool) -> CurveRows:
            has_prior = priors.curves(np.arange(len(terms)), UNKNOWN_REGION, is_yearly).any(axis=1)
            sensitive = (_similarity(counts, usual) < SENSITIVE_BELOW) & counts.any(axis=1)
            scores = np.log(smoothed(counts, alpha) / smoothed(usual, alpha)) * sensitive[:, None]
            kept = np.where(has_prior, counts.sum(axis=1) >= SUFFICIENT_MENTIONS, sensitive)
            return CurveRows.of(terms.ids, scores, patterned=sensitive).take(kept)

        usual_weeks = shouts.sum(axis=(0, 2)) * _TO_SEVEN_DAYS
        return TermCurves(
            rows(by_bucket(terms, hours_of_week()), self._usual_hours(), self.hour_alpha, False),
            rows(by_week * _TO_SEVEN_DAYS, usual_weeks, self.week_alpha, True),
        )

    def _usual_hours(self) -> Floats:
        return np.asarray(by_bucket(self._shouts, hours_of_week()).sum(axis=0))


def smoothed(counts: Floats, alpha: Floats) -> Floats:
    return np.asarray((counts + alpha) / (counts.sum(axis=-1, keepdims=True) + alpha.sum()))


def _similarity(counts: Floats, usual: Floats) -> Floats:
    """S(P, Q) = Σ √(P·Q), between each row of `counts` and `usual`."""
    totals = counts.sum(axis=1) * usual.sum()
    return np.asarray(np.sqrt(counts) @ np.sqrt(usual) / np.sqrt(np.maximum(totals, 1e-12)))


def _fitted_alpha(counts: Floats) -> Floats:
    is_enough = counts.any() and len(counts) > 1
    return fit_dirichlet(counts.astype(np.int64)) if is_enough else np.ones(counts.shape[1])


def _by_year(rows: Tally, years: Ints) -> Floats:
    """By year, week and row."""
    cells = cells_of(rows, Grid.pooled(weeks_of_year()).by_year(years))
    return cells.by_time().T.copy().reshape(len(years), WEEKS, len(rows))
