"""The `phrase` command."""

import click

from timely_tips.cli.options import json_option, option
from timely_tips.cli.sources import Source, source_options
from timely_tips.cli.terminal import print_json
from timely_tips.model.language.codes import language_code
from timely_tips.model.places.regions import region_of


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@option("--lang", default="en", help="The language of the phrases.")
@option("--country", metavar="CC", help="Show the seasons of this country.")
@source_options
@json_option
def phrase(
    texts: tuple[str, ...], lang: str, country: str | None, source: Source, as_json: bool
) -> None:
    """Show phrases' weeks and years."""
    model, region = source.load().model, region_of(country, None, None, None)
    for text in texts:
        print_json(model.describe(text, language_code(lang), region))
