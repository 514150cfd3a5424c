"""Print the accuracy table of docs/seasons.md: the whole method, then with each part taken out.

    python tools/seasons/measure.py SHOUTS.jsonl.gz TIPS.jsonl.gz...

The files are English. Tips need `text` and `created_at`.
"""

import argparse
import gzip
import json
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from numba import njit
from planted import planted

from timely_tips.model.arrays import Ints
from timely_tips.model.clock.buckets import WEEKS, week_of_year
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.slots import BUCKET_SHIFT, WEEK_MASK, YEAR_SHIFT
from timely_tips.model.counting.tally import Tally, total
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.seasons import witnesses
from timely_tips.model.estimation.seasons.estimator import SeasonEstimator
from timely_tips.model.estimation.settings import LEAST_MENTIONS, EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES
from timely_tips.model.text.tokens import tokenise
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts

# What stands in for each part, by its name in timely_tips.model.seasons.
WITHOUT: dict[str, dict[str, Any]] = {
    "default": {},
    "no priors": {"estimator.prior_rows": lambda *_: SeasonRows.empty()},
    "no learning": {"estimator.geo_fenced": lambda *arguments: arguments[-1]},
    "no test of folds": {
        "learn._ask_folds": lambda table, _: (
            np.ones(len(table.observed), bool),
            np.ones(table.observed.shape[:2], np.float32),
        )
    },
    "no test of years": {"learn._MIN_YEARS_GAIN": -np.inf, "learn._MIN_REPEAT_GAIN": -np.inf},
    "no weights": {"learn.weights_of": lambda table, _: np.ones_like(table.observed[..., 0])},
    "no trend or spikes": {"learn.without_history": lambda table, _: table},
    "no stages": {
        "witnesses._REACHES": (0,),
        "witnesses._CANDIDATES": 2,
        **{  # compiled again, to see those
            f"witnesses.{kernel.__name__}": njit(kernel.py_func, error_model="numpy")
            for kernel in (witnesses._fit, witnesses._fitted_ratios, witnesses._held_out_gains)
        },
    },
    "poster": {},
}


def counted(path: Path) -> tuple[Tally, Tally]:
    """The frequent phrases, as they are and with each year turned by a different amount."""
    with gzip.open(path) as file:
        chunks = iter(lambda: file.readlines(1 << 23), [])
        batches = [decode_shouts(chunk, ShoutRules()).shouts for chunk in chunks]
    return _frequent(batches), _frequent([_turned(batch) for batch in batches])


def _frequent(batches: list[Shouts]) -> Tally:
    sketch = AdmissionSketch()
    tally = total(count(batch, sketch) for batch in batches)
    return tally.select(tally.ids[tally.mentions() >= LEAST_MENTIONS])


def _turned(batch: Shouts) -> Shouts:
    """Real bursts and authors remain, but nothing comes back at the same time every year."""
    slots = batch.season_slots
    weeks = slots >> BUCKET_SHIFT & WEEK_MASK
    turned = (weeks + 19 * (slots >> YEAR_SHIFT)) % WEEKS
    return batch._replace(season_slots=slots + (turned - weeks << BUCKET_SHIFT))


def seasonal(tally: Tally, poster: bool) -> Ints:
    rows = SeasonEstimator(tally.between(0, len(LANGUAGES)), {}, poster).estimate(tally)
    return np.unique(rows.ids[rows.steps.any(axis=1)])


def accuracy(model: Model, path: Path) -> float:
    """How often a tip scores higher in its own week than in another tip's. A tie counts half."""
    with gzip.open(path) as file:
        tips = [json.loads(line) for line in file]
    languages = [ENGLISH] * len(tips)
    terms = model.match(tokenise([tip["text"] for tip in tips], languages), languages)
    weeks = np.array([week_of_year(date.fromisoformat(tip["created_at"][:10])) for tip in tips])
    scores = np.array([model.judge(terms, 0, w, 0, Profile()).seasonality for w in range(WEEKS)])
    wins = (np.sign(scores[weeks, np.arange(len(tips))] - scores) + 1) / 2
    return float(np.average(wins.mean(axis=1), weights=np.bincount(weeks, minlength=WEEKS)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what each part of the seasons adds.")
    parser.add_argument("shouts", type=Path)
    parser.add_argument("tips", type=Path, nargs="+")
    arguments = parser.parse_args()
    real, turned = counted(arguments.shouts)
    made, kinds = planted()
    print("", *(path.name for path in arguments.tips), "real", "turned", *kinds, sep=" | ")
    for name, stand_ins in WITHOUT.items():
        with ExitStack() as stack:
            for part, stand_in in stand_ins.items():
                stack.enter_context(patch(f"timely_tips.model.estimation.seasons.{part}", stand_in))
            settings = EstimationSettings("poster" if name == "poster" else "default")
            model = Model.from_snapshot(Estimator(settings).snapshot(CountsInMemory(real)))
            found = seasonal(made, settings.poster)
            print(
                name,
                *(f"{accuracy(model, path):.4f}" for path in arguments.tips),
                *(f"{len(seasonal(tally, settings.poster)):,}" for tally in (real, turned)),
                *(f"{np.isin(ids, found).mean():.1%}" for ids in kinds.values()),
                sep=" | ",
                flush=True,
            )


if __name__ == "__main__":
    main()
