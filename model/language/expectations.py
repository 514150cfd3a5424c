"""Which languages to expect before reading a word: from their use, the country and the user."""

import csv
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.language.evidence import column_tags
from timely_tips.model.text.language_codes import language_code

_UNSUPPORTED_RARITY = 8.0
_LOCAL_PRIOR = 4.0
_LOCAL_ENGLISH_PRIOR = 1.0
_READER_BONUS = 2.0


class Language(NamedTuple):
    scripts: list[str]
    rarity: float  # how much less likely than English, in nats, where nothing else is known
    countries: list[str]


@cache
def supported_languages() -> dict[str, Language]:
    with Path(__file__).with_name("languages.tsv").open(encoding="utf-8") as lines:
        return {
            row["tag"]: Language(
                row["script"].split(), float(row["rarity"]), (row["countries"] or "").split()
            )
            for row in csv.DictReader(lines, delimiter="\t")
        }


@cache
def column_codes() -> Ints:
    """The code of each column's language; `UNKNOWN` for those that are not supported."""
    return np.array([language_code(tag) for tag in column_tags()], np.int64)


@lru_cache(maxsize=1024)
def expected(country: str | None, reader: tuple[int, ...] = ()) -> Floats:
    """A log prior for each column. English stays likely everywhere: travellers write it."""
    country = (country or "").upper()
    prior = np.full(len(column_tags()), -_UNSUPPORTED_RARITY, np.float32)
    for column, tag in enumerate(column_tags()):
        if language := supported_languages().get(tag):
            prior[column] = -language.rarity
            if country in language.countries:
                # Halving the rarity ranks a country's languages, and puts each above a visitor's.
                prior[column] = (
                    _LOCAL_ENGLISH_PRIOR if tag == "en" else _LOCAL_PRIOR - language.rarity / 2
                )
            if language_code(tag) in reader:
                prior[column] = max(prior[column], min(prior[column] + _READER_BONUS, -0.5))
    return prior


@lru_cache(maxsize=1024)
def columns_of(languages: tuple[int, ...]) -> Ints:
    return np.flatnonzero(np.isin(column_codes(), languages))
