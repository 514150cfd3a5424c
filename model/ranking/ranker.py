"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.drops import Filters
from timely_tips.model.ranking.listing import Ranking, Rated, ranking_of, with_bad_tips
from timely_tips.model.ranking.order.arrangement import arrange
from timely_tips.model.ranking.personal.personaliser import Personaliser
from timely_tips.model.ranking.reading import Reader
from timely_tips.model.ranking.reasons import KEPT, WRONG_HOUR
from timely_tips.model.ranking.request import (
    DEFAULT_MIN_TIPS,
    MAX_TIPS,
    Request,
    Tip,
    User,
    WeightChanges,
)
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venue_reading import VenueReader, VenueToRank
from timely_tips.model.ranking.visit import Occasion
from timely_tips.model.ranking.weighing import Criteria, Weigher
from timely_tips.model.ranking.weights import Weights

_NO_TIME = WeightChanges(timeliness=0, seasonality=0)


class Ranker:
    """Safe to share between threads. Its caches never change a result."""

    def __init__(self, settings: ScoringSettings) -> None:
        # Chosen: reading a text again costs the most, and what was read stays true the longest.
        percent = (settings.cache_megabytes << 20) // 100
        reader = Reader(settings.quality or QualityModel.shipped(), 50 * percent)
        self._reader = VenueReader(reader, 37 * percent)
        self._weigher = Weigher(settings.profile, 8 * percent)
        self._personaliser = Personaliser(5 * percent)
        self._weights = settings.weights

    def rank(self, request: Request, model: Model, venues: Sequence[VenueToRank]) -> list[Ranking]:
        """Each venue is ranked as it would be alone."""
        criteria = self._criteria(request)
        rated = self._rated(venues, model, criteria, request.user)
        return [
            with_bad_tips(
                _ranked(own, request, criteria.weights),
                [*venue.bad_tips, *own.read.unusable],
                request,
            )
            for venue, own in zip(venues, rated, strict=True)
        ]

    def shortlist(
        self, request: Request, model: Model, occasion: Occasion, tips: Iterator[Tip]
    ) -> list[Tip]:
        """The best `MAX_TIPS` of any number, in the order given. It holds twice that many at most.

        Tips that may be shown beat those that `min_tips` could bring back, which beat the rest.
        Within each group the base score decides.
        """
        criteria = self._criteria(request)._replace(explain=False)
        best: list[Tip] = []
        groups: Ints = np.empty(0, np.int64)
        scores: Floats = np.empty(0)
        while some := list(islice(tips, MAX_TIPS)):
            [rated] = self._rated([VenueToRank(occasion, some)], model, criteria, request.user)
            groups = np.append(groups, np.searchsorted([KEPT, WRONG_HOUR], rated.weighed.reasons))
            scores = np.append(scores, rated.base_scores)
            best += rated.tips
            chosen = np.sort(np.lexsort((-scores, groups))[:MAX_TIPS])
            best, groups, scores = [best[at] for at in chosen], groups[chosen], scores[chosen]
        return best

    def _criteria(self, request: Request) -> Criteria:
        weights = self._weights.changed(request.weights)
        if request.variant == "no_time":
            weights = weights.changed(_NO_TIME)
        return Criteria(weights, Filters.of(request), bool(request.explain))

    def _rated(
        self, venues: Sequence[VenueToRank], model: Model, criteria: Criteria, user: User | None
    ) -> list[Rated]:
        """Read and weigh all the venues at once, and add what is personal."""
        read = self._reader.read(venues, criteria.filters.languages, model)
        pairs = list(zip(venues, read, strict=True))
        weighed = self._weigher.weigh(pairs, model, criteria)
        tips: list[Tip] = []
        words: list[bytes] = []
        languages: list[int] = []
        spans = []
        for venue, own in pairs:
            spans.append(slice(len(tips), len(tips) + len(own.usable)))
            tips += own.usable_of(venue.tips)
            words += own.words
            languages += own.languages
        personal = self._personaliser.rate(tips, words, languages, user)
        part = criteria.weights.personal * personal
        return [
            Rated(tips[span], own, judged, personal[span], part[span], judged.scores + part[span])
            for own, judged, span in zip(read, weighed, spans, strict=True)
        ]


def _ranked(rated: Rated, request: Request, weights: Weights) -> Ranking:
    limit = len(rated.tips) if request.limit is None else request.limit
    arrangement = arrange(
        rated.base_scores,
        rated.weighed.reasons,
        rated.read.gists,
        weights.variety,
        min(_min_tips(request), limit),
        limit,
    )
    return ranking_of(rated, arrangement, request)


def _min_tips(request: Request) -> int:
    if request.min_tips is not None:
        return request.min_tips
    # Whoever leaves out untimely tips would rather have no tip than one that is out of season.
    verdicts = request.only and request.only.verdict
    return 0 if verdicts and "untimely" not in verdicts else DEFAULT_MIN_TIPS
