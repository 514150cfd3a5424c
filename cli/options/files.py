"""Options of the commands that read files. The command gets `file_options`."""

import click

from timely_tips.cli.options.common import bundle, option
from timely_tips.files.columns import FileOptions

files_argument = click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
)


def _text_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding such as cp1252") from None
    return name


file_options = bundle(
    "file_options",
    FileOptions,
    text_column=option("--text-column", metavar="NAME", help="The column that holds the text."),
    time_column=option("--time-column", metavar="NAME", help="The column that holds the time."),
    date_order=option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read 03/04/2025: day first, month first or year first.",
    ),
    utc=option("--utc", is_flag=True, help="Times with no offset are UTC, not wall-clock time."),
    encoding=option(
        "--encoding",
        metavar="NAME",
        callback=_text_encoding,
        help="Such as cp1252, for a file that is not UTF-8 and has no byte order mark.",
    ),
)
