"""The quality model's training data."""

import csv
import gzip
import json
import random
import re
from pathlib import Path

import numpy as np

from timely_tips.model.quality.labels import LABELS, QualityExample
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN, language_code

HERE = Path(__file__).parent
_CHOICE = re.compile(r"\{([^{}]*)\}")
_WRITTEN_WEIGHTS = {"spam": 3.0, "low": 6.0, "medium": 2.0, "high": 3.0}
_MAX_VARIANTS = 24


def labelled_tips(data: Path) -> list[QualityExample]:
    rows = _read(data / "tips-labelled.jsonl")
    return [QualityExample(row["text"], ENGLISH, LABELS[row["quality"]]) for row in rows]


def further_tips(data: Path) -> list[QualityExample]:
    """The tips that tools/labels/tips.tsv labels."""
    texts = {row["id"]: row["text"] for row in _read(data / "tips-foursquare-nyc.jsonl.gz")}
    by_letter = {label[0]: targets for label, targets in LABELS.items()}
    with (HERE.parent / "labels" / "tips.tsv").open() as lines:
        return [
            QualityExample(texts[f"foursquare-nyc-{row['id']}"], ENGLISH, by_letter[row["quality"]])
            for row in csv.DictReader(lines, delimiter="\t")
            if row["english"] == "yes"
        ]


def youtube_comments(data: Path) -> list[QualityExample]:
    """They teach the words of spam and nothing else, and weigh little: they are not tips."""
    spam = {row["text"]: row["spam"] for row in _read(data / "spam_youtube.jsonl.gz")}
    return [QualityExample(text, ENGLISH, (np.nan, spam[text], np.nan), 0.2) for text in spam]


def written_tips() -> list[QualityExample]:
    chance = random.Random(0)
    examples = []
    for group in (HERE / "written_tips.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        heading, _, body = group.partition("]\n")
        label, tag = heading.split()
        for template in re.split(r" \| |\n", body.strip()):
            tries = min(4 ** template.count("{"), _MAX_VARIANTS) if tag == "en" else 1
            variants = sorted({_fill(template, chance) for _ in range(tries)})
            weight = _WRITTEN_WEIGHTS[label] / len(variants) ** 0.3
            examples += [
                QualityExample(v, language_code(tag), LABELS[label], weight) for v in variants
            ]
    return examples


def as_if_foreign(examples: list[QualityExample]) -> list[QualityExample]:
    """Copies that teach the signals of other languages, where the words say nothing.

    Bad tips that only their words give away are left out, so that such tips get the benefit of
    the doubt.
    """
    return [
        example._replace(language=UNKNOWN, weight=example.weight / 2)
        for example in examples
        if example.language == ENGLISH
        and (example.targets[0] > 0 or "http" in example.text or not re.search(r"\w", example.text))
    ]


def _fill(template: str, chance: random.Random) -> str:
    def made_up() -> str:
        syllables = range(chance.randint(3, 4))
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in syllables)

    def choose(slot: re.Match[str]) -> str:
        special = {
            "made-up": made_up(),
            "link": chance.choice(["http://", "www."]) + made_up() + ".example",
            "phone": f"{chance.randint(200, 999)}-555-01{chance.randint(10, 99)}",
        }
        return special.get(slot[1]) or chance.choice(slot[1].split("/"))

    return _CHOICE.sub(choose, template)


def _read(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]
