"""The `similar` command."""

import click

from timely_tips.cli.options.common import json_option
from timely_tips.cli.options.listing import count_option, menu_only_option, phrase_language_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, print_json, print_table


@click.command()
@click.argument("text")
@phrase_language_option
@count_option
@menu_only_option
@location_options
@json_option
def similar(
    text: str,
    language: int | None,
    limit: int,
    menu_only: bool,
    location: StateLocation,
    as_json: bool,
) -> None:
    """List the phrases with the most similar week, by Bhattacharyya coefficient.

    \b
    timely-tips similar lunch --data learned --menu-only
    """
    version = location.load()
    language = version.language_of(text) if language is None else language
    listed = version.model.similar(text, language, limit, menu_only)
    if as_json:
        print_json({"phrase": text, "similar": listed})
    elif listed:
        rows = [(each.phrase, f"{each.score:.3f}", f"{each.mentions:,}") for each in listed]
        print_table(("phrase", "similarity", "mentions"), rows)
    else:
        note("No other phrase of that language has a pattern and enough shouts to be listed.")
