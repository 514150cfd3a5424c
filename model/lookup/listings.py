"""Lists of phrases, best first. Only phrases that enough shouts hold are ever listed."""

from collections.abc import Callable

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.published.layer import ModelLayer
from timely_tips.model.estimation.published.records import spelling_in
from timely_tips.model.estimation.settings import LEAST_MENTIONS
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.phrases import languages_of


class Listed(msgspec.Struct, frozen=True):
    phrase: str
    score: float
    mentions: int


def best(
    layers: tuple[ModelLayer, ModelLayer],
    language: int,
    flags: int,
    score: Callable[[ModelLayer, Ints], Floats],
    limit: int,
) -> list[Listed]:
    """The phrases with all of `flags` that score highest, and above 0."""
    base, recent = layers
    listed = []
    for layer, current in ((base, recent.rows(base.table.ids) == ABSENT), (recent, True)):
        table = layer.table
        wanted = (languages_of(table.ids) == language) & (table.flags & flags == flags)
        rows = np.flatnonzero(wanted & current & (table.mentions >= LEAST_MENTIONS))
        scores = score(layer, rows).astype(float).round(3)
        for at in np.lexsort((-table.mentions[rows], -scores))[:limit]:
            if scores[at] > 0:
                spelling, mentions = spelling_in(layer.record(rows[at])), table.mentions[rows[at]]
                listed.append(Listed(spelling, float(scores[at]), int(mentions)))
    return sorted(listed, key=lambda each: (-each.score, -each.mentions))[:limit]
