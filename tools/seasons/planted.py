"""Two years of shouts in which it is known which words have a season."""

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.slots import AUTHOR_FOLDS, NO_SLOT, season_slot
from timely_tips.model.counting.tally import Tally
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import phrase_ids
from timely_tips.model.text.utf8 import Texts

SHOUTS = 20_000
WORDS = {"patternless": 1000, "history": 600, "one author": 200, "seasonal": 200}


def planted() -> tuple[Tally, dict[str, Ints]]:
    """The counts, and the ids of the words of each kind."""
    random = np.random.default_rng(0)
    weeks = random.integers(2 * WEEKS, size=SHOUTS)
    folds = random.integers(AUTHOR_FOLDS, size=SHOUTS)
    texts, ids = [""] * SHOUTS, {}
    for kind, words in WORDS.items():
        names = [f"{kind[:3]}{number}x" for number in range(words)]
        ids[kind] = phrase_ids(names, [ENGLISH] * words)
        for name, mentions in zip(names, np.geomspace(20, 2000, words), strict=True):
            chances = _chances(kind, weeks, folds, random)
            for shout in np.flatnonzero(random.random(SHOUTS) < chances / chances.sum() * mentions):
                texts[shout] += f"{name}. "
    slots = season_slot(2021 + weeks // WEEKS, np.zeros_like(weeks), weeks % WEEKS, folds)
    return count(
        Shouts(Texts.of(texts), np.full(SHOUTS, ENGLISH), np.full(SHOUTS, NO_SLOT), slots),
        AdmissionSketch(),
    ), ids


def _chances(kind: str, weeks: Ints, folds: Ints, random: np.random.Generator) -> Floats:
    at, age = random.integers(2 * WEEKS), weeks / (2 * WEEKS)
    holiday = 1.0 + 50 * ((weeks - at) % WEEKS < 2)
    wave = 1 + 0.8 * np.cos((weeks - at) / WEEKS * 2 * np.pi)
    shapes = {
        "patternless": [np.ones(len(weeks))],
        "history": [
            np.exp(random.uniform(-8, 8) * age),
            1.0 * (weeks >= at),
            1.0 * (weeks <= at),
            1.0 + 25 * (abs(weeks - at) < random.integers(1, 14)),
        ],
        "one author": [1 + 8 * (folds == 0) * shape for shape in (holiday, wave**2)],
        "seasonal": [holiday, wave],
    }[kind]
    chances: Floats = shapes[random.integers(len(shapes))]
    return chances
