"""`timely-tips learn`"""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import click
import msgspec

from timely_tips.cli.options.common import buffer_option, data_option, json_option, option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.files import encoding_option, files_argument, item_options
from timely_tips.cli.options.shouts import record_options
from timely_tips.cli.output.file_report import (
    held_back,
    left_out,
    raise_failures,
    store_items,
    take_shouts,
)
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.files.intake import Intake
from timely_tips.files.learning import FolderDestination
from timely_tips.files.ledger.ledger import Ledger
from timely_tips.files.reading import FileReader
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.learned import load_sketch, refresh_folder, save_sketch
from timely_tips.state.formats import Record
from timely_tips.state.tips.folder import storing_in
from timely_tips.state.tips.records import StoredKind
from timely_tips.streams.decoders.rules import ShoutRules


@click.command()
@files_argument
@data_option(required=True, help="Where the counts and the model are kept.")
@item_options
@option("--again", is_flag=True, help="Count rows that were retracted.")
@record_options
@encoding_option
@estimation_options
@buffer_option
@json_option
def learn(
    files: tuple[str, ...],
    data: Path,
    item_files: dict[StoredKind, tuple[str, ...]],
    again: bool,
    rules: ShoutRules,
    encoding: str | None,
    estimation: EstimationSettings,
    buffer_bytes: int,
    as_json: bool,
) -> None:
    """Count each FILE of shouts into a folder, and refresh its model. - is standard input.

    Rows that were learned before are passed over, so it is safe to run this again. With no
    files, it only refreshes the model.
    """
    sys.setswitchinterval(0.0005)  # the counting thread needs the interpreter between kernels
    reading = FileReader(rules, encoding, note)
    with learning_in(data) as store:
        stored = store_items(item_files, reading, partial(_store, data))
        sketch = load_sketch(data, warn=note)
        with closing(FolderDestination(store, sketch, Ledger())) as folder:
            if files and (forgotten := folder.rows_forgotten()):
                note(
                    f"{data} has no record of which rows {forgotten:,} of its shouts were. "
                    "If those are in these files, they count twice: `retract` undoes that."
                )
            intake = Intake(folder, retracts=False, again=again)
            take_shouts(files, reading, intake)
        added = msgspec.structs.replace(intake.summary, languages=folder.languages)
        if added.shouts:
            save_sketch(data, sketch)
        if reading.files_read or added.shouts or not reading.failures:
            with progress_bars() as bars:
                bars.add_task("Estimating", total=None)
                commit = refresh_folder(data, store, estimation, buffer_bytes, warn=note)
            total = commit.summary.shouts
            if files or not item_files:
                for line in _report(intake, total):
                    note(line)
            if as_json:
                known = intake.passed_over.total()
                facts = {
                    "retracted": intake.deleted,
                    "already_learned": known,
                    "total_shouts": total,
                }
                print_json({**msgspec.structs.asdict(added), **facts, **stored})
    raise_failures(reading)


def _store(folder: Path, kind: StoredKind, batches: Iterator[list[Record]]) -> None:
    with storing_in(folder) as store:
        for records in batches:
            store.apply(kind, records)


def _report(intake: Intake, total: int) -> Iterator[str]:
    added = intake.summary
    yield f"Counted {number_of(added.shouts, 'shout')}. The model now has {total:,}."
    if known := intake.passed_over["known"]:
        yield f"{known:,} rows had been learned before."
    yield from held_back(intake)
    if added.without_hour:
        yield (
            f"{added.without_hour:,} shouts have no local hour, and count for seasons only. If "
            "their times are UTC, `retract` them, and learn them with --again and --timezone."
        )
    yield from left_out(added)
