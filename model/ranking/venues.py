"""Stored venues and tips, as the ranking needs them."""

from collections.abc import Iterable
from typing import Protocol

from timely_tips.model.ranking.request import Tip, Venue


class VenueStore(Protocol):
    """It may be read from several threads. An id that is a number is asked for as its digits."""

    def venue(self, venue_id: str) -> Venue | None:
        """The stored venue, if there is one."""

    def tips(self, venue_id: str) -> Iterable[Tip]:
        """All its tips, each id once, in an order that depends on the tips alone.

        They are taken a thousand at a time, so an iterator keeps a huge venue out of memory.
        """
