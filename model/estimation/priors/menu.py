"""The menu lexicon: what is known of a phrase's meals and season before any shout is seen."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.meals import MEALS
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.text.language_codes import UNKNOWN, language_code
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrase_ids

NAME_COLUMNS = ("phrase", "dish", "item", "name", "text")
_RATINGS = {"0": -1.2, "1": 0.0, "2": 0.5, "3": 1.3}  # never, sometimes, often, typically
_MEAL_ALIASES = {
    "brunch": ("breakfast", "lunch"),
    "supper": ("dinner",),
    "latenight": ("late_night",),
}


class MenuEntry(NamedTuple):
    phrase: str
    language: int
    scores: tuple[float, ...] = ()  # its timeliness at each of MEALS, if anything is known
    seasons: tuple[SeasonPrior, ...] = ()
    on_menu: bool = True  # a dish, drink or occasion, where "bartender" only goes with some
    names: str = ""  # the meal that this is its language's word for

    @classmethod
    def parse(cls, row: Mapping[str, object]) -> "MenuEntry":
        """Read one row of a user's menu.

        >>> MenuEntry.parse({"Dish": "Khao tom", "Meals": "breakfast; late night"}).scores
        (1.3, -1.2, -1.2, 1.3, 0.0)
        """
        fields = {
            re.sub("[ -]", "_", name.strip().lower()): str(value).strip()
            for name, value in row.items()
            if value is not None
        }
        phrase = next(filter(None, map(fields.get, NAME_COLUMNS)), None)
        if phrase is None:
            raise _invalid(f"the row has no phrase: name its column one of {NAME_COLUMNS}")
        language = language_code(fields.get("lang") or "en")
        if language == UNKNOWN:
            raise _invalid(f"lang: {fields['lang'][:40]!r} is not a language code such as en")
        phrase = _as_phrase(phrase, language)
        scores, season = _meal_scores(fields), SeasonPrior.parse(fields)
        if not scores and not season:
            raise _invalid(f"{phrase[:60]!r} has no meals, dates or weather")
        return cls(phrase.lower(), language, scores, (season,) if season else ())


@cache
def shipped_menu() -> tuple[MenuEntry, ...]:
    """The entries of menu.tsv, which tools/menu/build.py writes."""
    lines = files(__package__).joinpath("menu.tsv").read_text("utf-8").splitlines()
    entries = []
    for line in lines[1:]:
        lang, phrase, kind, *scores, seasons = line.split("\t")
        entries.append(
            MenuEntry(
                phrase,
                language_code(lang),
                tuple(map(float, scores)) if scores[0] else (),
                _shipped_seasons(seasons),
                on_menu=kind != "word",
                names=kind if kind in MEALS else "",
            )
        )
    return tuple(entries)


@cache
def _shipped_seasons(text: str) -> tuple[SeasonPrior, ...]:
    fields = (dict(re.findall(r"(\w+)=(\S+)", season)) for season in text.split(";"))
    return tuple(filter(None, map(SeasonPrior.parse, fields)))


def _as_phrase(name: str, language: int) -> str:
    """As much of a dish's name as a term can hold: its last words before any comma."""
    words = re.split(r"[,(]", name)[0].split()
    sizes = (MAX_WORDS, 2) if len(words) > 1 else (1,)
    endings = [" ".join(words[-size:]) for size in sizes]
    for ending, found in zip(endings, phrase_ids(endings, [language] * len(sizes)), strict=True):
        if found != NO_PHRASE:
            return ending
    raise _invalid(
        f"{name[:60]!r} is not a phrase: give one to {MAX_WORDS} words with no punctuation"
        " between them and no article or preposition at either end"
    )


def _meal_scores(fields: Mapping[str, str]) -> tuple[float, ...]:
    """Scores from a list of meals, or from a column of ratings for each meal."""
    ratings = {meal: fields[meal].removesuffix(".0") for meal in MEALS if fields.get(meal)}
    listed = re.sub(
        "late[ -]night", "late_night", fields.get("meals", fields.get("meal", "")).lower()
    )
    for name in re.findall(r"\w+", listed):
        if name not in MEALS and name not in _MEAL_ALIASES:
            raise _invalid(f"meals: {name[:40]!r} is not one of {', '.join(MEALS)}")
        ratings |= dict.fromkeys(_MEAL_ALIASES.get(name, (name,)), "3")
    for meal, rating in ratings.items():
        if rating not in _RATINGS:
            raise _invalid(f"{meal}: {rating[:40]!r} is not a rating from 0 to 3")
    if not ratings:
        return ()
    if ratings.get("dessert") == "3":  # a dessert follows a meal, so it is in place at any
        ratings = {"lunch": "1", "dinner": "2", "late_night": "1"} | ratings
    *main, dessert = (_RATINGS[ratings.get(meal, "0")] for meal in MEALS)
    return (*main, max(dessert, 0.0))


def _invalid(message: str) -> InvalidInputError:
    return InvalidInputError("invalid_menu", message)
