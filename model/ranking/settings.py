"""What a user may choose about scoring."""

from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import msgspec

from timely_tips.model.clock.zones import zone_named
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.request import WeightChanges
from timely_tips.model.ranking.weights import Weights

DEFAULT_CACHE_MEGABYTES = 128


@dataclass(frozen=True)
class ScoringSettings:
    weights: Weights = field(default_factory=Weights)
    profile: Profile = field(default_factory=Profile)
    quality: QualityModel | None = None  # None is the shipped model
    timezone: tzinfo | None = None  # of UTC and Unix times at a venue with no place
    cache_megabytes: int = DEFAULT_CACHE_MEGABYTES
    weight_changes: WeightChanges = field(default_factory=WeightChanges)  # those given by the user

    @classmethod
    def load(
        cls,
        weights: WeightChanges,
        timezone: str | None,
        profile: str | Path | None,
        quality: str | Path | None,
        cache_megabytes: int,
    ) -> "ScoringSettings":
        """Settings from the names and files that a user gives."""
        return cls(
            Weights().changed(weights),
            Profile.load(profile) if profile else Profile(),
            QualityModel.load(Path(quality)) if quality else None,
            zone_named(timezone) if timezone else None,
            cache_megabytes,
            weights,
        )

    def fingerprint(self, lists: str) -> str:
        """Eight hex digits. `lists` stands for the menu and blocklist of the model in use."""
        return _fingerprint(self._digest, lists)

    @cached_property
    def _digest(self) -> bytes:
        weights = list(map(float, msgspec.structs.astuple(self.weights)))
        quality = self.quality.to_json() if self.quality else b""
        return sha256(msgspec.json.encode((weights, self.profile)) + quality).digest()


@lru_cache(maxsize=16)  # every reply has one
def _fingerprint(digest: bytes, lists: str) -> str:
    return sha256(digest + lists.encode()).hexdigest()[:8]
