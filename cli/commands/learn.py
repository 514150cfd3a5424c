import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import msgspec

from timely_tips.cli.options.common import buffer_option, data_option, json_option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.files import file_options
from timely_tips.cli.options.shouts import shout_options
from timely_tips.cli.output.file_report import left_out, take_files
from timely_tips.cli.output.terminal import note, print_json, progress_bars
from timely_tips.files.bad_rows import BadRows
from timely_tips.files.learning import FileCounter
from timely_tips.files.shouts import FileOptions
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.learned import load_sketch, refresh_folder, save_sketch
from timely_tips.streams.decoders.shouts import ShoutRules


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@data_option(required=True, help="Where the counts and the model are kept.")
@shout_options
@file_options
@estimation_options
@buffer_option
@json_option
def learn(
    files: tuple[str, ...],
    data: Path,
    rules: ShoutRules,
    file_options: FileOptions,
    estimation: EstimationSettings,
    buffer_bytes: int,
    as_json: bool,
) -> None:
    """Count FILES of shouts into a folder, and refresh its model. - is standard input.

    Rows that were learned before are passed over, so it is safe to run this again. With no
    files, it only refreshes the model.
    """
    sys.setswitchinterval(0.0005)  # the counting thread needs the interpreter between kernels
    with learning_in(data) as store:
        sketch = load_sketch(data, warn=note)
        with closing(FileCounter(store, rules, sketch, BadRows(note))) as counter:
            failures = take_files(files, file_options, counter.count)
        if counter.summary.shouts:
            save_sketch(data, sketch)
        if len(failures) < len(files) or counter.summary.shouts or not files:
            with progress_bars() as bars:
                bars.add_task("Estimating", total=None)
                total = refresh_folder(data, store, estimation, buffer_bytes).summary.shouts
            for line in _report(counter.summary, counter.known, total):
                note(line)
            if as_json:
                added = msgspec.structs.asdict(counter.summary)
                print_json(added | {"already_learned": counter.known, "total_shouts": total})
    if failures:
        raise TimelyTipsError("\n".join(failures))


def _report(added: Summary, known: int, total: int) -> Iterator[str]:
    yield f"Counted {added.shouts:,} shouts. The model now has {total:,}."
    if known:
        yield f"{known:,} rows had been learned before."
    if added.without_hour:
        yield (
            f"{added.without_hour:,} shouts have no local hour, and count for seasons only. "
            "If their times are UTC, learn them into a new folder with --timezone."
        )
    yield from left_out(added)
