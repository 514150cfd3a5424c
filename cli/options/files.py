"""Options of the commands that read files."""

import click

from timely_tips.cli.options.common import bundle, option
from timely_tips.cli.options.shouts import field_options
from timely_tips.files.columns import FileOptions
from timely_tips.streams.decoders.rules import ShoutRules

_FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True)


def _text_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding such as cp1252") from None
    return name


def _file_options(rules: ShoutRules, encoding: str | None) -> FileOptions:
    return FileOptions(rules.fields, rules.where, rules.date_order, rules.utc, encoding)


def _item_files(tips: tuple[str, ...], venues: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    return {kind: paths for kind, paths in (("venues", venues), ("tips", tips)) if paths}


files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, type=_FILE_OR_FOLDER)
encoding_option = option(
    "--encoding",
    metavar="NAME",
    callback=_text_encoding,
    help="Such as cp1252, for a file that is not UTF-8 and has no byte order mark.",
)
# For a file of tips or labels. The command gets `file_options`.
file_options = bundle("file_options", _file_options, rules=field_options, encoding=encoding_option)
# The command gets `item_files`: the paths given for each kind.
item_options = bundle(
    "item_files",
    _item_files,
    tips=option(
        "--tips", metavar="FILE", type=_FILE_OR_FOLDER, multiple=True, help="Store these tips."
    ),
    venues=option(
        "--venues", metavar="FILE", type=_FILE_OR_FOLDER, multiple=True, help="Store these venues."
    ),
)
