"""The model that scorers hold in memory: the priors, and what shouts have taught."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.conditions import Conditions
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.description import Description, curves_of, describe
from timely_tips.model.lookup.judgement import Judgement, judge, taught_ids
from timely_tips.model.lookup.listings import Listed, best, bhattacharyya
from timely_tips.model.lookup.matching import Matcher, TipTerms
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.revisions import Revisions
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.regions import UNKNOWN_REGION
from timely_tips.model.sorted_ids import distinct
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import phrase_ids
from timely_tips.model.text.tokens import tokenise

# Snapshots with the same menu share their priors, and what these have worked out.
_priors_with = lru_cache(maxsize=2)(Priors)


@dataclass(frozen=True, eq=False)
class Model:
    """It never changes, so it is safe to share between threads.

    >>> model = Model.of_priors(EstimationSettings())
    >>> week = model.describe("pancakes").timeliness
    >>> week[8] > 0 > week[20]
    True
    """

    priors: Priors
    learned: LearnedModel
    matcher: Matcher  # the same object for as long as tips' terms stay the same
    revisions: Revisions = field(default_factory=Revisions.first)  # of `learned`

    @classmethod
    def of(cls, learned: LearnedModel) -> "Model":
        priors = _priors_with(learned.menus)
        return cls(priors, learned, Matcher(priors, learned))

    @classmethod
    def from_snapshot(cls, snapshot: bytes) -> "Model":
        return cls.of(LearnedModel.from_snapshot(snapshot))

    @classmethod
    def of_priors(cls, settings: EstimationSettings) -> "Model":
        """The model before any shout."""
        return cls.of(LearnedModel.empty(settings.menus))

    def with_delta(self, delta: bytes) -> "Model":
        learned, matcher = self.learned.with_delta(delta), self.matcher
        if learned.compounds is not self.learned.compounds:
            matcher = matcher.with_compounds(learned.compounds)
        model = Model(self.priors, learned, matcher)
        hours, weeks = learned.hours.changed, learned.weeks.changed
        if hours is None or weeks is None or model._has_lessons != self._has_lessons:
            return model
        return replace(model, revisions=self.revisions.changing(distinct([hours, weeks])))

    def __len__(self) -> int:
        """The number of phrases that shouts have given."""
        return len(self.learned)

    def judge_tips(self, terms: TipTerms, visit: Visit, profile: Profile) -> Judgement:
        """Without an hour, every verdict is neutral."""
        learned = self.learned if self._has_lessons and not visit.menu_only else None
        return judge(self.priors, learned, terms, visit, profile)

    def basis_of(self, terms: TipTerms) -> Hashable:
        """Models for which this is equal judge the terms alike. It keeps no model in memory."""
        ids = taught_ids(self.learned, terms)
        return self.revisions.latest(ids), (ids != terms.ids).nonzero()[0].tobytes()

    def describe(
        self,
        text: str,
        language: int = ENGLISH,
        region: int = UNKNOWN_REGION,
        day: date | None = None,
    ) -> Description:
        """The sun and moving holidays are those of `day`, or else of today."""
        spelling, phrase, terms = self._read(text, language)
        conditions = _conditions(region, day)
        return describe(self.priors, self.learned, spelling, language, phrase, terms, conditions)

    def seasons(self, text: str, language: int, regions: Sequence[int]) -> Floats:
        """A text's seasonality, by region and week; zeros where its season may be chance."""
        terms = self._read(text, language)[2]
        curves = (
            curves_of(self.priors, self.learned, terms, _conditions(each)) for each in regions
        )
        return np.array([each.seasonality * each.seasonal for each in curves])

    def baseline(self, language: int) -> Floats:
        """A language's share of shouts in each hour."""
        return self.learned.baseline(language)

    def similar(
        self, text: str, language: int = ENGLISH, limit: int = 20, menu_only: bool = False
    ) -> list[Listed]:
        """The time-sensitive phrases with the most similar week, by Bhattacharyya coefficient."""
        _, phrase, terms = self._read(text, language)
        conditions, baseline = _conditions(UNKNOWN_REGION), self.baseline(language)
        timeliness = curves_of(self.priors, self.learned, terms, conditions).timeliness
        if not timeliness.any() and not self.describe(text, language).mentions:
            raise InvalidInputError("unknown_phrase", f"the model does not know {text[:60]!r}")

        def score(ids: Ints, weeks: Floats) -> Floats:
            coefficients = bhattacharyya(baseline * np.exp(weeks), baseline * np.exp(timeliness))
            return np.where(ids == phrase, 0, coefficients)

        return best(
            self.priors, self.learned, "hours", language, conditions, menu_only, score, limit
        )

    def top(
        self,
        hour: int,
        language: int = ENGLISH,
        limit: int = 20,
        menu_only: bool = False,
        region: int = UNKNOWN_REGION,
        day: date | None = None,
    ) -> list[Listed]:
        """The phrases that are most timely in an hour of the week."""

        def score(_: Ints, weeks: Floats) -> Floats:
            return weeks[:, hour]

        conditions = _conditions(region, day)
        return best(
            self.priors, self.learned, "hours", language, conditions, menu_only, score, limit
        )

    def in_season(
        self,
        week: int,
        region: int = UNKNOWN_REGION,
        language: int = ENGLISH,
        limit: int = 20,
        menu_only: bool = False,
        day: date | None = None,
    ) -> list[Listed]:
        """The phrases that are most in season in a week of the year."""

        def score(_: Ints, years: Floats) -> Floats:
            return years[:, week]

        conditions = _conditions(region, day)
        return best(
            self.priors, self.learned, "weeks", language, conditions, menu_only, score, limit
        )

    @cached_property
    def _has_lessons(self) -> bool:
        return bool(len(self.learned.hours.ids) or len(self.learned.weeks.ids))

    def _read(self, text: str, language: int) -> tuple[str, int, TipTerms]:
        """A text's spelling, its id as one phrase, and its terms."""
        tokens = tokenise([text], [language])
        if not len(tokens.keys):
            raise InvalidInputError("no_words", f"{text[:60]!r} has no words")
        phrase = int(phrase_ids([text], [language])[0])
        return tokens.spelling(0, len(tokens.keys)), phrase, self.matcher.match(tokens, [language])


def _conditions(region: int, day: date | None = None) -> Conditions:
    return Conditions(day or date.today(), region)
