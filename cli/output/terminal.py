"""Output. Results go to standard output; notes and progress go to standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
import msgspec

if TYPE_CHECKING:
    from rich.progress import Progress

# Control characters and direction overrides let text take over a terminal; surrogates break it.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " "))


def number_of(count: int, thing: str) -> str:
    """A count and its noun.

    >>> number_of(1, "shout"), number_of(1200, "shout")
    ('1 shout', '1,200 shouts')
    """
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if title:
        click.secho(printable(title), bold=True)
    table = Table(*columns, box=None, header_style="dim", pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """Bars that show on a terminal only, and take their descriptions as plain text."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    ) as bars:
        yield bars
