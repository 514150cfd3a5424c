"""Print the table of docs/accuracy.md: python tools/menu/accuracy.py LABELLED.jsonl [DATA_DIR]

Each line of the file has `text`, `lang`, `country`, `category`, a verdict for each of the four
meals, and `in_season`, `neutral` or `out_of_season` for `jan` and `jul`. Tips are scored as
requests are, so what they state outright counts too.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from labelled import MEAL_TIMES, MONTHS, Row, f1, read_labelled

from timely_tips import Scorer
from timely_tips.model.places.venue_kinds import venue_kind

IN_SEASON = 0.3  # the seasonality from which a tip counts as in season, or below 0 as out of it
COLUMNS = ("timely", "untimely", "in_season", "out_of_season")
LEAST_LABELS = 5  # fewer make no figure worth printing
VENUES = {
    "dining": "restaurants, cafés, bars and markets",
    "outdoors": "parks, beaches, sights, zoos and sport",
    "indoors": "museums, shops, stations, hotels and others",
    "": "unknown kind",
}


def labels_and_answers(scorer: Scorer, row: Row) -> list[tuple[str, str]]:
    venue = {key: row[key] for key in ("country", "category") if row.get(key)}
    tip, pairs = {"text": row["text"], "lang": row.get("lang", "en")}, []
    for name, moment in (MEAL_TIMES | MONTHS).items():
        if name in row:
            at = moment.date() if name in MONTHS else moment
            reply = scorer.score([tip], at=at, venue=venue, min_tips=0)
            (scored,) = (*reply.tips, *reply.dropped)
            season = "in_season" if scored.seasonality > 0 else "out_of_season"
            season = season if abs(scored.seasonality) >= IN_SEASON else "neutral"
            pairs.append((row[name], season if name in MONTHS else scored.verdict))
    return pairs


def groups_of(row: Row) -> list[tuple[int, str, str]]:
    """The table's lines that a tip counts in: each one's place, language and kind of venue."""
    kind, lang = venue_kind(row.get("category")), row.get("lang", "en")
    surroundings = kind.surroundings if kind else ""
    languages = "English" if lang == "en" else "all others"
    return [
        (0, "all", "all"),
        *([(1, "all", "all but restaurants and the like")] if surroundings != "dining" else []),
        (2, languages, "all"),
        (2, languages, VENUES[surroundings]),
        *([(3, lang, "all")] if lang != "en" else []),
    ]


def print_table(rows: list[Row], scorer: Scorer) -> None:
    groups = defaultdict(list)
    for row in rows:
        pairs = labels_and_answers(scorer, row)
        for group in groups_of(row):
            groups[group].append(pairs)
    print("| Language | Venues | Tips | Timely | Untimely | In season | Out of season |")
    print("|---|---|---|---|---|---|---|")
    for (_, language, venues), tips in sorted(groups.items()):
        labels, answers = np.concatenate(tips).T
        figures = [
            f"{f1(labels == name, answers == name):.2f}"
            if (labels == name).sum() >= LEAST_LABELS
            else ""
            for name in COLUMNS
        ]
        print("| " + " | ".join([language, venues, str(len(tips)), *figures]) + " |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    print_table(read_labelled(Path(sys.argv[1])), Scorer(*sys.argv[2:]))
