"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.candidates import Candidates, candidates_among
from timely_tips.model.ranking.drops import reasons_to_drop
from timely_tips.model.ranking.listing import Ranking, Weighed, ranking_of, with_bad_tips
from timely_tips.model.ranking.ordering import arrange
from timely_tips.model.ranking.personal import Personaliser
from timely_tips.model.ranking.reading import Audience, Reader, Reading, Readings, languages_named
from timely_tips.model.ranking.reasons import KEPT, WRONG_HOUR
from timely_tips.model.ranking.request import (
    DEFAULT_MIN_TIPS,
    MAX_TIPS,
    BadTip,
    Request,
    Tip,
    User,
    WeightChanges,
)
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.signals import SIGNALS, SignalInputs
from timely_tips.model.ranking.timing import timing_of
from timely_tips.model.ranking.visit import Occasion, day_number
from timely_tips.model.ranking.weights import Weights

_ANYONE = User()
_NO_TIME = WeightChanges(timeliness=0, seasonality=0)


class VenueToRank(NamedTuple):
    occasion: Occasion
    tips: Sequence[Tip]  # at most MAX_TIPS: see `Ranker.shortlist`
    bad_tips: Sequence[BadTip] = ()


class _Brief(NamedTuple):
    """What all the venues of a request have in common."""

    request: Request
    model: Model
    user: User
    languages: tuple[int, ...]  # that the user reads
    weights: Weights


class Ranker:
    """Safe to share between threads. Its caches never change a result."""

    def __init__(self, settings: ScoringSettings) -> None:
        cache_bytes = settings.cache_megabytes << 20
        self._weights, self._profile = settings.weights, settings.profile
        self._reader = Reader(settings.quality or QualityModel.shipped(), cache_bytes * 9 // 10)
        self._personaliser = Personaliser(cache_bytes // 10)

    def rank(self, request: Request, model: Model, venues: Sequence[VenueToRank]) -> list[Ranking]:
        """Each venue is ranked as it would be alone. Only the reading of texts is shared."""
        brief, rankings = self._brief(request, model), []
        for venue, (candidates, each) in zip(venues, self._read(brief, venues), strict=True):
            if candidates.tips:
                ranking = _ranked(brief, self._weighed(brief, venue.occasion, candidates, each))
            else:
                ranking = Ranking([], [], {}, {})
            rankings.append(
                with_bad_tips(ranking, [*venue.bad_tips, *candidates.unusable], request)
            )
        return rankings

    def shortlist(
        self, request: Request, model: Model, occasion: Occasion, tips: Iterator[Tip]
    ) -> list[Tip]:
        """The best `MAX_TIPS` of any number, in the order given. It holds twice that many at most.

        Tips that may be shown beat those that `min_tips` could bring back, which beat the rest.
        Within each group the base score decides.
        """
        brief = self._brief(request, model)
        best: list[Tip] = []
        groups: Ints = np.empty(0, np.int64)
        scores: Floats = np.empty(0)
        while some := list(islice(tips, MAX_TIPS)):
            [(candidates, each)] = self._read(brief, [VenueToRank(occasion, some)])
            if not candidates.tips:
                continue
            weighed = self._weighed(brief, occasion, candidates, each)
            groups = np.append(groups, np.searchsorted([KEPT, WRONG_HOUR], weighed.reasons))
            scores = np.append(scores, weighed.base_scores)
            best += candidates.tips
            chosen = np.sort(np.lexsort((-scores, groups))[:MAX_TIPS])
            best, groups, scores = [best[at] for at in chosen], groups[chosen], scores[chosen]
        return best

    def _brief(self, request: Request, model: Model) -> _Brief:
        user, weights = request.user or _ANYONE, self._weights.changed(request.weights)
        if request.variant == "no_time":
            weights = weights.changed(_NO_TIME)
        return _Brief(request, model, user, languages_named(user.languages or ()), weights)

    def _read(
        self, brief: _Brief, venues: Sequence[VenueToRank]
    ) -> Iterator[tuple[Candidates, list[Reading]]]:
        """Each venue's usable tips, and their readings. A country's tips are read in one batch."""
        usable, by_country = [], defaultdict[str | None, list[Tip]](list)
        for venue in venues:
            visit = venue.occasion.visit
            candidates, country = candidates_among(venue.tips, visit.moment.tzinfo), visit.country
            usable.append((candidates, country))
            by_country[country] += candidates.tips
        read = {}
        for country, tips in by_country.items():
            texts, langs = [tip.text for tip in tips], [tip.lang for tip in tips]
            audience = Audience(country, brief.languages)
            read[country] = iter(
                self._reader.read_each(texts, langs, audience, brief.model.matcher)
            )
        for candidates, country in usable:
            yield candidates, list(islice(read[country], len(candidates.tips)))

    def _weighed(
        self, brief: _Brief, occasion: Occasion, candidates: Candidates, each: list[Reading]
    ) -> Weighed:
        """All that does not depend on the venue's other tips."""
        tips, visit = candidates.tips, occasion.visit
        readings = Readings.of([tip.text for tip in tips], each)
        timing = timing_of(readings, brief.model, visit, self._profile, occasion.is_open is False)
        today, written = day_number(visit.moment), np.array(candidates.written)
        known = SignalInputs(
            tips=tips,
            readings=readings,
            timing=timing,
            personal=self._personaliser.rate(readings, tips, brief.user),
            days_old=np.fmax(today - written, 0.0),
            visit=visit,
            user=brief.user,
        )
        parts = {
            signal.name: getattr(brief.weights, signal.name) * signal.value(known)
            for signal in SIGNALS
            if signal.value
        }
        reasons = reasons_to_drop(brief.request, readings, timing, written, today, brief.languages)
        return Weighed(known, parts, np.add.reduce(list(parts.values())), reasons)


def _ranked(brief: _Brief, weighed: Weighed) -> Ranking:
    request = brief.request
    limit = len(weighed.reasons) if request.limit is None else request.limit
    arrangement = arrange(
        weighed.base_scores,
        weighed.reasons,
        weighed.known.readings.gists,
        brief.weights.variety,
        min(_min_tips(request), limit),
        limit,
    )
    return ranking_of(weighed, arrangement, request, brief.model)


def _min_tips(request: Request) -> int:
    if request.min_tips is not None:
        return request.min_tips
    # Whoever leaves out untimely tips would rather have no tip than one that is out of season.
    verdicts = request.only and request.only.verdict
    return 0 if verdicts and "untimely" not in verdicts else DEFAULT_MIN_TIPS
