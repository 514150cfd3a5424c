"""The options that stand for a request's fields when tips are ranked from the command line."""

from typing import Any

import click
from click.core import ParameterSource

from timely_tips.cli.options.common import Decorator, bundle, option


def _list_option(flag: str, help: str) -> Decorator:
    return option(flag, metavar="A,B,...", multiple=True, type=_CommaSeparated(), help=help)


class _CommaSeparated(click.types.StringParamType):
    envvar_list_splitter = ","  # not spaces: "ice cream" is one taste


def _fields(
    at: str | None,
    limit: int | None,
    min_tips: int | None,
    venue_timezone: str | None,
    **given: Any,
) -> dict[str, Any]:
    venue = {name: given.pop(name) for name in ("lat", "lon", "country")}
    user = {
        name: [item.strip() for value in values for item in value.split(",") if item.strip()]
        for name, values in given.items()
    }
    return {
        "at": float(at) if at and at.replace(".", "", 1).isdecimal() and len(at) > 8 else at,
        "venue": venue | {"timezone": venue_timezone},
        "user": user,
        "limit": limit,
        "min_tips": min_tips,
    }


_OPTIONS = dict(  # noqa: C408
    at=option("--at", metavar="TIME", help="The visit, such as 2026-03-06T08:30. [default: now]"),
    lat=option("--lat", type=click.FloatRange(-90, 90), help="The venue's latitude."),
    lon=option("--lon", type=click.FloatRange(-180, 180), help="The venue's longitude."),
    country=option("--country", metavar="CC", help="The venue's country, such as US."),
    venue_timezone=option("--venue-timezone", metavar="ZONE", help="The venue's IANA zone."),
    languages=_list_option("--languages", "The languages that the user reads."),
    tastes=_list_option("--tastes", "What the user likes."),
    dislikes=_list_option("--dislikes", "What the user dislikes."),
    friends=_list_option("--friends", "The author ids of the user's friends."),
    following=_list_option("--following", "The author ids that the user follows."),
    limit=option("--limit", type=click.IntRange(0), help="Keep at most this many tips."),
    min_tips=option(
        "--min-tips",
        type=click.IntRange(0),
        help="Refill up to this many from tips dropped for time. [default: 3]",
    ),
)
visit_options = bundle("visit", _fields, **_OPTIONS)


def visit_flag() -> str | None:
    """One of these options that was typed, if any was."""
    source_of = click.get_current_context().get_parameter_source
    typed = [name for name in _OPTIONS if source_of(name) is ParameterSource.COMMANDLINE]
    return "--" + typed[0].replace("_", "-") if typed else None
