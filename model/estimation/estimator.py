"""Turn counts into snapshots and deltas of the model."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.counts import Counts, CountsAtHand
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.blocklist import Blocklist
from timely_tips.model.estimation.compounds import Compounds, MentionsOf
from timely_tips.model.estimation.languages import Languages
from timely_tips.model.estimation.phrase_limit import PhraseLimit
from timely_tips.model.estimation.priors.lexicon import Lexicon, Priors
from timely_tips.model.estimation.priors.menu import shipped_menu
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.records import pack_records
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.published.table import (
    COMPOUND,
    FROM_SHOUTS,
    HAS_CURVE,
    HAS_SEASON,
    ON_MENU,
    PhraseTable,
    in_steps,
)
from timely_tips.model.estimation.seasons.estimator import SeasonEstimator
from timely_tips.model.estimation.settings import LEAST_MENTIONS, EstimationSettings
from timely_tips.model.sorted_ids import ABSENT, among, distinct, positions
from timely_tips.model.text.phrases import MAX_WORDS, lengths_of

_COMMON = 200  # mentions
# Phrases are read in batches of about equal weight. A phrase weighs its mentions, within limits.
_BATCH_WEIGHT = 2_000_000
_WEIGHTS = (100, 10_000)


class Estimator:
    """A delta continues this estimator's last snapshot, whose compounds and meal times it keeps."""

    def __init__(self, settings: EstimationSettings) -> None:
        self._settings = settings
        self._lexicon = Lexicon((*shipped_menu(), *settings.menus))
        self._blocklist = Blocklist(settings.blocklist)
        self._start_afresh()

    def snapshot(self, counts: Counts) -> bytes:
        """A whole model."""
        self._start_afresh()
        ids, mentions = counts.frequent(LEAST_MENTIONS)
        self._common = ids[mentions >= _COMMON], mentions[mentions >= _COMMON]
        self._languages.refit(counts, ids, mentions)
        listed = self._lexicon.ids
        chosen = distinct([self._limit.choose(ids, mentions), listed])

        def rows(batch: Ints) -> Tally:
            counted = counts.select(batch[among(ids, batch)])
            return counted + self._lexicon.blanks.select(batch)

        batches = map(rows, self._batches(chosen))
        contents = self._estimate(counts, batches, partial(_look_up, ids, mentions))
        return stored.encode(stored.SNAPSHOT, contents)

    def delta(self, counts: Counts, touched: Ints) -> bytes:
        """New rows for the `touched` phrases, whose ids are sorted."""

        def rows(batch: Ints) -> Tally:
            counted = counts.select(batch)
            return counted.select(self._limit.admit(counted.ids, counted.mentions()))

        def mentions_of(wanted: Ints) -> Ints:
            # Common words have long rows, and their shares have hardly moved since the snapshot.
            known = _look_up(*self._common, wanted)
            counted = counts.select(distinct([wanted[(wanted >= 0) & (known == 0)]]))
            return known + _look_up(counted.ids, counted.mentions(), wanted)

        contents = self._estimate(counts, map(rows, self._batches(touched)), mentions_of)
        return stored.encode(stored.DELTA, contents)

    def _start_afresh(self) -> None:
        self._common = np.empty(0, np.int64), np.empty(0, np.int64)
        self._priors = Priors(self._lexicon)
        self._compounds = Compounds(self._lexicon.vocabulary.compounds)
        self._languages = Languages(self._lexicon.meal_names, self._settings.poster)
        self._limit = PhraseLimit(self._settings.max_phrases, self._lexicon.ids)

    def _estimate(
        self, counts: Counts, batches: Iterable[Tally], mentions_of: MentionsOf
    ) -> stored.Contents:
        baselines = self._languages.update_baselines(counts)
        poster, alphas = self._settings.poster, self._languages.season_alphas
        seasons = SeasonEstimator(baselines, self._priors.seasons, poster, alphas)
        compounds = CountsAtHand(counts)
        tables, season_rows = [], []
        for batch in batches:
            rows = self._blocklist.without_blocked(batch)
            self._priors.inherit(self._compounds.learn(rows, mentions_of))
            is_compound = self._compounds.holds(rows.ids)
            is_term = is_compound | (lengths_of(rows.ids) == 1)
            # A listed compound that is too rare to publish comes as a blank, not as its counts.
            compounds.keep(rows.take(np.flatnonzero(is_compound & (rows.mentions() > 0))))
            terms = self._compounds.separate(rows.take(np.flatnonzero(is_term)), compounds)

            weeks = self._languages.weeks(terms, self._priors.meal_scores(terms.ids))
            curves = in_steps(weeks.curves)
            has_curve = np.zeros(len(terms), np.bool_)
            has_curve[weeks.rows] = is_shown = curves.any(axis=1)
            season_rows.append(seasons.estimate(terms))
            has_season = among(season_rows[-1].ids, terms.ids)
            from_shouts = has_season & ~self._priors.has_season(terms.ids) & ~has_curve
            from_shouts[weeks.rows] |= weeks.from_shouts

            flags = (COMPOUND * is_compound).astype(np.uint8)
            flags[is_term] |= (
                HAS_CURVE * has_curve
                + HAS_SEASON * has_season
                + FROM_SHOUTS * from_shouts
                + ON_MENU * self._priors.on_menu(terms.ids)
            ).astype(np.uint8)
            records, sizes = pack_records(rows)
            tables.append(
                PhraseTable(rows.ids, rows.mentions(), flags, sizes, records, curves[is_shown])
            )
        return stored.Contents(
            PhraseTable.concatenate(tables),
            SeasonRows.concatenate(season_rows),
            self._languages.baselines,
        )

    def _batches(self, ids: Ints) -> Iterator[Ints]:
        """Longer phrases come first, since their words are separated from them."""
        for length in range(MAX_WORDS, 0, -1):
            alike = ids[lengths_of(ids) == length]
            if weight := _look_up(*self._common, alike).clip(*_WEIGHTS).sum():
                yield from np.array_split(alike, weight // _BATCH_WEIGHT + 1)


def _look_up(ids: Ints, mentions: Ints, wanted: Ints) -> Ints:
    at = positions(ids, wanted)
    found = np.zeros(wanted.shape, np.int64)
    found[at != ABSENT] = mentions[at[at != ABSENT]]
    return found
