"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.candidates import Candidates, candidates_among
from timely_tips.model.ranking.drops import reasons_to_drop
from timely_tips.model.ranking.listing import Ranking, Weighed, ranking_of, with_bad_tips
from timely_tips.model.ranking.order.arrangement import arrange
from timely_tips.model.ranking.personal.personaliser import Personaliser
from timely_tips.model.ranking.reading import Audience, Reader, Reading, Readings, languages_named
from timely_tips.model.ranking.reasons import KEPT, STALE, WRONG_HOUR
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
from timely_tips.model.ranking.timing import phrases_of, timing_of
from timely_tips.model.ranking.visit import Occasion, day_number
from timely_tips.model.ranking.weights import Weights
from timely_tips.model.verdicts import NEUTRAL, TIMELY

_ANYONE = User()
_NO_TIME = WeightChanges(timeliness=0, seasonality=0)


class VenueToRank(NamedTuple):
    occasion: Occasion
    tips: Sequence[Tip]  # at most MAX_TIPS: see `Ranker.shortlist`
    bad_tips: Sequence[BadTip] = ()


class _ReadVenue(NamedTuple):
    occasion: Occasion
    candidates: Candidates
    readings: list[Reading]  # one for each candidate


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
        """Each venue is ranked as it would be alone, but those that can be are weighed together."""
        brief = self._brief(request, model)
        read = self._read(brief, venues)
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for position, venue in enumerate(read):
            if venue.readings:
                alike[_conditions(venue.occasion.visit)].append(position)
        rankings = [Ranking([], [], {}, {}) for _ in venues]
        for positions in alike.values():
            weighed, start = self._weighed(brief, [read[at] for at in positions]), 0
            for position in positions:
                span = slice(start, start + len(read[position].readings))
                rankings[position], start = _ranked(brief, weighed, span), span.stop
        return [
            with_bad_tips(ranking, [*venue.bad_tips, *own.candidates.unusable], request)
            for ranking, venue, own in zip(rankings, venues, read, strict=True)
        ]

    def shortlist(
        self, request: Request, model: Model, occasion: Occasion, tips: Iterator[Tip]
    ) -> list[Tip]:
        """The best `MAX_TIPS` of any number, in the order given. It holds twice that many at most.

        Tips that may be shown beat those that `min_tips` could bring back, which beat the rest.
        Within each group the base score decides.
        """
        brief = self._brief(structs.replace(request, explain=False), model)
        best: list[Tip] = []
        groups: Ints = np.empty(0, np.int64)
        scores: Floats = np.empty(0)
        while some := list(islice(tips, MAX_TIPS)):
            [read] = self._read(brief, [VenueToRank(occasion, some)])
            if not read.readings:
                continue
            weighed = self._weighed(brief, [read])
            groups = np.append(groups, np.searchsorted([KEPT, WRONG_HOUR], weighed.reasons))
            scores = np.append(scores, weighed.base_scores)
            best += read.candidates.tips
            chosen = np.sort(np.lexsort((-scores, groups))[:MAX_TIPS])
            best, groups, scores = [best[at] for at in chosen], groups[chosen], scores[chosen]
        return best

    def _brief(self, request: Request, model: Model) -> _Brief:
        user, weights = request.user or _ANYONE, self._weights.changed(request.weights)
        if request.variant == "no_time":
            weights = weights.changed(_NO_TIME)
        return _Brief(request, model, user, languages_named(user.languages or ()), weights)

    def _read(self, brief: _Brief, venues: Sequence[VenueToRank]) -> list[_ReadVenue]:
        """All the tips of a country are read in one batch."""
        read = []
        by_country: dict[str | None, list[_ReadVenue]] = defaultdict(list)
        for venue in venues:
            visit = venue.occasion.visit
            candidates = candidates_among(venue.tips, visit.moment.tzinfo)
            read.append(_ReadVenue(venue.occasion, candidates, []))
            by_country[visit.country].append(read[-1])
        for country, there in by_country.items():
            tips = list(chain.from_iterable(own.candidates.tips for own in there))
            texts, langs = [tip.text for tip in tips], [tip.lang for tip in tips]
            audience = Audience(country, brief.languages)
            each = iter(self._reader.read_each(texts, langs, audience, brief.model.matcher))
            for own in there:
                own.readings.extend(islice(each, len(own.candidates.tips)))
        return read

    def _weighed(self, brief: _Brief, venues: Sequence[_ReadVenue]) -> Weighed:
        """All that does not depend on other tips, for venues that share their `_conditions`."""
        request, visit = brief.request, venues[0].occasion.visit
        tips = list(chain.from_iterable(venue.candidates.tips for venue in venues))
        each = list(chain.from_iterable(venue.readings for venue in venues))
        days = chain.from_iterable(venue.candidates.written for venue in venues)
        today, written = day_number(visit.moment), np.fromiter(days, float, len(tips))
        readings = Readings.of([tip.text for tip in tips], each)

        timing = timing_of(readings, brief.model, visit, self._profile)
        are_closed = [venue.occasion.is_open is False for venue in venues]
        if any(are_closed):
            is_closed = np.repeat(are_closed, [len(venue.readings) for venue in venues])
            timing.verdict_codes[is_closed & (timing.verdict_codes == TIMELY)] = NEUTRAL

        known = SignalInputs(
            tips=tips,
            timeliness=timing.timeliness,
            seasonality=timing.seasonality,
            quality=readings.quality,
            personal=self._personaliser.rate(readings, tips, brief.user),
            days_old=np.fmax(today - written, 0.0),
            word_counts=readings.word_counts,
        )
        parts = {
            signal.name: getattr(brief.weights, signal.name) * signal.value(known)
            for signal in SIGNALS
            if signal.value
        }
        reasons = reasons_to_drop(request, readings, timing, written, today, brief.languages)
        phrases = []
        if request.explain:
            phrases = phrases_of(readings, brief.model, timing, reasons == STALE)
        base_scores = reduce(np.add, parts.values())
        return Weighed(known, readings, timing.verdict_codes, parts, base_scores, reasons, phrases)


def _conditions(visit: Visit) -> Hashable:
    """Visits for which this is equal give a tip the same base score."""
    return visit.hour_known, visit.moment.hour, visit.conditions


def _ranked(brief: _Brief, weighed: Weighed, span: slice) -> Ranking:
    request = brief.request
    limit = span.stop - span.start if request.limit is None else request.limit
    arrangement = arrange(
        weighed.base_scores[span],
        weighed.reasons[span],
        weighed.readings.gists.of_tips(span),
        brief.weights.variety,
        min(_min_tips(request), limit),
        limit,
    )
    return ranking_of(weighed, span, arrangement, request)


def _min_tips(request: Request) -> int:
    if request.min_tips is not None:
        return request.min_tips
    # Whoever leaves out untimely tips would rather have no tip than one that is out of season.
    verdicts = request.only and request.only.verdict
    return 0 if verdicts and "untimely" not in verdicts else DEFAULT_MIN_TIPS
