"""Build model/quality/traits.tsv and weights.json, or with --measure cross-validate the recipe.

    python tools/quality/build.py DATA_FOLDER [--measure]

The folder holds tips-labelled.jsonl, tips-foursquare-nyc.jsonl.gz, spam_youtube.jsonl.gz and
wordnet_food.tsv.gz.
"""

import argparse
import csv
import gzip
from pathlib import Path

import numpy as np
from examples import as_if_foreign, further_tips, labelled_tips, written_tips, youtube_comments
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from timely_tips.model.quality.features import TRAITS_FILE
from timely_tips.model.quality.labels import LABELS, QualityExample
from timely_tips.model.quality.model import SHIPPED_FILE, QualityModel
from timely_tips.model.quality.training import auc, cross_validate, train, wordings_of

MENUS = Path(__file__).parents[1] / "menu" / "lexicon"
STYLE_GUIDE = 275  # the first rows of tips-labelled, which the labeller of the further tips saw


def write_traits(data: Path) -> None:
    with gzip.open(data / "wordnet_food.tsv.gz", "rt") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        foods = {row["lemma"].lower() for row in rows if row["first_sense_is_food"] == "1"}
    for menu in ("breakfast", "mains", "sweets", "drinks"):
        for line in (MENUS / f"{menu}.txt").read_text(encoding="utf-8").splitlines():
            foods.update(line.split(", "))
    sentiments = SentimentIntensityAnalyzer().lexicon
    words = sorted(word for word in {*foods, *sentiments} if word.isascii() and word.isalpha())
    lines = [f"{word}\t{int(word in foods)}\t{sentiments.get(word, 0)}\n" for word in words]
    TRAITS_FILE.write_text("word\tfood\tsentiment\n" + "".join(lines))


def fit(tips: list[QualityExample], data: Path) -> QualityModel:
    tips = tips + written_tips()
    examples = tips + youtube_comments(data)
    return train(examples + as_if_foreign(tips), wordings_of(examples))


def measure(labelled: list[QualityExample], further: list[QualityExample], data: Path) -> None:
    tips = labelled + further
    quality, is_spam, is_low = cross_validate(tips, lambda rest: fit(rest, data))
    for name, rows in {
        "tips-labelled": slice(len(labelled)),
        "its rows outside the style guide": slice(STYLE_GUIDE, len(labelled)),
        "all tips": slice(None),
    }.items():
        print(f"{name}: AUC {auc(tips[rows], quality[rows]):.3f}")
        for label, targets in LABELS.items():
            dropped = (is_spam | is_low)[rows][[tip.targets is targets for tip in tips[rows]]]
            print(f"  {label}: {dropped.sum()} of {dropped.size} dropped ({np.mean(dropped):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--measure", action="store_true")
    arguments = parser.parse_args()
    labelled, further = labelled_tips(arguments.data), further_tips(arguments.data)
    if arguments.measure:
        measure(labelled, further, arguments.data)
    else:
        write_traits(arguments.data)
        SHIPPED_FILE.write_bytes(fit(labelled + further, arguments.data).to_json())


if __name__ == "__main__":
    main()
