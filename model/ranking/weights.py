"""How much each signal counts."""

from msgspec import defstruct, structs

from timely_tips.model.ranking.request import WeightChanges
from timely_tips.model.ranking.signals import SIGNALS

_FIELDS = [(signal.name, float, signal.weight) for signal in SIGNALS]


class Weights(defstruct("Weights", _FIELDS, frozen=True)):  # type: ignore[misc]
    """A field for each signal.

    >>> Weights().changed(WeightChanges(likes=0)).likes
    0
    """

    def changed(self, changes: WeightChanges | None) -> "Weights":
        if changes is None:
            return self
        given = structs.asdict(changes).items()
        return structs.replace(self, **{name: to for name, to in given if to is not None})
