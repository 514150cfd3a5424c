"""The options of the commands that list phrases."""

import click

from timely_tips.cli.options.common import option
from timely_tips.model.text.language_codes import UNKNOWN, language_code


def _language(_: click.Context, __: click.Parameter, tag: str | None) -> int | None:
    if tag and language_code(tag) == UNKNOWN and tag.lower() != "und":
        raise click.BadParameter(f"{tag!r} is not a language code such as en")
    return language_code(tag) if tag else None


language_option = option(
    "--lang", "language", default="en", callback=_language, help="The language of the phrases."
)
phrase_language_option = option(
    "--lang",
    "language",
    callback=_language,
    help="The language. By default, the one with most shouts of it, or a lexicon that lists it.",
)
count_option = option("--limit", type=click.IntRange(1), default=20, help="How many to list.")
menu_only_option = option(
    "--menu-only", is_flag=True, help="List only the menus' dishes, drinks and occasions."
)
