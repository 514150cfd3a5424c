"""Build model/stance/weights.json, and print how the recipe does in cross-validation.

    python tools/stance/build.py DATA_FOLDER

The folder holds tips-foursquare-nyc.jsonl.gz.
"""

import argparse
import csv
import gzip
import json
import re
from collections.abc import Iterator
from itertools import compress, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.linear.fitting import fit_weights, folds_of
from timely_tips.model.linear.words import WordingIndex, wordings_in
from timely_tips.model.stance.features import StanceSignals, stance_features, without_accents
from timely_tips.model.stance.model import STANCE_FILE, StanceModel, StanceThresholds
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES, language_code
from timely_tips.model.text.tokens import tokenise

LABELS = Path(__file__).parents[1] / "labels"
BY_LETTER = {stance[0]: code for code, stance in enumerate(STANCES)}
RECOMMENDS, WARNS = BY_LETTER["r"], BY_LETTER["w"]
PENALTY = 0.6  # on the squared weights; from 0.1 to 1, cross-validation hardly differs
# Written tips warn far more often than real ones, which must not make a language look gloomy.
WRITTEN_WEIGHTS = {BY_LETTER["i"]: 0.7, RECOMMENDS: 1.5, WARNS: 0.5}
MOST_WARNINGS = 0.014  # among recommendations: the aim is 2%, and other tips may be harder
LEAST_PRECISION = 0.9  # of recommendations
SHORT_TIP = 60  # characters
NEGATIONS = {
    "en": ("is|are|was|were", r"\1 not"),
    "es": ("es|son|está|están|(?:l[oa] )?recomiendo|vale", r"no \1"),
    "pt": ("é|são|estava|recomendo|vale|gostei", r"não \1"),
}


class Example(NamedTuple):
    text: str
    language: int
    stance: int
    group: str  # for the report


def read_examples(data: Path) -> list[Example]:
    with gzip.open(data / "tips-foursquare-nyc.jsonl.gz") as lines:
        texts = {row["id"]: row["text"] for row in map(json.loads, lines)}
    real = [
        Example(texts[f"foursquare-nyc-{row['id']}"], ENGLISH, BY_LETTER[row["stance"]], group)
        for group, name in {"real": "stance.tsv", "hard": "stance-hard.tsv"}.items()
        for row in read_table(name)
    ]
    return real + [
        Example(row["text"], language_code(row["lang"]), BY_LETTER[row["stance"]], row["lang"])
        for row in read_table("stance-written.tsv")
    ]


def read_table(name: str) -> list[dict[str, str]]:
    with (LABELS / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def tokens_of(examples: list[Example]):
    languages = np.array([example.language for example in examples])
    return tokenise([example.text for example in examples], languages), languages


def variants(examples: list[Example]) -> Iterator[Example]:
    """More tips whose labels follow from these: without accents, or with praise negated."""
    for example in examples:
        if without_accents(example.text) != example.text:
            yield example._replace(text=without_accents(example.text))
        if example.stance == RECOMMENDS and len(example.text) <= SHORT_TIP:
            verb, negated = NEGATIONS[LANGUAGES[example.language]]
            text, verbs = re.subn(rf"(?i)\b({verb})\b", negated, example.text)
            if verbs == 1 and not re.search(r"(?i)\b(?:no|not|não)\b|n't|[.!,] ", example.text):
                yield Example(text, example.language, WARNS, "variant")


def fit(examples: list[Example]) -> tuple[WordingIndex, Floats]:
    examples = [*examples, *variants(examples)]
    index = WordingIndex(wordings_in(*tokens_of(examples)))
    features, _ = stance_features(*tokens_of(examples), index)
    targets = np.array([[e.stance == RECOMMENDS, e.stance == WARNS] for e in examples], float)
    start = np.zeros((len(StanceSignals._fields) + len(index.wordings), 2))
    weights = np.array(
        [1 if e.group in ("real", "hard") else WRITTEN_WEIGHTS[e.stance] for e in examples]
    )
    return index, fit_weights(features, targets, weights, start, start + PENALTY)


def best_thresholds(chances: Floats, truth) -> StanceThresholds:
    """The most recommendations found within both limits. A warning needs even odds."""

    def found(thresholds: StanceThresholds) -> int:
        promoted = truth[thresholds.stances(*chances) == RECOMMENDS]
        is_safe = np.mean(promoted == WARNS) <= MOST_WARNINGS
        is_precise = np.mean(promoted == RECOMMENDS) >= LEAST_PRECISION
        return int(np.sum(promoted == RECOMMENDS)) * (is_safe and is_precise)

    grid = product(range(50, 96, 5), range(2, 21))
    return max(
        (StanceThresholds(least / 100, doubt / 100, 0.5) for least, doubt in grid), key=found
    )


def report(name: str, said, truth) -> None:
    promoted, warned = truth[said == RECOMMENDS], truth[said == WARNS]
    print(
        f"{name}, {len(truth)} tips: recommends recall"
        f" {np.mean(said[truth == RECOMMENDS] == RECOMMENDS):.2f},"
        f" precision {np.mean(promoted == RECOMMENDS):.2f},"
        f" warnings among them {np.mean(promoted == WARNS):.1%};"
        f" warns recall {np.mean(said[truth == WARNS] == WARNS):.2f},"
        f" precision {np.mean(warned == WARNS):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    examples = read_examples(parser.parse_args().data)
    truth = np.array([example.stance for example in examples])
    groups = np.array([example.group for example in examples])
    folds = folds_of(example.text for example in examples)
    chances, held_out = np.zeros((2, len(examples))), []
    for fold in np.unique(folds):
        index, weights = fit(list(compress(examples, folds != fold)))
        tokens = tokens_of(list(compress(examples, folds == fold)))
        chances[:, folds == fold] = stance_features(*tokens, index)[0].probabilities(weights)
        held_out.append((folds == fold, tokens, index, weights))

    # Only the random sample of real tips has the real share of warnings.
    thresholds = best_thresholds(chances[:, groups == "real"], truth[groups == "real"])
    said = np.zeros_like(truth)
    for rows, tokens, index, weights in held_out:
        said[rows] = StanceModel(index, weights, thresholds).judge(*tokens)
    print(thresholds)
    for group in dict.fromkeys(groups.tolist()):
        report(group, said[groups == group], truth[groups == group])
    STANCE_FILE.write_bytes(StanceModel(*fit(examples), thresholds).to_json())


if __name__ == "__main__":
    main()
