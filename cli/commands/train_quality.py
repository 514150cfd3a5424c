"""`timely-tips train-quality`: correct the quality model with a user's labels."""

from pathlib import Path
from typing import Any

import click

from timely_tips.cli.options.common import json_option, option
from timely_tips.cli.output.terminal import note, print_json, print_table
from timely_tips.files.readers.rows import read_rows
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.quality.labels import QualityExample, example_of
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.quality.training import assess, auc, cross_validate, retrain

MAX_ROWS = 100_000
_NOTED_PROBLEMS = 10


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@option(
    "--save",
    metavar="WEIGHTS",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the weights here, for --quality to load. Without it, only measure.",
)
@option(
    "--quality",
    metavar="WEIGHTS",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Start from these weights, not the shipped ones.",
)
@option("--encoding", help="The file's encoding, if it is not UTF-8.")
@json_option
def train_quality(
    file: str, save: Path | None, quality: Path | None, encoding: str | None, as_json: bool
) -> None:
    """Train the quality model on labelled tips.

    Each row of FILE has a `text` and a `quality`: high, medium, low, spam, or a number from 0 to
    1. The result is a correction to the shipped model, so a few rows are enough.
    """
    if save and not save.parent.is_dir():
        raise TimelyTipsError(f"cannot write {save}: there is no folder {save.parent}")
    if save and save.exists() and file != "-" and save.samefile(file):
        raise TimelyTipsError("--save names the file of labels, which it would overwrite")
    start = QualityModel.load(quality) if quality else QualityModel.shipped()
    examples, skipped = _read_examples(file, encoding)
    if save:
        save.write_bytes(retrain(start, examples).to_json())
    before = auc(examples, assess(start, examples).quality)
    after = None
    if before is not None:
        held_out = cross_validate(examples, lambda rest: retrain(start, rest))
        after = auc(examples, held_out.quality)
    report: dict[str, Any] = {
        "tips": len(examples),
        "skipped": skipped,
        "auc_before": before and round(before, 3),
        "auc_cross_validated": after and round(after, 3),
        "saved": save and str(save),
    }
    if as_json:
        print_json(report)
    else:
        print_table(list(report), [["-" if value is None else value for value in report.values()]])


def _read_examples(file: str, encoding: str | None) -> tuple[list[QualityExample], int]:
    """The usable rows, and how many others there were."""
    examples: list[QualityExample] = []
    skipped = 0
    for row in read_rows(file, ("text", "quality", "label"), encoding):
        try:
            if row.problem:
                raise TimelyTipsError(row.problem)
            examples.append(example_of(row.fields))
        except TimelyTipsError as error:
            skipped += 1
            if skipped <= _NOTED_PROBLEMS:
                note(f"Skipped {row.where}: {error}")
        if len(examples) > MAX_ROWS:
            raise TimelyTipsError(f"{file} has more than {MAX_ROWS:,} tips: train on a sample")
    if not examples:
        raise TimelyTipsError(f"{file} has no row with a `text` and a `quality`")
    return examples, skipped
