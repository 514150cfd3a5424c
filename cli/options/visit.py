"""The options that stand for a request's fields when tips are ranked from the command line."""

from typing import Any, get_args

import click
from click.core import ParameterSource

from timely_tips.cli.options.common import Decorator, bundle, option
from timely_tips.model.ranking.request import Variant
from timely_tips.streams.messages.request_building import RequestFields


def _list_option(flag: str, help: str) -> Decorator:
    return option(flag, metavar="A,B,...", multiple=True, type=_CommaSeparated(), help=help)


class _CommaSeparated(click.types.StringParamType):
    envvar_list_splitter = ","  # not spaces: "ice cream" is one taste


def _fields(at: str | None, venue_timezone: str | None, **given: Any) -> RequestFields:
    def lists(*names: str) -> dict[str, list[str]]:
        items = {name: ",".join(given[name]).split(",") for name in names}
        return {name: list(filter(None, map(str.strip, items[name]))) for name in names}

    venue = {name: given[name] for name in ("lat", "lon", "country", "category", "hours")}
    only = lists("only_verdict", "only_stance")
    return {
        "at": float(at) if at and at.replace(".", "", 1).isdecimal() and len(at) > 8 else at,
        "venue": venue | {"timezone": venue_timezone},
        "user": lists("languages", "tastes", "dislikes", "friends", "following"),
        "limit": given["limit"],
        "min_tips": given["min_tips"],
        "only": {name.removeprefix("only_"): values for name, values in only.items() if values},
        "variant": given["variant"],
    }


_OPTIONS = dict(  # noqa: C408
    at=option("--at", metavar="TIME", help="The visit, such as 2026-03-06T08:30. [default: now]"),
    lat=option("--lat", type=click.FloatRange(-90, 90), help="The venue's latitude."),
    lon=option("--lon", type=click.FloatRange(-180, 180), help="The venue's longitude."),
    country=option("--country", metavar="CC", help="The venue's country, such as US."),
    venue_timezone=option("--venue-timezone", metavar="ZONE", help="The venue's IANA zone."),
    category=option("--category", metavar="NAME", help="The venue's category, such as Art Museum."),
    hours=option("--hours", metavar="TEXT", help="Its opening hours, such as Tu-Su 10:00-17:00."),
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
    only_verdict=_list_option("--only-verdict", "Keep only timely, neutral or untimely tips."),
    only_stance=_list_option("--only-stance", "Keep only these: recommends, warns, info."),
    variant=option(
        "--variant",
        type=click.Choice(get_args(Variant)),
        help="Rank without regard to time, or without what shouts taught.",
    ),
)
visit_options = bundle("visit", _fields, **_OPTIONS)


def visit_flag() -> str | None:
    """One of these options that was typed, if any was."""
    source_of = click.get_current_context().get_parameter_source
    typed = [name for name in _OPTIONS if source_of(name) is ParameterSource.COMMANDLINE]
    return "--" + typed[0].replace("_", "-") if typed else None
