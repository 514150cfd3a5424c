"""The `top` command."""

import time
from datetime import datetime

import click

from timely_tips.cli.options.common import json_option, option, timezone_option
from timely_tips.cli.options.listing import count_option, language_option, menu_only_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, print_json, print_table
from timely_tips.model.clock.local_time import zone_named
from timely_tips.model.ranking.request import Venue
from timely_tips.model.ranking.visit import visit_at


@click.command()
@option("--at", metavar="TIME", help="Such as 2026-03-06T08:30, or a date. [default: now]")
@option("--country", metavar="CC", help="Use the meal times and seasons of this country.")
@timezone_option
@language_option
@count_option
@menu_only_option
@location_options
@json_option
def top(
    at: str | None,
    country: str | None,
    timezone: str | None,
    language: int,
    limit: int,
    menu_only: bool,
    location: StateLocation,
    as_json: bool,
) -> None:
    """List the phrases that are most timely, and most in season.

    \b
    timely-tips top --data learned --at 2026-07-04T21:00 --country US
    """
    if at is None and timezone is None:
        at = datetime.now().isoformat(timespec="minutes")  # this machine's clock
    stamp = float(at) if at and at.isdecimal() and len(at) > len("20260306") else at
    zone = zone_named(timezone) if timezone else None
    visit = visit_at(stamp, time.time(), Venue(country=country), zone)
    model = location.load().model
    hour, region, day = visit.hour, visit.region, visit.moment.date()
    timely = [] if hour is None else model.top(hour, language, limit, menu_only, region, day)
    in_season = model.in_season(visit.week, region, language, limit, menu_only, day)
    if as_json:
        print_json({"timely": timely, "in_season": in_season})
        return
    for title, score, listed in (
        ("Timely", "timeliness", timely),
        ("In season", "seasonality", in_season),
    ):
        if listed:
            rows = [(each.phrase, f"{each.score:+.2f}", f"{each.mentions:,}") for each in listed]
            print_table(("phrase", score, "mentions"), rows, title)
    if not timely and not in_season:
        note("No phrase of that language favours this time and has enough shouts to be listed.")
