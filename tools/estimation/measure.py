"""Measure the default estimator on a file of shouts, and what varying its parameters does.

    python tools/estimation/measure.py shouts.jsonl.gz overlap=0.2 overlap=0.6 faintness_spread=0.5

It learns two thirds of the authors, and prints the gain on the others (see docs/accuracy.md).
"""

import gzip
import sys
from ast import literal_eval
from zlib import crc32

import numpy as np

from timely_tips.cli.options.held_out import timed_texts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.evaluation.shouts import evaluate_shouts
from timely_tips.model.lookup.model import Model
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

MOST_JUDGED = 15_000


def main(path: str, *changes: str) -> None:
    with gzip.open(path) as lines:
        checked = Decoder(ShoutRules()).check(list(lines))
    columns = checked.columns
    voices = (str(user or text) for user, text in zip(columns.user_ids, columns.texts, strict=True))
    held_out = np.array([crc32(voice.encode()) % 3 == 0 for voice in voices])
    learned = checked.select(np.flatnonzero(~held_out)).decoded().shouts
    counts = CountsInMemory(count(learned, AdmissionSketch()))
    rows = np.random.default_rng(0).permutation(np.flatnonzero(held_out & columns.hours_known))
    judged = timed_texts(checked.select(np.sort(rows[:MOST_JUDGED])))

    variants = {"default": EstimationSettings(), "poster": EstimationSettings("poster")}
    for change in changes:
        name, value = change.split("=")
        variants[change] = EstimationSettings(parameters=Parameters(**{name: literal_eval(value)}))
    for name, settings in variants.items():
        result = evaluate_shouts(Model.from_snapshot(Estimator(settings).snapshot(counts)), judged)
        print(f"{name:30}{result.model}")
    print(f"{'menu alone':30}{result.menu}")


if __name__ == "__main__":
    main(*sys.argv[1:])
