"""Judge each of a venue's tips by itself, for a visit, whatever the user's tastes and friends."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.ranking.caching.cache import Cache
from timely_tips.model.ranking.drops import Filters, reasons_to_drop
from timely_tips.model.ranking.reading import Readings
from timely_tips.model.ranking.reasons import STALE
from timely_tips.model.ranking.reply import Phrase
from timely_tips.model.ranking.signals import SIGNALS, SignalInputs
from timely_tips.model.ranking.timing import phrases_of, timing_of
from timely_tips.model.ranking.venue_reading import ReadVenue, VenueToRank
from timely_tips.model.ranking.visit import Occasion, day_number
from timely_tips.model.ranking.weights import Weights
from timely_tips.model.verdicts import NEUTRAL, TIMELY

_VENUE_BYTES, _TIP_BYTES = 1300, 41  # measured: a cached venue with its key, and each tip's numbers


class Criteria(NamedTuple):
    """All that weighing needs of a request, besides its venues."""

    weights: Weights
    filters: Filters
    explain: bool


class Explanation(NamedTuple):
    parts: dict[str, Floats]  # each signal's weighted values
    phrases: list[list[Phrase]]


class Weighed(Struct, frozen=True):
    """One venue, with a value in each column for each usable tip. It is shared: never alter it."""

    verdicts: bytes  # index VERDICTS
    scores: Floats  # the weighted signals that are the same for every user, summed
    measures: Floats  # rows of timeliness, seasonality and quality
    reasons: Ints
    explanation: Explanation | None


class _Key(NamedTuple):
    """Everything that a `Weighed` depends on."""

    venue: object  # see `ReadVenue.identity`
    visit: Hashable
    criteria: Criteria
    basis: Hashable  # see `Model.basis_of`


_Venue = tuple[VenueToRank, ReadVenue]


class Weigher:
    """A venue is weighed once an hour for all who ask, and again if its terms' curves change."""

    def __init__(self, profile: Profile, cache_bytes: int) -> None:
        self._profile = profile
        self._cache = Cache[_Key, Weighed](cache_bytes, _size)

    def weigh(self, venues: Sequence[_Venue], model: Model, criteria: Criteria) -> list[Weighed]:
        """Each venue is weighed as it would be alone, but those that are alike go in one batch."""
        keys = [
            _Key(read.identity, _visit_key(venue.occasion), criteria, read.basis_in(model))
            for venue, read in venues
        ]

        def weigh_anew(wanted: list[_Key]) -> list[Weighed]:
            by_key = dict(zip(keys, venues, strict=True))
            alike: dict[Hashable, list[int]] = defaultdict(list)
            for position, key in enumerate(wanted):
                alike[key.visit].append(position)
            weighed: dict[int, Weighed] = {}
            for positions in alike.values():
                batch = self._weighed([by_key[wanted[at]] for at in positions], model, criteria)
                weighed.update(zip(positions, batch, strict=True))
            return [weighed[position] for position in range(len(wanted))]

        # Explanations are large, and callers may alter them.
        return weigh_anew(keys) if criteria.explain else self._cache.get_all(keys, weigh_anew)

    def _weighed(
        self, venues: Sequence[_Venue], model: Model, criteria: Criteria
    ) -> Iterator[Weighed]:
        """For venues that share their `_visit_key`."""
        occasion = venues[0][0].occasion
        tips = list(chain.from_iterable([read.usable_of(venue.tips) for venue, read in venues]))
        readings = Readings.joined([read.readings for _, read in venues])
        written = np.concatenate([read.written for _, read in venues])
        today = day_number(occasion.visit.moment)

        timing = timing_of(readings, model, occasion.visit, self._profile)
        if occasion.is_open is False:
            timing.verdict_codes[timing.verdict_codes == TIMELY] = NEUTRAL
        known = SignalInputs(
            tips=tips,
            timeliness=timing.timeliness,
            seasonality=timing.seasonality,
            quality=readings.quality,
            days_old=np.fmax(today - written, 0.0),
            word_counts=readings.word_counts,
        )
        parts = {
            signal.name: getattr(criteria.weights, signal.name) * signal.value(known)
            for signal in SIGNALS
            if signal.value
        }
        scores = reduce(np.add, parts.values())
        reasons = reasons_to_drop(criteria.filters, readings, timing, written, today)
        phrases = []
        if criteria.explain:
            texts = [tip.text for tip in tips]
            phrases = phrases_of(texts, readings, model, timing, reasons == STALE)

        measures = np.array([known.timeliness, known.seasonality, known.quality])
        verdicts, span = timing.verdict_codes.tobytes(), slice(0, 0)
        for _, read in venues:
            span, explanation = slice(span.stop, span.stop + len(read.usable)), None
            if criteria.explain:
                own_parts = {name: values[span] for name, values in parts.items()}
                explanation = Explanation(own_parts, phrases[span])
            # Arrays are copied, since a view would keep the whole batch in the cache.
            yield Weighed(
                verdicts=verdicts[span],
                scores=scores[span].copy(),
                measures=measures[:, span].copy(),
                reasons=reasons[span].copy(),
                explanation=explanation,
            )


def _visit_key(occasion: Occasion) -> Hashable:
    """Occasions for which this is equal weigh a tip the same."""
    visit = occasion.visit
    clock = visit.hour_known, visit.moment.hour, visit.moment.tzinfo
    return clock, visit.conditions, visit.menu_only, occasion.is_open is False


def _size(_: _Key, venue: Weighed) -> int:
    return _VENUE_BYTES + _TIP_BYTES * len(venue.verdicts)
