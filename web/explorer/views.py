"""What the page asks of a model, and what it is told."""

from typing import Annotated

from msgspec import Meta, Struct

from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.places.regions import places, region_of
from timely_tips.model.ranking.request import Name
from timely_tips.model.text.language_codes import LANGUAGES, language_code
from timely_tips.web.explorer.regions import regional_seasons

LISTED = 12
MAX_PHRASE_CHARACTERS = 200


class Nothing(Struct):
    pass


class Setting(Struct, kw_only=True):
    lang: Name = "en"
    place: Name = ""  # a country's code or a zone's name
    menu_only: bool = False

    @property
    def language(self) -> int:
        return language_code(self.lang)

    @property
    def region(self) -> int:
        return region_of(self.place, self.place, None, None)


class PhraseQuery(Setting):
    text: Annotated[str, Meta(max_length=MAX_PHRASE_CHARACTERS)]


class TopQuery(Setting):
    hour: Annotated[int, Meta(ge=0, lt=HOURS)]
    week: Annotated[int, Meta(ge=0, lt=WEEKS)]


def model_view(version: ModelVersion, _: Nothing) -> object:
    shouts = {"en": 0} | version.summary.languages
    languages = sorted(shouts.keys() & LANGUAGES[1:], key=lambda tag: (-shouts[tag], tag))
    return {
        "version": version.number,
        "refreshed_at": version.refreshed_at,
        "shouts": version.summary.shouts,
        "phrases": len(version.model),
        "languages": languages,
    }


def places_view(_: ModelVersion, __: Nothing) -> object:
    return [place.name for place in places() if place.country]


def phrase_view(version: ModelVersion, query: PhraseQuery) -> object:
    model, text, language = version.model, query.text, query.language
    described = model.describe(text, language, query.region)
    try:
        similar = model.similar(text, language, LISTED, query.menu_only)
    except InvalidInputError:  # an unknown phrase is like no other
        similar = []
    return {
        "description": described,
        "similar": similar if described.time_sensitive else [],
        "regions": regional_seasons(model, text, language),
    }


def top_view(version: ModelVersion, query: TopQuery) -> object:
    model, listing = version.model, (query.language, LISTED, query.menu_only)
    return {
        "timely": model.top(query.hour, *listing),
        "in_season": model.in_season(query.week, query.region, *listing),
    }
