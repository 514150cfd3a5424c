"""What a user may choose about estimation."""

from dataclasses import dataclass, field

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.shapes.parameters import Parameters

ESTIMATORS = ("default", "poster")


@dataclass(frozen=True)
class EstimationSettings:
    estimator: str = "default"
    menus: tuple[MenuEntry, ...] = ()  # these replace shipped entries for the same phrases
    blocklist: tuple[str, ...] = ()
    max_phrases: int = 150_000
    parameters: Parameters = field(default_factory=Parameters)  # of the default estimator

    def __post_init__(self) -> None:
        if self.estimator not in ESTIMATORS:
            choices = " or ".join(ESTIMATORS)
            raise TimelyTipsError(f"the estimator must be {choices}, not {self.estimator!r}")
        if self.max_phrases < 1:
            raise TimelyTipsError(f"max_phrases must be at least 1, not {self.max_phrases}")
