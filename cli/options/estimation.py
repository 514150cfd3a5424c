"""The options of every command that refreshes a model. The command gets `estimation`."""

from pathlib import Path

import click

from timely_tips.cli.options.common import bundle, option
from timely_tips.cli.output.terminal import note
from timely_tips.files.readers.rows import read_rows
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.priors.menu import NAME_COLUMNS, MenuEntry, parse_menu
from timely_tips.model.estimation.settings import ESTIMATORS, EstimationSettings
from timely_tips.state.folder.kept_lists import read_blocklist

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _settings(
    estimator: str, menus: tuple[Path, ...], blocklist: Path | None, max_phrases: int
) -> EstimationSettings:
    entries = tuple(entry for menu in menus for entry in read_menu(menu))
    blocked = read_blocklist(blocklist) if blocklist else ()
    return EstimationSettings(estimator, entries, blocked, max_phrases)


def read_menu(path: Path) -> tuple[MenuEntry, ...]:
    """A menu's entries. Rows that cannot be used are named on standard error."""
    rows = list(read_rows(path, NAME_COLUMNS))
    menu = parse_menu((row.where, row.fields) for row in rows if not row.problem)
    unreadable = [(row.where, row.problem) for row in rows if row.problem]
    for where, problem in (*unreadable, *menu.skipped):
        note(f"Skipped {where}: {problem}")
    if not menu.entries:
        raise TimelyTipsError(f"{path} has no usable row")
    return menu.entries


_estimator_option = option(
    "--estimator",
    type=click.Choice(ESTIMATORS),
    default=EstimationSettings.estimator,
    help="`poster` is the method exactly as published.",
)
_max_phrases_option = option(
    "--max-phrases",
    type=click.IntRange(1),
    default=EstimationSettings.max_phrases,
    help="The most phrases in a model, besides the menus'.",
)

estimator_options = bundle(
    "estimation", EstimationSettings, estimator=_estimator_option, max_phrases=_max_phrases_option
)
estimation_options = bundle(
    "estimation",
    _settings,
    estimator=_estimator_option,
    menus=option(
        "--menu", "menus", type=_FILE, multiple=True, help="A CSV of dishes and their meals."
    ),
    blocklist=option(
        "--blocklist", type=_FILE, help="Phrases to keep out of the model, one a line."
    ),
    max_phrases=_max_phrases_option,
)
