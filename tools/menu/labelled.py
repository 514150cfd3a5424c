"""Tips labelled for four meals and two months, and a model's answers for them."""

import csv
import gzip
import json
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from timely_tips.model.lookup.matching import TipTerms
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.regions import region_of
from timely_tips.model.places.venue_kinds import venue_kind
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.tokens import tokenise

ROOT = Path(__file__).parents[2]
# When each label is read: a Wednesday, the Friday night after it, and the middle of two months.
MEAL_TIMES = {
    "breakfast": datetime(2025, 4, 9, 8, 30),
    "lunch": datetime(2025, 4, 9, 12, 30),
    "dinner": datetime(2025, 4, 9, 19, 30),
    "late_night": datetime(2025, 4, 12, 0, 30),
}
MONTHS = {"jan": datetime(2025, 1, 15), "jul": datetime(2025, 7, 15)}

Row = dict[str, Any]


def read_labelled(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labelled_tips(data: Path) -> tuple[list[str], np.ndarray]:
    """Texts, and their labels at each main meal: -1, 0 or 1."""
    with gzip.open(data / "tips-foursquare-nyc.jsonl.gz") as lines:
        texts = {tip["id"].rpartition("-")[2]: tip["text"] for tip in map(json.loads, lines)}
    with (ROOT / "tools/labels/tips.tsv").open() as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["english"] == "yes"]
    labels = [["unt".index(letter) - 1 for letter in row["meals"]] for row in rows]
    return [texts[row["id"]] for row in rows], np.array(labels)


def f1(truths: np.ndarray, said: np.ndarray) -> float:
    return 2 * (truths & said).sum() / max(truths.sum() + said.sum(), 1)


class Venues:
    """Labelled tips, grouped by their place and kind of venue, and cut into terms once."""

    def __init__(self, rows: list[Row], model: Model) -> None:
        numbers = defaultdict(list)
        for number, row in enumerate(rows):
            region = region_of(row.get("country"), None, None, None)
            numbers[region, venue_kind(row.get("category"))].append(number)
        self._groups: list[tuple[Visit, TipTerms]] = []
        for (region, kind), group in numbers.items():
            languages = [language_code(rows[number].get("lang", "en")) for number in group]
            texts = [rows[number]["text"] for number in group]
            terms = model.matcher.match(tokenise(texts, languages), languages, texts)
            visit = Visit(datetime.min, region=region, kind=kind)
            self._groups.append((visit, terms))
        self._order = np.concatenate(list(numbers.values())).argsort()

    def margins(self, model: Model, moment: datetime, profile: Profile) -> np.ndarray:
        """How far each tip is above the threshold for timely, and below that for untimely."""
        margins = []
        for visit, terms in self._groups:
            visit = visit._replace(moment=moment)
            judged = model.judge_tips(terms, visit, profile)
            timely, untimely = profile.thresholds(visit.hour, visit.country)
            margins.append([judged.timeliness - timely, untimely - judged.timeliness])
        return np.hstack(margins)[:, self._order]
