"""Gather the lexicon's phrases, each with the evidence that its meal scores are fitted from."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from timely_tips.model.estimation.priors.meals import MEALS
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import NO_PHRASE, phrase_ids

LEXICON = Path(__file__).with_name("lexicon")
# Words that fit the labels by accident, or whose plural is a food and whose singular is not.
TIMELESS = set(Path(__file__).with_name("timeless.txt").read_text().split())
OCCASIONS = ("breakfast", "lunch", "dinner", "snack")  # the diaries' brunch counts as breakfast
LEAST_SERVINGS = 20

Feature = tuple[str, str]  # its kind, and its name


@dataclass
class Entry:
    phrase: str
    features: dict[Feature, float] = field(default_factory=dict)
    dessert: int = 0  # its rating, for which there are no labels to fit


def gather(data: Path) -> dict[int, Entry]:
    """Entries by phrase id: the lexicon's, then what WordNet and the food diaries add."""
    entries = _lexicon()
    written = dict(entries)
    diaries = _diaries(data)
    # A diary's one-word names are too often brands or fragments, such as "Life" and "Black".
    dishes = [(name, "diary") for name in diaries if " " in name]
    for name, kinds in [*_wordnet(data), *dishes]:
        phrase = _id(name)
        if name in TIMELESS or phrase == NO_PHRASE or phrase in entries:
            continue
        known = [written[word] for word in map(_id, name.split()) if word in written]
        if known and _id(name.split()[-1]) not in written:
            continue  # "coffee filter" would hide a word that says more
        entry = entries.setdefault(phrase, Entry(name))
        if known:  # "onion bagel" is a bagel
            entry.features, entry.dessert = dict(known[-1].features), known[-1].dessert
        else:
            entry.features = {("group", f"other {kinds}"): 1}
            entry.dessert = 3 if "dessert" in kinds or "sweet" in kinds else 0
    for name, leanings in diaries.items():
        if _id(name) in entries:
            entries[_id(name)].features |= leanings
    return entries


def _id(phrase: str) -> int:
    return int(phrase_ids([phrase], [ENGLISH])[0])


def _lexicon() -> dict[int, Entry]:
    """Read groups: a line of `[name] meal=rating ...`, then a line of phrases."""
    entries: dict[int, Entry] = {}
    text = "\n".join(path.read_text("utf-8") for path in sorted(LEXICON.glob("*.txt")))
    for group, header, phrases in re.findall(r"^\[(.+)\] (.+)\n(.+)", text, re.MULTILINE):
        ratings = dict(pair.split("=") for pair in header.split())
        for name in phrases.split(", "):
            if (phrase := _id(name)) == NO_PHRASE:
                raise SystemExit(f"{name!r} in [{group}] is not a phrase of one to three words")
            features = {("rating", f"{meal}={ratings[meal]}"): 1.0 for meal in MEALS}
            features |= {("group", group): 1, ("phrase", name): 1}
            entries.setdefault(phrase, Entry(name, features, int(ratings["dessert"])))
    return entries


def _table(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def _wordnet(data: Path) -> list[tuple[str, str]]:
    """The nouns whose first sense is a food: "table" and "date" mostly mean something else."""
    rows = _table(data / "wordnet_food.tsv.gz")
    return [
        (row["lemma"].lower(), row["kinds"].split(",")[0])
        for row in rows
        if row["first_sense_is_food"] == "1" and len(row["lemma"]) > 3
    ]


def _diaries(data: Path) -> dict[str, dict[Feature, float]]:
    """How much more than other foods each is eaten on each occasion, as log ratios."""
    servings: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(OCCASIONS)))
    for row in _table(data / "dish_meal_counts.tsv.gz"):
        head = re.split(r"[,(]| with | or ", row["dish"].lower())[0].strip()
        occasion = "breakfast" if row["meal"] == "brunch" else row["meal"]
        servings[head][OCCASIONS.index(occasion)] += int(row["count"])
    usual = np.sum(list(servings.values()), axis=0)
    usual /= usual.sum()
    leanings = {}
    for head, counts in servings.items():
        if counts.sum() >= LEAST_SERVINGS:
            shares = (counts + LEAST_SERVINGS * usual) / (counts.sum() + LEAST_SERVINGS)
            features = [("diary", occasion) for occasion in OCCASIONS]
            leanings[head] = dict(zip(features, np.log(shares / usual).tolist(), strict=True))
    return leanings
