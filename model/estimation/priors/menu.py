"""A user's menu: their own dishes, with the meals and seasons of each."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.meals import MAIN_MEALS, MEALS
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.text.language_codes import UNKNOWN, language_code
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrase_ids

NAME_COLUMNS = ("phrase", "dish", "item", "name", "text")
_RATINGS = {"0": -1.2, "1": 0.0, "2": 0.5, "3": 1.3}  # never, sometimes, often, typically
_MEAL_COLUMNS = ("meals", "meal", "meal_type", "meal_period", "daypart")
# These name a part of a menu, which may be a meal ("Breakfast Sandwiches") or not ("Drinks").
_SECTION_COLUMNS = ("category", "section", "menu", "course")
_MEAL_WORDS = {
    **{meal: (meal,) for meal in MEALS},
    "brunch": ("breakfast", "lunch"),
    "supper": ("dinner",),
    "morning": ("breakfast",),
    "evening": ("dinner",),
    "sweet": ("dessert",),
    **dict.fromkeys(("main", "entree", "entrée"), ("lunch", "dinner")),
    **dict.fromkeys(("all_day", "any_time"), MAIN_MEALS),
}
_TWO_WORD_MEALS = re.compile(r"\b(late|all|any)[ _-]?(night|day|time)\b")
_FILLERS = frozenset(("and", "or", "only", "menu", "time"))
_PORTION = re.compile(
    r"(?i)\s*(?:\d.*|(?:extra )?(?:small|medium|large|regular|half|full|whole|single|double|mini"
    r"|kid'?s?|child|side|cup|bowl|slice|glass|bottle|each)\b.*)?"
)


class MenuEntry(NamedTuple):
    phrase: str
    language: int
    scores: tuple[float, ...] = ()  # its timeliness at each of MEALS, if anything is known
    seasons: tuple[SeasonPrior, ...] = ()
    # Stored menus of format 1 have these two, which are never read.
    on_menu: bool = True
    names: str = ""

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


class ParsedMenu(NamedTuple):
    entries: tuple[MenuEntry, ...]
    skipped: tuple[tuple[str, str], ...]  # where each unusable row is, and what is wrong with it


def parse_menu(rows: Iterable[tuple[str, Mapping[str, object]]]) -> ParsedMenu:
    """Read a user's menu, given where each row is and its fields.

    A dish in several rows has the meals and seasons of them all.

    >>> rows = [{"dish": "Congee", "meal": "Breakfast"}, {"dish": "congee", "meal": "Lunch"}]
    >>> parse_menu(zip(["row 1", "row 2"], rows)).entries[0].scores
    (1.3, 1.3, -1.2, -1.2, 0.0)
    """
    entries: dict[tuple[str, int], MenuEntry] = {}
    skipped = []
    for where, row in rows:
        try:
            entry = MenuEntry.parse(row)
        except InvalidInputError as error:
            skipped.append((where, str(error)))
            continue
        if earlier := entries.get((entry.phrase, entry.language)):
            scored = [scores for scores in (earlier.scores, entry.scores) if scores]
            entry = entry._replace(
                scores=tuple(map(max, zip(*scored, strict=True))),
                seasons=tuple(dict.fromkeys(earlier.seasons + entry.seasons)),
            )
        entries[entry.phrase, entry.language] = entry
    return ParsedMenu(tuple(entries.values()), tuple(skipped))


def _as_phrase(name: str, language: int) -> str:
    """As much of a dish's name as a term can hold: the last words of its main part."""
    words = _main_part(name).split()
    sizes = (MAX_WORDS, 2) if len(words) > 1 else (1,)
    endings = [" ".join(words[-size:]) for size in sizes]
    for ending, found in zip(endings, phrase_ids(endings, [language] * len(sizes)), strict=True):
        if found != NO_PHRASE:
            return ending
    raise _invalid(
        f"{name[:60]!r} is not a phrase: give one to {MAX_WORDS} words with no punctuation"
        " between them and no article or preposition at either end"
    )


def _main_part(name: str) -> str:
    """The part that names the dish. It is never one ingredient, which would be redefined.

    >>> [_main_part(name) for name in ("Steak, Egg & Cheese Bagel", "Soup, tomato", "Ribs, half")]
    ['Egg & Cheese Bagel', 'tomato Soup', 'Ribs']
    """
    name = re.sub(r"\([^)]*\)?|[®™*]", "", name)
    dish, *sides = re.split(r"(?i) (?:with|w/) ", name)
    if sides and len(name.split()) > MAX_WORDS and len(dish.split()) > 1:
        name = dish
    first, *others = (part.strip() for part in re.split(r",| [-–—] ", name))
    others = [part for part in others if not _PORTION.fullmatch(part)]
    if not others:
        return first
    is_list = len(others) > 1 or re.search(r"(?i)&|\band\b", others[-1])
    if len(first.split()) > 1 and not is_list:
        return first
    if len(others[-1].split()) > 1:
        return others[-1]
    return f"{others[-2]} {others[-1]}" if len(others) > 1 else f"{others[-1]} {first}"


def _meals_in(text: str, *, strict: bool) -> list[str]:
    """The meals that a cell names. If `strict`, any other word is a mistake."""
    meals: list[str] = []
    for word in re.findall(r"\w+", _TWO_WORD_MEALS.sub(r"\1_\2", text.lower())):
        forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("time"))
        if named := next(filter(None, map(_MEAL_WORDS.get, forms)), None):
            meals += named
        elif strict and word not in _FILLERS:
            raise _invalid(f"meals: {word[:40]!r} is not one of {', '.join(MEALS)}")
    return meals


def _meal_scores(fields: Mapping[str, str]) -> tuple[float, ...]:
    """Scores from a list of meals, or from a column of ratings for each meal."""
    ratings = {meal: fields[meal].removesuffix(".0") for meal in MEALS if fields.get(meal)}
    meals = _meals_in(" ".join(fields.get(name, "") for name in _MEAL_COLUMNS), strict=True)
    if not meals and not ratings:
        meals = _meals_in(" ".join(fields.get(name, "") for name in _SECTION_COLUMNS), strict=False)
    ratings |= dict.fromkeys(meals, "3")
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
