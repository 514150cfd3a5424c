"""Judge each of a venue's tips by itself, for a visit, whatever the user's tastes and friends."""

import weakref
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.ranking.caching.cache import Cache
from timely_tips.model.ranking.candidates import Candidates, candidates_among
from timely_tips.model.ranking.drops import Filters, reasons_to_drop
from timely_tips.model.ranking.reading import Audience, Reader, Reading, Readings
from timely_tips.model.ranking.reasons import STALE
from timely_tips.model.ranking.reply import Phrase
from timely_tips.model.ranking.request import BadTip, Tip
from timely_tips.model.ranking.signals import SIGNALS, SignalInputs
from timely_tips.model.ranking.timing import phrases_of, timing_of
from timely_tips.model.ranking.visit import Occasion, day_number
from timely_tips.model.ranking.weights import Weights
from timely_tips.model.ranking.words import Gists
from timely_tips.model.stance.stances import STANCES, Stance
from timely_tips.model.verdicts import NEUTRAL, TIMELY, Verdict

_VENUE_BYTES, _TIP_BYTES = 2000, 120  # measured: the objects around a cached venue's contents
_STANCES = np.array(STANCES, object)
_packed = msgspec.msgpack.Encoder().encode


class VenueToRank(NamedTuple):
    occasion: Occasion
    tips: Sequence[Tip]  # at most MAX_TIPS: see `Ranker.shortlist`
    bad_tips: Sequence[BadTip] = ()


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

    usable: Sequence[int]  # their positions among the venue's tips
    unusable: list[BadTip]
    tags: list[str]
    languages: list[int]
    words: list[bytes]  # see `marked_words`
    gists: Gists
    stances: list[Stance]
    verdicts: list[Verdict]
    scores: Floats  # the weighted signals that are the same for every user, summed
    measures: Floats  # rows of timeliness, seasonality and quality
    reasons: Ints
    explanation: Explanation | None


class _Key(NamedTuple):
    """Everything that a `Weighed` depends on."""

    tips: bytes
    visit: Hashable
    criteria: Criteria
    model: "weakref.ref[Model]"  # so that the cache keeps no old model in memory


class _ReadVenue(NamedTuple):
    occasion: Occasion
    candidates: Candidates
    readings: list[Reading]  # one for each candidate


class Weigher:
    """A venue is weighed once for all who ask about it in the same hour, of the same model."""

    def __init__(self, reader: Reader, profile: Profile, cache_bytes: int) -> None:
        self._reader, self._profile = reader, profile
        self._cache = Cache[_Key, Weighed](cache_bytes, _size)

    def weigh(
        self, venues: Sequence[VenueToRank], model: Model, criteria: Criteria
    ) -> list[Weighed]:
        if criteria.explain:  # explanations are large, and callers may alter them
            return self._weigh_anew(venues, model, criteria)
        keys = [
            _Key(_packed(venue.tips), _visit_key(venue.occasion), criteria, weakref.ref(model))
            for venue in venues
        ]

        def weigh_missing(missing: list[_Key]) -> list[Weighed]:
            by_key = dict(zip(keys, venues, strict=True))
            return self._weigh_anew([by_key[key] for key in missing], model, criteria)

        return self._cache.get_all(keys, weigh_missing)

    def _weigh_anew(
        self, venues: Sequence[VenueToRank], model: Model, criteria: Criteria
    ) -> list[Weighed]:
        """Each venue is weighed as it would be alone, but those that are alike go in one batch."""
        read = self._read(venues, model, criteria.filters.languages)
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for position, venue in enumerate(venues):
            alike[_visit_key(venue.occasion)].append(position)
        weighed: dict[int, Weighed] = {}
        for positions in alike.values():
            batch = self._weighed([read[at] for at in positions], model, criteria)
            weighed.update(zip(positions, batch, strict=True))
        return [weighed[position] for position in range(len(venues))]

    def _read(
        self, venues: Sequence[VenueToRank], model: Model, languages: tuple[int, ...]
    ) -> list[_ReadVenue]:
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
            audience = Audience(country, languages)
            each = iter(self._reader.read_each(texts, langs, audience, model.matcher))
            for own in there:
                own.readings.extend(islice(each, len(own.candidates.tips)))
        return read

    def _weighed(
        self, venues: Sequence[_ReadVenue], model: Model, criteria: Criteria
    ) -> Iterator[Weighed]:
        """For venues that share their `_visit_key`."""
        occasion = venues[0].occasion
        tips = list(chain.from_iterable(venue.candidates.tips for venue in venues))
        each = list(chain.from_iterable(venue.readings for venue in venues))
        days = chain.from_iterable(venue.candidates.written for venue in venues)
        today, written = day_number(occasion.visit.moment), np.fromiter(days, float, len(tips))
        readings = Readings.of([tip.text for tip in tips], each)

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
        phrases = phrases_of(readings, model, timing, reasons == STALE) if criteria.explain else []

        measures = np.array([known.timeliness, known.seasonality, known.quality])
        stances, verdicts = _STANCES.take(readings.stances).tolist(), timing.verdicts
        languages, span = readings.languages.tolist(), slice(0, 0)
        for venue in venues:
            span, explanation = slice(span.stop, span.stop + len(venue.readings)), None
            if criteria.explain:
                own_parts = {name: values[span] for name, values in parts.items()}
                explanation = Explanation(own_parts, phrases[span])
            # Arrays are copied, since a view would keep the whole batch in the cache.
            yield Weighed(
                usable=venue.candidates.positions,
                unusable=venue.candidates.unusable,
                tags=readings.tags[span],
                languages=languages[span],
                words=readings.words[span],
                gists=readings.gists.of_tips(span),
                stances=stances[span],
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


def _size(key: _Key, venue: Weighed) -> int:
    contents = len(key.tips) + sum(map(len, venue.words)) + venue.gists.words.nbytes
    return _VENUE_BYTES + contents + _TIP_BYTES * (len(venue.usable) + 3 * len(venue.unusable))
