"""Turn counts into snapshots and deltas of the model."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.counting.counts import Changes, Counts, CountsAtHand, Mentioned
from timely_tips.model.counting.tally import HEADER, Tally, total
from timely_tips.model.estimation.blocklist import Blocklist
from timely_tips.model.estimation.compounds import Compounds, MentionsOf
from timely_tips.model.estimation.method import Method, TermCurves, TermPriors
from timely_tips.model.estimation.phrase_limit import PhraseLimit
from timely_tips.model.estimation.poster import PosterMethod
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.privacy import LEAST_VOICES, has_few_voices, usage_of
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.table import PhraseTable
from timely_tips.model.estimation.reading_list import ReadingList
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.estimation.shapes.method import SharedShapes
from timely_tips.model.sorted_ids import among, distinct, values_at
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES
from timely_tips.model.text.phrases import MAX_WORDS, languages_of, lengths_of

_FITTED_AT_ONCE = 1024  # chosen: terms, whose tables fit the processor's cache

FEW_VOICES = (
    "Nearly all the shouts come from one or a few voices, so little can be learned from them."
    " Is `user_id` the same in every shout? Give each author's own, or leave it out."
)


class Estimator:
    """A delta continues this estimator's last snapshot, whose shapes and compounds it keeps.

    A refit does a snapshot's work without holding deltas up. It fits what phrases share, and the
    deltas that follow read every phrase again, a few at a time.
    """

    def __init__(self, settings: EstimationSettings) -> None:
        self._settings = settings
        self._priors = Priors(settings.menus)
        self._blocklist = Blocklist(settings.blocklist)
        self.has_few_voices = False  # as of the last snapshot or refit: see `FEW_VOICES`
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._shouts = Mentioned.joined([])  # by language
        self._words = Mentioned.joined([])
        self._methods: dict[int, Method] = {}
        self._silenced_languages: set[int] = set()
        self._compounds = Compounds()
        self._limit = PhraseLimit(self._settings.max_phrases, self._is_listed)
        self._reading = ReadingList(self._limit)
        self._dropped = np.empty(0, np.int64)  # by a refit, for the next delta to take out

    @property
    def phrases_waiting(self) -> int:
        """Those that the next deltas will read, even if no count changes."""
        return len(self._reading) + len(self._dropped)

    def snapshot(self, counts: Counts) -> bytes:
        """A whole model."""
        self._start_afresh()
        frequent = self._limit.contenders(counts.mentioned())
        chosen = self._choose(frequent)
        self.has_few_voices = has_few_voices(counts.select(self._shouts.ids))
        contents = self._estimate(counts, chosen, partial(values_at, *frequent), is_delta=False)
        return stored.encode(stored.SNAPSHOT, contents._replace(menus=self._settings.menus))

    def refit(self, counts: Counts) -> None:
        """Deltas may be made between its reads of the counts."""
        chosen = self._choose(self._limit.contenders(counts.mentioned()))
        self._dropped = self._limit.held.without(chosen.ids).ids
        self.has_few_voices = has_few_voices(counts.select(self._shouts.ids))
        fitted = {each: self._fitted_method(counts, each) for each in [*self._methods]}
        self._methods |= fitted
        self._reading.add_stale(chosen)

    def delta(self, counts: Counts, changes: Changes, is_hurried: bool = False) -> bytes:
        """New rows for the phrases that have changed much, and new counts for the others.

        It costs in proportion to the changes, plus a bounded amount of reading. A hurried one
        leaves that reading to later ones.
        """
        added, held = total(changes.added), self._limit.held.ids
        languages = Mentioned.of(added.between(0, len(LANGUAGES) - 1))
        self._shouts = self._shouts.plus(languages)
        for language in self._methods.keys() & languages.ids.tolist():
            self._methods[language].grow(added)
        dropped, self._dropped = self._dropped, self._dropped[:0]
        self._limit.drop(dropped)
        shouts = int(self._shouts.mentions.sum())
        self._reading.add_changes(Mentioned.of(added), changes.reduced, shouts)
        due, stale = self._reading.take(is_hurried)
        is_grown = among(self._limit.held.ids, added.ids) & ~among(due.ids, added.ids)

        def mentions_of(wanted: Ints) -> Ints:
            phrases = self._reading.mentions(distinct([wanted[wanted >= len(LANGUAGES)]]), counts)
            return values_at(*self._shouts.plus(phrases), wanted)

        self._compounds.forget(distinct([dropped, stale]))
        contents = self._estimate(counts, due, mentions_of, is_delta=True)
        self._reading.strike_off(due.ids)
        touched = distinct([due.ids, dropped])
        gone = touched[among(held, touched) & ~among(self._limit.held.ids, touched)]
        self._compounds.forget(gone)
        grown = PhraseTable.of(added.take(np.flatnonzero(is_grown)), False, replaces=False)
        table = PhraseTable.joined((contents.table, grown, PhraseTable.removing(gone)))
        return stored.encode(stored.DELTA, contents._replace(table=table))

    def _choose(self, frequent: Mentioned) -> Mentioned:
        self._shouts = frequent.between(0, len(LANGUAGES) - 1)
        self._words = frequent.take(lengths_of(frequent.ids) == 1)
        return self._limit.choose(frequent)

    def _estimate(
        self, counts: Counts, phrases: Mentioned, mentions_of: MentionsOf, is_delta: bool
    ) -> stored.ModelPiece:
        at_hand = CountsAtHand(counts)
        tables, curves = [], [self._silenced()]
        for batch in _batches(phrases):
            rows = counts.select(batch)
            usage = usage_of(rows)
            # A phrase that was retracted and then said again may have no spelling.
            is_spelled = rows.cell_ranges[0] > rows.bounds[:-1] + HEADER
            wanted = np.flatnonzero((usage.voices >= LEAST_VOICES) & is_spelled)
            if is_delta:
                wanted = wanted[self._limit.admit(rows.ids[wanted], rows.mentions()[wanted])]
            read, rows = rows.ids, self._blocklist.without_blocked(rows.take(wanted))
            occasions = values_at(read, usage.occasions, rows.ids)

            self._compounds.learn(rows, self._is_listed(rows.ids), occasions, mentions_of)
            is_compound = self._compounds.holds(rows.ids)
            at_hand.keep(rows.take(np.flatnonzero(is_compound)))
            terms = rows.take(np.flatnonzero(is_compound | (lengths_of(rows.ids) == 1)))
            curves += self._curves(self._compounds.separate(terms, at_hand), counts)
            tables.append(PhraseTable.of(rows, is_compound, replaces=True))
        table = PhraseTable.joined(tables)
        self._limit.drop(phrases.ids)
        self._limit.hold(Mentioned(table.ids, table.mentions))
        shares = np.array([method.baseline for method in self._methods.values()], np.float32)
        says = np.array([method.unheard_say for method in self._methods.values()], np.float32)
        return stored.ModelPiece(
            table,
            CurveRows.joined((each.hours for each in curves), HOURS),
            CurveRows.joined((each.weeks for each in curves), WEEKS),
            stored.Baselines(np.array([*self._methods], np.int64), shares.reshape(-1, HOURS), says),
        )

    def _silenced(self) -> TermCurves:
        """Flat curves in place of the priors of blocked phrases, once for each language."""
        spellings: dict[int, str] = {}
        new = {ENGLISH, *self._shouts.ids.tolist()} - self._silenced_languages
        self._silenced_languages |= new
        for language in new if self._blocklist else ():
            spellings |= self._priors.lexicon(language).spellings
        ids = np.array([*spellings], np.int64)
        ids = ids[self._blocklist.blocks(ids, [*spellings.values()])] if spellings else ids
        flat = (np.zeros((len(ids), buckets)) for buckets in (HOURS, WEEKS))
        return TermCurves._make(CurveRows.of(ids, each, patterned=False) for each in flat)

    def _curves(self, terms: Tally, counts: Counts) -> Iterator[TermCurves]:
        languages = languages_of(terms.ids)
        for language in np.unique(languages).tolist():
            if language not in self._methods:
                self._methods[language] = self._fitted_method(counts, language)
            rows = np.flatnonzero(languages == language)
            for some in map(terms.take, np.array_split(rows, len(rows) // _FITTED_AT_ONCE + 1)):
                priors = TermPriors(self._priors, some.spellings(), language)
                yield self._methods[language].curves(some, priors)

    def _fitted_method(self, counts: Counts, language: int) -> Method:
        words = self._words.take(languages_of(self._words.ids) == language)
        methods: dict[str, Callable[[Counts, int, Mentioned], Method]] = {
            "default": partial(
                SharedShapes, priors=self._priors, parameters=self._settings.parameters
            ),
            "poster": PosterMethod,
        }
        return methods[self._settings.estimator](counts, language, words)

    def _is_listed(self, ids: Ints) -> Bools:
        languages = np.flatnonzero(np.bincount(languages_of(ids))).tolist()
        return among(distinct([self._priors.ids(language) for language in languages]), ids)


def _batches(phrases: Mentioned) -> Iterator[Ints]:
    """Longer phrases come first, since their words are separated from them."""
    for length in range(MAX_WORDS, 0, -1):
        alike = lengths_of(phrases.ids) == length
        if alike.any():
            yield from phrases.take(alike).batches()
