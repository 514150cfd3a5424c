"""How much each signal counts."""

from typing import NamedTuple

from msgspec import structs

from timely_tips.model.selection.request import WeightChanges


class Weights(NamedTuple):
    timeliness: float = 1.0
    seasonality: float = 1.0
    quality: float = 2.0
    personal: float = 2.0
    likes: float = 0.3
    age: float = 0.5
    variety: float = 2.0

    def changed(self, changes: WeightChanges | None) -> "Weights":
        if changes is None:
            return self
        given = structs.asdict(changes).items()
        return self._replace(**{name: weight for name, weight in given if weight is not None})
