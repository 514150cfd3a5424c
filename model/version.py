"""One whole version of the model, as scorers and commands see it."""

from datetime import datetime
from typing import NamedTuple

from timely_tips.model.counting.summary import Summary
from timely_tips.model.estimation.model import Model


class ModelVersion(NamedTuple):
    model: Model
    number: int = 0  # 0 is the model of priors alone, before any refresh
    refreshed_at: datetime | None = None
    summary: Summary = Summary()
