"""The venues that a request names, completed from those that are stored."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from msgspec import structs

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import Request, Tip, Venue


class VenueStore(Protocol):
    """It may be read from several threads. An id that is a number is asked for as its digits."""

    def venue(self, venue_id: str) -> Venue | None:
        """The stored venue, if there is one."""

    def tips(self, venue_id: str) -> Iterable[Tip]:
        """All its tips, each id once, in an order that depends on the tips alone.

        They are taken a thousand at a time, so an iterator keeps a huge venue out of memory.
        """


class AskedVenue(NamedTuple):
    """A venue as a request names it."""

    venue: Venue
    tips: Sequence[Tip] | None  # None asks for the stored ones


def venues_in(request: Request) -> list[AskedVenue]:
    if request.venues is None:
        return [AskedVenue(request.venue or Venue(), request.tips)]
    if request.tips or request.venue not in (None, Venue()):
        message = "`venues` takes the place of `venue` and `tips`: give one or the other"
        raise InvalidInputError("invalid_request", message)
    return [AskedVenue(venue, venue.tips) for venue in request.venues]


def completed(asked: AskedVenue, store: VenueStore | None) -> tuple[Venue, Iterable[Tip]]:
    """The venue and its tips, with what the request left out taken from the store."""
    venue, tips = asked
    if venue.id is None and tips is None:
        message = "give `tips`, or the `id` of a venue whose tips are stored"
        raise InvalidInputError("invalid_request", message)
    if venue.id is None or store is None:
        return venue, tips or ()
    if stored := store.venue(str(venue.id)):
        given = {name: getattr(venue, name) for name in Venue.__struct_fields__}
        venue = structs.replace(
            stored, **{name: to for name, to in given.items() if to is not None}
        )
    return venue, store.tips(str(venue.id)) if tips is None else tips
