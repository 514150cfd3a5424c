"""What a venue's tips say, whatever the hour and whatever shouts have lately taught."""

import weakref
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct, field

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.lookup.matching import Matcher
from timely_tips.model.lookup.model import Model
from timely_tips.model.ranking.caching.cache import Cache
from timely_tips.model.ranking.caching.rows import bounds_of, join_rows
from timely_tips.model.ranking.candidates import Candidates, candidates_among
from timely_tips.model.ranking.reading import Audience, Reader, Reading, Readings, traces_of
from timely_tips.model.ranking.request import BadTip, Tip
from timely_tips.model.ranking.visit import Occasion
from timely_tips.model.ranking.words import Gists, gists_of

# Measured: the objects around a cached venue's contents.
_VENUE_BYTES, _TIP_BYTES, _BAD_TIP_BYTES, _STATEMENT_BYTES = 5000, 110, 360, 900
_packed = msgspec.msgpack.Encoder().encode


class VenueToRank(NamedTuple):
    occasion: Occasion
    tips: Sequence[Tip]  # at most MAX_TIPS: see `Ranker.shortlist`
    bad_tips: Sequence[BadTip] = ()


class ReadVenue(Struct):
    """Each column has a value for each usable tip. It is shared between requests."""

    usable: Sequence[int]  # their positions among the venue's tips
    unusable: list[BadTip]
    written: Floats  # see `Candidates`
    readings: Readings
    tags: list[str]
    languages: list[int]
    stances: bytes  # index STANCES
    words: list[bytes]  # see `marked_words`
    gists: Gists
    traces: tuple[set[object], Ints]  # see `Matcher.agrees_on`
    identity: object = field(default_factory=object)  # stands for it in keys, and holds no memory
    # The model that was last asked for its basis, and its answer. Only this field ever changes.
    latest: "tuple[weakref.ref[Model], Hashable] | None" = None

    def usable_of(self, tips: Sequence[Tip]) -> Sequence[Tip]:
        return [tips[at] for at in self.usable] if self.unusable else tips

    def basis_in(self, model: Model) -> Hashable | None:
        """See `Model.basis_of`. None if the model finds other terms in these tips."""
        if (latest := self.latest) and latest[0]() is model:
            return latest[1]
        if not model.matcher.agrees_on(*self.traces):
            return None
        latest = self.latest = weakref.ref(model), model.basis_of(self.readings.terms)
        return latest[1]


_Key = tuple[bytes, Hashable]  # the tips, and all else that their reading depends on


class VenueReader:
    """A venue is read again only if its tips change, or a model finds other terms in them."""

    def __init__(self, reader: Reader, cache_bytes: int) -> None:
        self._reader = reader
        self._cache = Cache[_Key, ReadVenue](cache_bytes, _size)

    def read(
        self, venues: Sequence[VenueToRank], languages: tuple[int, ...], model: Model
    ) -> list[ReadVenue]:
        """`languages` are those that the user reads."""
        keys: list[_Key] = []
        for occasion, tips, _ in venues:
            place = occasion.visit.moment.tzinfo, occasion.visit.country
            keys.append((_packed(tips), (place, languages)))

        def read_anew(wanted: list[_Key]) -> list[ReadVenue]:
            by_key = dict(zip(keys, venues, strict=True))
            return self._read([by_key[key] for key in wanted], languages, model.matcher)

        read = self._cache.get_all(keys, read_anew)
        if outdated := [at for at, own in enumerate(read) if own.basis_in(model) is None]:
            for at, own in zip(outdated, read_anew([keys[at] for at in outdated]), strict=True):
                read[at] = own
            self._cache.keep({keys[at]: read[at] for at in outdated})
        return read

    def _read(
        self, venues: Sequence[VenueToRank], languages: tuple[int, ...], matcher: Matcher
    ) -> list[ReadVenue]:
        """All the tips of a country are read in one batch."""
        by_country: dict[str | None, dict[int, Candidates]] = defaultdict(dict)
        for position, (occasion, tips, _) in enumerate(venues):
            visit = occasion.visit
            by_country[visit.country][position] = candidates_among(tips, visit.moment.tzinfo)
        read = {}
        for country, there in by_country.items():
            tips = [tip for candidates in there.values() for tip in candidates.tips]
            texts, langs = [tip.text for tip in tips], [tip.lang for tip in tips]
            each = iter(self._reader.read_each(texts, langs, Audience(country, languages), matcher))
            for position, candidates in there.items():
                own = list(islice(each, len(candidates.tips)))
                read[position] = _gathered(candidates, own)
        return [read[position] for position in range(len(venues))]


def _gathered(candidates: Candidates, each: list[Reading]) -> ReadVenue:
    readings, words = Readings.of(each), [tip.words for tip in each]
    return ReadVenue(
        usable=candidates.positions,
        unusable=candidates.unusable,
        written=np.array(candidates.written, float),
        readings=readings,
        tags=[tip.tag for tip in each],
        languages=readings.languages.tolist(),
        stances=readings.stances.tobytes(),
        words=words,
        gists=gists_of(join_rows(words), bounds_of(readings.word_counts)),
        traces=traces_of(each),
    )


def _size(key: _Key, venue: ReadVenue) -> int:
    terms, (_, runs) = venue.readings.terms, venue.traces
    arrays = venue.gists.by_word, terms.ids, terms.lemmas, runs
    contents = len(key[0]) + sum(map(len, venue.words)) + sum(array.nbytes for array in arrays)
    contents += _STATEMENT_BYTES * len(venue.readings.statements)
    tips = _TIP_BYTES * len(venue.usable) + _BAD_TIP_BYTES * len(venue.unusable)
    return _VENUE_BYTES + contents + tips
