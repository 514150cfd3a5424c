"""What a caller asks. These types are the message format, with its limits."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, defstruct, structs

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.signals import SIGNAL_NAMES
from timely_tips.model.stance.stances import Stance
from timely_tips.model.verdicts import Verdict

MAX_TIPS = 1_000  # sent for one venue
MAX_VENUES = 200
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
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Category = Annotated[str, Meta(max_length=1_000)]
OpeningHours = Annotated[str, Meta(max_length=1_000, description="OpenStreetMap's opening_hours")]
_A_FEW = Meta(min_length=1, max_length=10)
Variant = Literal["no_time", "menu_only"]

_OTHER_NAMES = {"latitude": "lat", "lng": "lon", "long": "lon", "longitude": "lon"}


class Tip(Struct, frozen=True, omit_defaults=True, gc=False):
    """A short public note about a venue."""

    id: Id
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TIP_CHARACTERS)]
    lang: Name | None = None
    author_id: Id | None = None
    created_at: Time | None = None
    likes: Annotated[float, Meta(ge=0, le=1e12)] | None = None


Tips = Annotated[list[Tip], Meta(max_length=MAX_TIPS)]


class StoredTip(Tip, frozen=True, kw_only=True):
    """A record of the tips topic."""

    venue_id: Id


class Venue(Struct, frozen=True, omit_defaults=True):
    """Where the visit is. Fields that are left out come from the stored venue with this id."""

    lat: Latitude | None = None
    lon: Longitude | None = None
    country: Name | None = None
    timezone: Name | None = None
    id: Id | None = None
    category: Category | Annotated[list[Category], Meta(max_length=100)] | None = None
    hours: OpeningHours | None = None
    # Other names for `lat` and `lon`, as files have them.
    latitude: Latitude | None = None
    lng: Longitude | None = None
    long: Longitude | None = None
    longitude: Longitude | None = None

    def __post_init__(self) -> None:
        for other, name in _OTHER_NAMES.items():
            if (value := getattr(self, other)) is not None:
                if getattr(self, name) not in (None, value):
                    raise ValueError(f"`{name}` and `{other}` differ")
                structs.force_setattr(self, name, value)
                structs.force_setattr(self, other, None)


class ListedVenue(Venue, frozen=True):
    """One of a request's `venues`. Without `tips`, its stored tips are ranked."""

    tips: Tips | None = None


class Only(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The tips that may be shown. Others are dropped as `filtered`."""

    verdict: Annotated[list[Verdict], _A_FEW] | None = None
    stance: Annotated[list[Stance], _A_FEW] | None = None


class User(Struct, frozen=True, omit_defaults=True):
    """Who will read the tips."""

    languages: Annotated[list[Name], Meta(max_length=MAX_LANGUAGES)] | None = None
    tastes: Tastes | None = None
    dislikes: Tastes | None = None
    friends: People | None = None
    following: People | None = None


_WEIGHT_FIELDS = [(name, Weight | None, None) for name in SIGNAL_NAMES]


class WeightChanges(
    defstruct("WeightChanges", _WEIGHT_FIELDS),  # type: ignore[misc]
    frozen=True,  # type: ignore[call-arg]
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """Weights that replace the ranking's own. One that is left out keeps its value."""


class Request(Struct, frozen=True, omit_defaults=True):
    """Rank one venue's `tips`, the stored tips of `venue.id`, or those of several `venues`."""

    id: Id
    tips: Tips | None = None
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
    venues: Annotated[list[ListedVenue], Meta(max_length=MAX_VENUES)] | None = None
    dropped: bool | None = None
    only: Only | None = None
    variant: Variant | None = None


class BadTip(NamedTuple):
    """An entry of `tips` that cannot be ranked."""

    id: str | int | None
    message: str


class Unreadable(NamedTuple):
    """What had to be left out of a request, by the venue's position. A lone `venue` is at 0."""

    tips: dict[int, list[BadTip]]
    venues: dict[int, InvalidInputError]
