"""The options of every command that refreshes a model. The command gets `estimation`."""

from collections.abc import Iterator
from pathlib import Path

import click

from timely_tips.cli.options.common import bundle, option
from timely_tips.cli.output.terminal import note
from timely_tips.files.readers.rows import read_rows
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.estimation.priors.menu import NAME_COLUMNS, MenuEntry
from timely_tips.model.estimation.settings import ESTIMATORS, EstimationSettings
from timely_tips.state.folder.kept_lists import read_blocklist

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _settings(
    estimator: str, menus: tuple[Path, ...], blocklist: Path | None, max_phrases: int
) -> EstimationSettings:
    entries = tuple(entry for menu in menus for entry in _read_menu(menu))
    blocked = read_blocklist(blocklist) if blocklist else ()
    return EstimationSettings(estimator, entries, blocked, max_phrases)


def _read_menu(path: Path) -> list[MenuEntry]:
    if entries := list(_usable_entries(path)):
        return entries
    raise TimelyTipsError(f"{path} has no usable row")


def _usable_entries(path: Path) -> Iterator[MenuEntry]:
    for row in read_rows(path, NAME_COLUMNS):
        try:
            if row.problem:
                raise InvalidInputError("invalid_menu", row.problem)
            yield MenuEntry.parse(row.fields)
        except InvalidInputError as error:
            note(f"Skipped {row.where}: {error}")


estimation_options = bundle(
    "estimation",
    _settings,
    estimator=option(
        "--estimator",
        type=click.Choice(ESTIMATORS),
        default=EstimationSettings.estimator,
        help="`poster` is the method exactly as published.",
    ),
    menus=option(
        "--menu", "menus", type=_FILE, multiple=True, help="A CSV of dishes and their meals."
    ),
    blocklist=option(
        "--blocklist", type=_FILE, help="Phrases to keep out of the model, one a line."
    ),
    max_phrases=option(
        "--max-phrases",
        type=click.IntRange(1),
        default=EstimationSettings.max_phrases,
        help="The most phrases in a model, besides the menus'.",
    ),
)
