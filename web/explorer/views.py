"""What the page asks of a model, and what it is told."""

from collections.abc import Iterable
from contextlib import suppress
from time import time
from typing import Annotated, Protocol

from msgspec import Meta, Struct

from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.groups import lexicon_languages
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.places.regions import places, region_of
from timely_tips.model.places.venue_kinds import VenueKind, venue_kind
from timely_tips.model.ranking.request import Name, Tip, Venue
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venues import completed, venues_in
from timely_tips.model.text.language_codes import LANGUAGES, language_code
from timely_tips.streams.messages.answering import Answerer
from timely_tips.streams.messages.request_decoding import decode_request
from timely_tips.web.explorer.regions import regional_seasons

LISTED = 12
MAX_PHRASE_CHARACTERS = 200
_VENUES_OFFERED = 200  # any other id can be typed


class _ListableStore(Protocol):
    def venue(self, venue_id: str) -> Venue | None: ...

    def tips(self, venue_id: str) -> Iterable[Tip]: ...

    def venue_ids(self, limit: int) -> list[str]: ...


class Served(Protocol):
    """What answers requests just now. Each attribute may be replaced at any time."""

    answerer: Answerer
    version: ModelVersion
    scoring: ScoringSettings
    trouble: str | None  # why new versions are not being followed

    @property
    def store(self) -> _ListableStore | None: ...


class NoQuery(Struct):
    pass


class _ListQuery(Struct, kw_only=True):
    lang: Name = "en"
    place: Name = ""  # a country's code or a zone's name
    menu_only: bool = False

    @property
    def language(self) -> int:
        return language_code(self.lang)

    @property
    def region(self) -> int:
        return region_of(self.place, self.place, None, None)


class PhraseQuery(_ListQuery):
    text: Annotated[str, Meta(max_length=MAX_PHRASE_CHARACTERS)]


class TopQuery(_ListQuery):
    hour: Annotated[int, Meta(ge=0, lt=HOURS)]
    week: Annotated[int, Meta(ge=0, lt=WEEKS)]


def model_view(served: Served, is_refreshed: bool) -> object:
    """`is_refreshed` says that a refresher should keep the model young, as on a cluster."""
    version = served.version
    return {
        "version": version.number,
        "settings": served.scoring.fingerprint(version.lists),
        "age_seconds": version.refreshed_at and max(time() - version.refreshed_at.timestamp(), 0),
        "is_refreshed": is_refreshed,
        "trouble": served.trouble,
        "shouts": version.summary.shouts,
        "phrases": len(version.model),
        "languages": sorted({*lexicon_languages(), *version.summary.languages} & {*LANGUAGES[1:]}),
    }


def choices_view(_: Served, __: NoQuery) -> object:
    return {
        "places": [place.name for place in places() if place.country],
        "kinds": [kind for kind in VenueKind if venue_kind(kind) is kind],
    }


def venues_view(served: Served, _: NoQuery) -> object:
    """Asked for only when it is needed, since `explore --broker` must first copy the topics."""
    return served.store.venue_ids(_VENUES_OFFERED) if served.store else []


def ranking_view(served: Served, payload: bytes) -> object:
    """The reply, with what it leaves out: the whole venue, and the texts of stored tips."""
    request, unreadable = decode_request(payload)
    if request.venues is not None:
        raise InvalidInputError("invalid_request", "The explorer ranks one venue at a time.")
    reply = served.answerer.reply(request, unreadable, served.version, time())
    venue, tips = completed(venues_in(request)[0], served.store)
    listed = {tip.id for tip in (*reply.tips, *reply.dropped)} if request.tips is None else set()
    return {
        "reply": reply,
        "venue": venue,
        "kind": venue_kind(venue.category),
        "texts": [(tip.id, tip.text) for tip in tips if tip.id in listed],
    }


def phrase_view(served: Served, query: PhraseQuery) -> object:
    model, text, language = served.version.model, query.text, query.language
    described = model.describe(text, language, query.region)
    similar = []
    if described.time_sensitive:
        with suppress(InvalidInputError):  # a phrase known only in one place is like no other
            similar = model.similar(text, language, LISTED, query.menu_only)
    return {
        "description": described,
        "similar": similar,
        "regions": regional_seasons(model, text, language),
    }


def top_view(served: Served, query: TopQuery) -> object:
    model, listing = served.version.model, (query.language, LISTED, query.menu_only)
    return {
        "timely": model.top(query.hour, *listing, query.region),
        "in_season": model.in_season(query.week, query.region, *listing),
    }
