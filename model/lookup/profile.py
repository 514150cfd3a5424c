"""The thresholds that turn a tip's scores into verdicts."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.priors.meals import MAIN_MEALS, meal_shares

# Chosen: a tip is out of season when its terms sum to the first of these and one reaches the
# second. Mildly summery words never do, however many of them a tip lists.
OUT_OF_SEASON, OUT_OF_SEASON_TERM = -1.2, -1.0

_LIMIT = 100
Positive = Annotated[float, msgspec.Meta(gt=0, le=_LIMIT)]
Negative = Annotated[float, msgspec.Meta(lt=0, ge=-_LIMIT)]


class Thresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    timely: Positive
    untimely: Negative


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Thresholds at the four main meals. Between meals they blend as the meals do."""

    breakfast: Thresholds = Thresholds(0.58, -0.38)
    lunch: Thresholds = Thresholds(0.54, -0.86)
    dinner: Thresholds = Thresholds(0.46, -0.9)
    late_night: Thresholds = Thresholds(0.7, -0.82)
    out_of_season: Negative = OUT_OF_SEASON

    @classmethod
    def load(cls, path: str | Path) -> "Profile":
        try:
            return msgspec.json.decode(Path(path).read_bytes(), type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise TimelyTipsError(f"{path} is not a profile: {error}") from None

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    def thresholds(self, hour: int, country: str | None = None) -> tuple[float, float]:
        """A tip is timely from the first of these up, and untimely from the second down."""
        return _by_hour(self, country)[hour]


def meal_blend(country: str | None = None) -> Floats:
    """For each hour, the weights of the four meals' thresholds."""
    shares = meal_shares(country)[: len(MAIN_MEALS)].T
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


@lru_cache(maxsize=512)
def _by_hour(profile: Profile, country: str | None) -> list[tuple[float, float]]:
    at_meals = [msgspec.structs.astuple(getattr(profile, meal)) for meal in MAIN_MEALS]
    return [(timely, untimely) for timely, untimely in (meal_blend(country) @ at_meals).tolist()]
