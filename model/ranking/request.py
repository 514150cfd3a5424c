"""What a caller asks. These types are the message format, with its limits."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

MAX_TIPS = 1_000
MAX_TIP_CHARACTERS = 5_000
MAX_ID_CHARACTERS = 256
MAX_LANGUAGES = 100
MAX_TASTES = 500
MAX_PEOPLE = 20_000
MAX_WEIGHT = 1_000
DEFAULT_MIN_TIPS = 3
DEFAULT_TIMEOUT_MS = 30_000

Id = (
    Annotated[str, Meta(max_length=MAX_ID_CHARACTERS)]
    | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
)
Name = Annotated[str, Meta(max_length=64)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]
Time = (
    Annotated[str, Meta(max_length=64, description="ISO 8601, with or without an hour or offset")]
    | Annotated[float, Meta(ge=0, description="Unix time, in seconds or milliseconds")]
)
Topic = Annotated[str, Meta(max_length=249)]
Timeout = Annotated[float, Meta(ge=0)]
Weight = Annotated[float, Meta(ge=0, le=MAX_WEIGHT)]
Tastes = Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(max_length=MAX_TASTES)]
People = Annotated[list[Id], Meta(max_length=MAX_PEOPLE)]


class Tip(Struct, frozen=True, omit_defaults=True, gc=False):
    """A short public note about a venue."""

    id: Id
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TIP_CHARACTERS)]
    lang: Name | None = None
    author_id: Id | None = None
    created_at: Time | None = None
    likes: Annotated[float, Meta(ge=0, le=1e12)] | None = None


class Venue(Struct, frozen=True, omit_defaults=True):
    """Where the visit is. It settles local time and the region's seasons."""

    lat: Annotated[float, Meta(ge=-90, le=90)] | None = None
    lon: Annotated[float, Meta(ge=-180, le=180)] | None = None
    country: Name | None = None
    timezone: Name | None = None


class User(Struct, frozen=True, omit_defaults=True):
    """Who will read the tips."""

    languages: Annotated[list[Name], Meta(max_length=MAX_LANGUAGES)] | None = None
    tastes: Tastes | None = None
    dislikes: Tastes | None = None
    friends: People | None = None
    following: People | None = None


class WeightChanges(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Weights that replace the ranking's own. One that is left out keeps its value."""

    timeliness: Weight | None = None
    seasonality: Weight | None = None
    quality: Weight | None = None
    personal: Weight | None = None
    likes: Weight | None = None
    age: Weight | None = None
    variety: Weight | None = None


class Request(Struct, frozen=True, omit_defaults=True):
    """A venue's tips, to be ranked for one visit."""

    id: Id
    tips: Annotated[list[Tip], Meta(max_length=MAX_TIPS)]
    at: Time | None = None
    venue: Venue | None = None
    user: User | None = None
    limit: Count | None = None
    min_tips: Count | None = None
    explain: bool | None = None
    weights: WeightChanges | None = None
    reply_to: Topic | None = None
    reply_partition: Count | None = None
    timeout_ms: Timeout | None = None


class BadTip(NamedTuple):
    """An entry of `tips` that cannot be ranked."""

    id: str | int | None
    message: str
