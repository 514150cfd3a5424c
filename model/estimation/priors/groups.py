"""Read the shipped lexicons. docs/lexicons.md has their format."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, cast, get_args

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors import seasons
from timely_tips.model.estimation.priors.hours import HourPrior
from timely_tips.model.estimation.priors.meals import MEALS
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.places.venue_kinds import Surroundings
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES

# A `word`, such as "takeout", is no dish but went with some meal in labelled restaurant tips.
PhraseKind = Literal["food", "drink", "time", "activity", "occasion", "word"]

_GROUP = re.compile(r"^\[(.+)\] (.+)\n([^[]*)", re.MULTILINE)
_KEYS = {"kind", "names", "hours", "sun", "days", "other_sense", "venues", *MEALS, *seasons.FIELDS}
_VENUES = tuple(filter(None, get_args(Surroundings)))


class Group(NamedTuple):
    """What is said of each of some phrases."""

    kind: PhraseKind
    hours: HourPrior = HourPrior()
    seasons: tuple[SeasonPrior, ...] = ()
    countries: tuple[str, ...] = ()  # where it holds; none means everywhere
    other_sense: bool = False
    origin: Literal["user", "written", "fitted"] = "written"
    venues: tuple[str, ...] = ()  # the surroundings in which it holds; none means all


Listing = tuple[str, Group]  # a phrase, in one of its groups


@cache
def lexicon_languages() -> tuple[str, ...]:
    """The tags of the languages that have a lexicon."""
    names = (file.name for file in files(__package__).joinpath("lexicons").iterdir())
    return tuple(sorted(name.removesuffix(".txt") for name in names))


@cache
def shipped_listings(language: int) -> tuple[Listing, ...]:
    """Of those that give a phrase's hours, the earlier wins."""
    if (tag := LANGUAGES[language]) not in lexicon_languages():
        return ()
    text = files(__package__).joinpath(f"lexicons/{tag}.txt").read_text("utf-8")
    return (*parse_lexicon(text), *(_fitted_english() if language == ENGLISH else ()))


def parse_lexicon(text: str) -> Iterator[Listing]:
    """
    >>> [(phrase, group.hours.sun) for phrase, group in
    ...  parse_lexicon("[dusk] kind=time sun=sunset\\nocaso, atardecer")]
    [('ocaso', 'sunset'), ('atardecer', 'sunset')]
    """
    for name, header, phrases in _GROUP.findall(re.sub(r"(?m)^#.*", "", text)):
        try:
            group = _group(
                {pair[0]: pair[2] for pair in (p.partition("=") for p in header.split())}
            )
        except InvalidInputError as error:
            raise InvalidInputError("invalid_lexicon", f"[{name}]: {error}") from None
        for phrase in filter(None, map(str.strip, re.split("[,\n]", phrases))):
            yield phrase, group


def users_listings(entry: MenuEntry) -> Iterator[Listing]:
    yield entry.phrase, Group("food", HourPrior(entry.scores), origin="user")
    for season in entry.seasons:
        yield entry.phrase, Group("food", HourPrior(), (season,), season.countries, origin="user")


def _group(fields: dict[str, str]) -> Group:
    if unknown := fields.keys() - _KEYS:
        raise InvalidInputError("invalid_lexicon", f"{min(unknown)!r} is not a key")
    if fields.get("kind") not in get_args(PhraseKind):
        raise InvalidInputError("invalid_lexicon", f"kind is not one of {get_args(PhraseKind)}")
    countries = seasons.countries_in(fields.pop("countries", ""))
    season = SeasonPrior.parse(fields)
    kind, hours = cast(PhraseKind, fields["kind"]), HourPrior.parse(fields)
    if fields.get("names") == "dessert":  # it says what is eaten, and hardly when
        kind = "food"
    venues = tuple(fields["venues"].split("+")) if "venues" in fields else ()
    if not set(venues) <= set(_VENUES):
        raise InvalidInputError("invalid_lexicon", f"venues are not among {', '.join(_VENUES)}")
    found = (season,) if season else ()
    return Group(kind, hours, found, countries, "other_sense" in fields, venues=venues)


def _fitted_english() -> Iterator[Listing]:
    """The rows of menu.tsv, which tools/menu/build.py writes."""
    for line in files(__package__).joinpath("menu.tsv").read_text("utf-8").splitlines()[1:]:
        phrase, kind, *scores = line.split("\t")
        hours = HourPrior(tuple(map(float, scores)))
        yield phrase, Group(cast(PhraseKind, kind), hours, origin="fitted")
