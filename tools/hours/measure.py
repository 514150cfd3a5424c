"""Print the table of docs/accuracy.md: the whole method, then with each part taken out.

python tools/hours/measure.py DATA_FOLDER
"""

import gzip
import json
import sys
from collections import Counter
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np
from numba import njit

from timely_tips.model.arrays import Ints
from timely_tips.model.clock.buckets import HOURS, hour_of_week
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.counting.tally import Tally, total
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.hours import evidence, shrinkage
from timely_tips.model.estimation.priors.meals import LABELLED_HOURS, USUAL_MEAL_TIMES
from timely_tips.model.estimation.settings import LEAST_MENTIONS, EstimationSettings
from timely_tips.model.evaluation.labels import VerdictExample, evaluate_labels
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import Tokens, tokenise
from timely_tips.model.verdicts import VERDICTS
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts

AUTHOR_GROUPS = 3
HELD_OUT_TWEETS = 20_000  # of each group
BATCH = 20_000

# What stands in for each part, by its name in timely_tips.model.estimation.
WITHOUT: dict[str, dict[str, Any]] = {
    "default": {},
    "no shouts": {},
    "every shout ten times": {},
    "no menu": {"priors.Priors.meal_scores": lambda _, ids: np.zeros((len(ids), 5))},
    "shouts always overrule the menu": {"blend._say_of_shouts": lambda _, got, *__: got.any(1) * 1},
    "usual meal times": {"languages.meal_times": lambda _: USUAL_MEAL_TIMES},
    "no learned compounds": {"compounds._bound": lambda together, *_: together < 0},
    "no test against chance": {"sensitivity._LEAST_Z": -np.inf},
    "no caps on authors": {
        "evidence._FEW_TEXTS": 16,
        "evidence._LITTLE_ELSE": 1 << 62,
        "evidence._cap": njit(evidence._cap.py_func),  # compiled again, to see those
    },
    "168 separate hours": {"shrinkage._STAGES": (shrinkage._stage(np.arange(HOURS), 0.1, HOURS),)},
    "poster": {},
}


class Texts(NamedTuple):
    tokens: Tokens
    hours: Ints  # at which they were written

    @classmethod
    def of(cls, rows: list[dict[str, Any]], zone: ZoneInfo | None = None) -> "Texts":
        times = [datetime.fromisoformat(row["created_at"]) for row in rows]
        hours = [hour_of_week(time.astimezone(zone) if zone else time) for time in times]
        return cls(tokenise([row["text"] for row in rows], [ENGLISH] * len(rows)), np.array(hours))

    def own_hour_wins(self, model: Model) -> float:
        """How often a text scores higher at its own hour than at another text's."""
        terms, profile = model.match(self.tokens, [ENGLISH] * len(self.hours)), Profile()
        scores = np.round(
            [model.judge(terms, at, 0, 0, profile).timeliness for at in range(HOURS)], 3
        )
        own = scores[self.hours, np.arange(len(self.hours))]
        shares = np.bincount(self.hours, minlength=HOURS) / len(self.hours)
        return float((shares @ ((own > scores) + (own == scores) / 2)).mean())


def lines_of(path: Path) -> list[bytes]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.readlines()


def counted(lines: list[bytes]) -> Tally:
    sketch = AdmissionSketch()
    batches = (lines[start : start + BATCH] for start in range(0, len(lines), BATCH))
    tally = total(count(decode_shouts(batch, ShoutRules()).shouts, sketch) for batch in batches)
    return tally.select(tally.ids[tally.mentions() >= LEAST_MENTIONS])


def by_authors(lines: list[bytes]) -> list[tuple[Tally, Texts]]:
    """For each group of authors: the counts of everyone else, and a sample of their own tweets."""
    authors = [json.loads(line)["user_id"] for line in lines]
    ranks = {author: rank for rank, (author, _) in enumerate(Counter(authors).most_common())}
    groups = np.array([ranks[author] % AUTHOR_GROUPS for author in authors])
    splits = []
    for group in range(AUTHOR_GROUPS):
        own = np.random.default_rng(0).permutation(np.flatnonzero(groups == group))
        sample = Texts.of([json.loads(lines[row]) for row in own[:HELD_OUT_TWEETS]])
        splits.append((counted([lines[row] for row in np.flatnonzero(groups != group)]), sample))
    return splits


def model_of(tally: Tally, variant: str) -> Model:
    copies = {"no shouts": 0, "every shout ten times": 10}.get(variant, 1)
    settings = EstimationSettings("poster" if variant == "poster" else "default")
    with ExitStack() as patches:
        for name, stand_in in WITHOUT[variant].items():
            patches.enter_context(patch(f"timely_tips.model.estimation.hours.{name}", stand_in))
        counts = CountsInMemory(total([tally] * copies))
        return Model.from_snapshot(Estimator(settings).snapshot(counts))


def main(data: Path) -> None:
    tweets = lines_of(data / "shouts-tweets-a.jsonl.gz")
    everyone, splits = counted(tweets), by_authors(tweets)
    yelp_rows = list(map(json.loads, lines_of(data / "tips-yelp-2022.jsonl.gz")))
    yelp = Texts.of(yelp_rows, ZoneInfo("America/New_York"))
    examples = [
        VerdictExample(tip["text"], "en", hour, VERDICTS.index(tip[meal]))
        for tip in map(json.loads, lines_of(data / "tips-labelled.jsonl"))
        for meal, hour in LABELLED_HOURS.items()
    ]
    print("| Method | Timely P / R / F1 | Untimely P / R / F1 | Yelp | Other authors |")
    print("|---|---|---|---|---|")
    for variant in WITHOUT:
        model = model_of(everyone, variant)
        result = evaluate_labels(model, examples, Profile())
        verdicts = [
            f"{each.precision:.3f} / {each.recall:.3f} / {each.f1:.3f}"
            for each in (result.timely, result.untimely)
        ]
        others = np.mean([own.own_hour_wins(model_of(rest, variant)) for rest, own in splits])
        figures = f"{yelp.own_hour_wins(model):.3f}", f"{others:.3f}"
        print("|", " | ".join((variant, *verdicts, *figures)), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
