"""What a caller gets back. These types are the message format."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, defstruct

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import Variant
from timely_tips.model.ranking.signals import SIGNAL_NAMES
from timely_tips.model.stance.stances import Stance
from timely_tips.model.verdicts import Verdict

DECIMALS = 4  # of every score in a reply
# A list with this value is left out of the JSON, whereas `[]` is written. Python can loop on both.
LEFT_OUT: Any = ()

Reason = Literal[
    "language",
    "spam",
    "low_quality",
    "untimely",
    "out_of_season",
    "stale",
    "duplicate",
    "limit",
    "invalid",
    "filtered",
]
ErrorCode = Literal[
    "invalid_request", "too_large", "no_timezone", "expired", "unavailable", "internal"
]
_CODES: dict[str, ErrorCode] = {"too_large": "too_large", "no_timezone": "no_timezone"}


class Phrase(Struct, gc=False):
    """One term of a tip's timeliness and seasonality."""

    phrase: str
    timeliness: float
    seasonality: float
    source: str


_PARTS = [(name, float, 0.0) for name in (*SIGNAL_NAMES, "refill")]


class Parts(defstruct("Parts", _PARTS, gc=False)):  # type: ignore[misc]
    """The weighted terms that add up to a tip's score."""


class ScoredTip(Struct, omit_defaults=True, gc=False):
    """A tip with its signals. One that was dropped has a `reason`."""

    id: str | int | None
    score: float
    base_score: float  # without the parts that depend on other tips
    timeliness: float
    seasonality: float
    verdict: Verdict
    stance: Stance
    quality: Annotated[float, Meta(ge=0, le=1)]
    personal: float
    lang: str
    reason: Reason | None = None
    message: str | None = None  # why it is invalid
    duplicate_of: str | int | None = None
    kept_despite: Reason | None = None  # why it would be dropped, but for `min_tips`
    phrases: list[Phrase] | None = None
    parts: Parts | None = None


class ModelInfo(Struct):
    """The model that answered. Version 0 holds priors alone."""

    version: int
    refreshed_at: datetime | None
    shouts: int
    settings: str = ""  # a fingerprint of the menu, blocklist, profile, weights and quality model


class Error(Struct):
    code: ErrorCode
    message: str

    @classmethod
    def of(cls, error: InvalidInputError) -> "Error":
        """A message may quote broken text, which JSON cannot hold."""
        message = str(error).encode(errors="replace").decode()
        return cls(_CODES.get(error.reason, "invalid_request"), message)


class VenueReply(Struct, omit_defaults=True):
    """The ranking of one of a request's `venues`, or the `error` that prevented it."""

    id: str | int | None
    tips: list[ScoredTip] = LEFT_OUT
    dropped: list[ScoredTip] = LEFT_OUT
    warning: str | None = None
    open: bool | None = None
    valid_until: datetime | None = None
    error: Error | None = None


class Reply(Struct, omit_defaults=True):
    """The tips to show, best first, and every other tip; or the same for each of `venues`."""

    id: str | int
    model: ModelInfo
    tips: list[ScoredTip] = LEFT_OUT
    dropped: list[ScoredTip] = LEFT_OUT
    warning: str | None = None
    open: bool | None = None
    valid_until: datetime | None = None
    venues: list[VenueReply] = LEFT_OUT
    variant: Variant | None = None


class ErrorReply(Struct):
    """The answer to a request that cannot be ranked. `id` is null if it could not be read."""

    id: str | int | None
    error: Error
