"""The model that scorers hold in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.counting.tally import Tally
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.hours.poster import bhattacharyya
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.layer import ModelLayer
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.published.table import (
    COMPOUND,
    HAS_CURVE,
    HAS_SEASON,
    ON_MENU,
    PhraseTable,
)
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.description import Description, describe, week_of, years_of
from timely_tips.model.lookup.judgement import Judgement, judge
from timely_tips.model.lookup.listings import Listed, best
from timely_tips.model.lookup.matching import Matcher, TipTerms
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.sorted_ids import ABSENT, among
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import phrase_ids
from timely_tips.model.text.terms import Terms, Vocabulary
from timely_tips.model.text.tokens import Tokens, tokenise

_ANYWHERE = 0
_matcher_of = lru_cache(maxsize=4)(Matcher)


@dataclass(frozen=True, eq=False)
class Model:
    """A snapshot, and beside it the rows that deltas have changed since. It never changes."""

    vocabulary: Vocabulary  # the same object until a compound is learned
    _layers: tuple[ModelLayer, ModelLayer]
    _baselines: stored.Baselines

    @classmethod
    def from_snapshot(cls, snapshot: bytes) -> "Model":
        table, seasons, baselines = stored.decode(stored.SNAPSHOT, snapshot)
        base = ModelLayer(table, seasons, overrides=False)
        recent = ModelLayer(PhraseTable.concatenate([]), SeasonRows.empty(), overrides=True)
        return cls(Vocabulary(table.ids[table.flagged(COMPOUND)]), (base, recent), baselines)

    @classmethod
    def of_priors(cls, settings: EstimationSettings) -> "Model":
        """The model before any shout."""
        from timely_tips.model.estimation.estimator import Estimator

        return cls.from_snapshot(Estimator(settings).snapshot(CountsInMemory(Tally())))

    def with_delta(self, delta: bytes) -> "Model":
        table, seasons, baselines = stored.decode(stored.DELTA, delta)
        vocabulary, (base, recent) = self.vocabulary, self._layers
        compounds = table.ids[table.flagged(COMPOUND)]
        if len(new := compounds[~among(vocabulary.compounds, compounds)]):
            vocabulary = Vocabulary(np.append(vocabulary.compounds, new))
        return Model(vocabulary, (base, recent.updated(table, seasons)), baselines)

    def __len__(self) -> int:
        """The number of phrases."""
        base, recent = self._layers
        return len(base.table.ids) + int((base.rows(recent.table.ids) == ABSENT).sum())

    def match(self, tokens: Tokens, languages: Sequence[int] | Ints) -> Terms:
        """Tips' terms, which hold for as long as `vocabulary` does."""
        return self.vocabulary.match(tokens, languages)

    @property
    def matcher(self) -> Matcher:
        """The same object for as long as tips' terms stay the same."""
        return _matcher_of(self.vocabulary)

    def judge_tips(self, terms: TipTerms, visit: Visit, profile: Profile) -> Judgement:
        """Without an hour, every verdict is neutral."""
        plain = Terms(terms.bounds, terms.ids, terms.words)
        return judge(self._layers, plain, visit.hour, visit.week, visit.region, profile)

    def judge(
        self, terms: Terms, hour: int | None, week: int, region: int, profile: Profile
    ) -> Judgement:
        """Without an hour, every verdict is neutral."""
        return judge(self._layers, terms, hour, week, region, profile)

    def describe(self, text: str, language: int = ENGLISH, region: int = _ANYWHERE) -> Description:
        spelling, phrase, terms = self._read(text, language)
        return describe(self._layers, spelling, language, phrase, terms, region)

    def seasons(self, text: str, language: int, regions: Sequence[int]) -> Floats:
        """A text's seasonality, by region and week."""
        return years_of(self._layers, self._read(text, language)[2], regions)

    def baseline(self, language: int) -> Floats:
        """A language's share of shouts in each hour."""
        return self._baselines.of(language)

    def similar(
        self, text: str, language: int = ENGLISH, limit: int = 20, menu_only: bool = False
    ) -> list[Listed]:
        """The time-sensitive phrases with the most similar week, by Bhattacharyya coefficient."""
        _, phrase, terms = self._read(text, language)
        timeliness = week_of(self._layers, terms)
        if not timeliness.any() and not self.describe(text, language).mentions:
            raise InvalidInputError("unknown_phrase", f"the model does not know {text[:60]!r}")
        baseline = self.baseline(language)

        def score(layer: ModelLayer, rows: Ints) -> Floats:
            weeks = baseline * np.exp(layer.curves(rows))
            coefficients = bhattacharyya(weeks, baseline * np.exp(timeliness))
            return np.where(layer.table.ids[rows] == phrase, 0, coefficients)

        return best(self._layers, language, HAS_CURVE | ON_MENU * menu_only, score, limit)

    def top(
        self, hour: int, language: int = ENGLISH, limit: int = 20, menu_only: bool = False
    ) -> list[Listed]:
        """The phrases that are most timely in an hour of the week."""

        def score(layer: ModelLayer, rows: Ints) -> Floats:
            return layer.curves(rows)[:, hour]

        return best(self._layers, language, HAS_CURVE | ON_MENU * menu_only, score, limit)

    def in_season(
        self,
        week: int,
        region: int = _ANYWHERE,
        language: int = ENGLISH,
        limit: int = 20,
        menu_only: bool = False,
    ) -> list[Listed]:
        """The phrases that are most in season in a week of the year."""

        def score(layer: ModelLayer, rows: Ints) -> Floats:
            return layer.seasons.at(layer.table.ids[rows], week, region)

        return best(self._layers, language, HAS_SEASON | ON_MENU * menu_only, score, limit)

    def _read(self, text: str, language: int) -> tuple[str, int, Ints]:
        """A text's spelling, its id as one phrase, and its terms."""
        tokens = tokenise([text], [language])
        if not len(tokens.keys):
            raise InvalidInputError("no_words", f"{text[:60]!r} has no words")
        phrase = int(phrase_ids([text], [language])[0])
        return tokens.spelling(0, len(tokens.keys)), phrase, self.match(tokens, [language]).ids
