"""Fit model/estimation/priors/scale.json: python tools/menu/fit_scale.py DATA_FOLDER

It holds the scores that a lexicon's ratings, spans and sun stand for. They are moved one at a
time to raise a smoothed F1 on tools/labels/world-development.jsonl and on tools/labels/tips.tsv,
whose texts are in DATA_FOLDER. The profile's thresholds stay, so saved profiles keep their meaning.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from labelled import MEAL_TIMES, ROOT, Row, Venues, labelled_tips, read_labelled
from scipy import special

from timely_tips.model.estimation.priors.hours import Scale, shipped_scale
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile

SOFTNESS = 0.12  # of a threshold, so that a score is moved well past it
LEAST_GAIN = 0.0004
STEPS = (0.3, 0.15)
# What each value may be and still make sense at the hours for which there are no labels.
BY_RATING = ((-1.8, -0.6), (-0.5, 0.2), (0.2, 0.8), (0.8, 1.8))
BOUNDS = {
    **dict.fromkeys(("breakfast", "lunch", "dinner", "late_night", "time_word"), BY_RATING),
    "inside_short": (0.8, 1.8),
    "inside_long": (0.2, 1),
    "outside": (-1.8, -0.9),
    "fading_hours": (1, 3),
    "sun_hours": (1, 2.2),
    "late_for_daylight": (1, 3),
    "opening_hours": (0.2, 1),
    "assumed_daylight": (0.3, 1),
    "other_days": (0.5, 1.5),
    "activity_at_meals": (0, 1),
    "activity_anywhere": (0.5, 1),
}


class Trial:
    def __init__(self, rows: list[Row]) -> None:
        self._model = Model.of_priors(EstimationSettings())
        self._venues = Venues(rows, self._model)
        labels = np.array([[row[meal] for row in rows] for meal in MEAL_TIMES])
        self._truths = np.stack([labels == "timely", labels == "untimely"], axis=1)

    def smoothed_f1(self, scale: Scale) -> float:
        model = Model(Priors(scale=scale), self._model.learned, self._model.matcher)
        margins = [self._venues.margins(model, at, Profile()) for at in MEAL_TIMES.values()]
        said, truths = special.expit(np.array(margins) / SOFTNESS), self._truths
        hits, total = (said * truths).sum(axis=(0, 2)), (said + truths).sum(axis=(0, 2))
        return float((2 * hits / total).mean())


def neighbours(scale: Scale, name: str, at: int, step: float) -> Iterator[Scale]:
    values, bounds = np.atleast_1d(getattr(scale, name)), np.reshape(BOUNDS[name], (-1, 2))
    for change in (step, -step):
        moved = values.astype(float)
        moved[at] = round(np.clip(moved[at] + change, *bounds[at]), 2)
        value = tuple(moved.tolist()) if len(moved) > 1 else moved.item()
        yield msgspec.structs.replace(scale, **{name: value})


def fit(trials: list[Trial], scale: Scale) -> Scale:
    def merit(candidate: Scale) -> float:
        return float(np.mean([trial.smoothed_f1(candidate) for trial in trials]))

    best = merit(scale)
    for step in STEPS:
        for name, bounds in BOUNDS.items():
            for at in range(np.size(bounds) // 2):
                for candidate in list(neighbours(scale, name, at, step)):
                    if candidate != scale and (found := merit(candidate)) > best + LEAST_GAIN:
                        scale, best = candidate, found
                        break
        print(f"smoothed F1 {best:.4f}")
    return scale


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    names = ("untimely", "neutral", "timely")
    restaurants = [
        {"text": text, **dict(zip(MEAL_TIMES, (names[label + 1] for label in labels), strict=True))}
        for text, labels in zip(*labelled_tips(Path(sys.argv[1])), strict=True)
    ]
    world = read_labelled(ROOT / "tools/labels/world-development.jsonl")
    fitted = fit([Trial(world), Trial(restaurants)], shipped_scale())
    lines = (
        f'  "{name}": {msgspec.json.encode(value).decode()}'
        for name, value in msgspec.structs.asdict(fitted).items()
    )
    (ROOT / "model/estimation/priors/scale.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
