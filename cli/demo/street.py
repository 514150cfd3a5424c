"""An invented street of venues, for the demo's search page."""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import click

from timely_tips.cli.demo.synthetic import ZONE
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.ranking.reply import Reply
from timely_tips.state.tips.records import TIPS, VENUES, stored_record
from timely_tips.streams.client import Client
from timely_tips.streams.kafka.keyed import write_keyed
from timely_tips.streams.kafka.topics import Cluster

_PATIENCE_SECONDS = 60


class StreetVenue(NamedTuple):
    name: str
    category: str
    hours: str
    tips: tuple[str, ...]


_STREET = {
    "diner": StreetVenue(
        "The diner",
        "Diner",
        "24/7",
        ("The pancakes are great", "Order the short ribs with a glass of red"),
    ),
    "bakery": StreetVenue(
        "The bakery",
        "Bakery",
        "Mo-Su 06:30-15:00",
        ("Great bagels, still warm from the oven", "Great turkey sandwich on rye"),
    ),
    "trattoria": StreetVenue(
        "The trattoria",
        "Italian Restaurant",
        "Mo-Su 08:00-22:30",
        ("The lasagna is the best in town", "Great coffee and an omelette at the counter"),
    ),
    "steakhouse": StreetVenue(
        "The steakhouse",
        "Steakhouse",
        "Mo-Su 17:00-23:00",
        ("Get the dry-aged steak, it is perfect", "Avoid the roast chicken, it made me sick"),
    ),
    "bar": StreetVenue(
        "The bar",
        "Bar",
        "Mo-Su 16:00-03:00",
        ("Great red wine by the glass", "Come for karaoke and stay for the disco fries"),
    ),
}


def store_street(cluster: Cluster) -> None:
    """A tip's id is its venue's and its position there."""
    venues = [
        {"id": id, "category": venue.category, "hours": venue.hours, "timezone": ZONE}
        for id, venue in _STREET.items()
    ]
    tips = [
        {"id": f"{id}/{position}", "venue_id": id, "text": text}
        for id, venue in _STREET.items()
        for position, text in enumerate(venue.tips)
    ]
    connection, topics = cluster.connection, cluster.topics
    write_keyed(connection, topics.venues, (stored_record(VENUES, venue) for venue in venues))
    write_keyed(connection, topics.tips, (stored_record(TIPS, tip) for tip in tips))


def search_page(client: Client, at: datetime) -> Reply:
    """The best recommendation of each venue, once the worker holds the whole street."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _holds_street(client.score(venues=_STREET.keys(), at=at)):
        if time.monotonic() > deadline:
            raise TimelyTipsError("the worker did not take up the stored tips")
        time.sleep(0.1)
    only = {"stance": ["recommends"]}
    return client.score(venues=_STREET.keys(), at=at, limit=1, min_tips=0, only=only, dropped=False)


def search_lines(reply: Reply) -> Iterator[str]:
    for found in sorted(reply.venues, key=lambda found: not found.open):
        venue, text, why = _STREET[str(found.id)], "", "" if found.open else "closed"
        if found.open and found.tips:
            text = venue.tips[int(str(found.tips[0].id).rpartition("/")[2])]
            why = "timely" if found.tips[0].verdict == "timely" else ""
        yield f"  {venue.name:<15} {text:<46} {click.style(why, dim=True) if why else ''}".rstrip()


def _holds_street(reply: Reply) -> bool:
    return all(
        found.open is not None and len(found.tips + found.dropped) == len(venue.tips)
        for found, venue in zip(reply.venues, _STREET.values(), strict=True)
    )
