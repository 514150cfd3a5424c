"""Tell the user how reading their files goes, and which rows were left out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from timely_tips.cli.output.terminal import note, number_of, progress_bars
from timely_tips.files.decoding import DecodedFile
from timely_tips.files.intake import Intake
from timely_tips.files.readers.input_file import name_of
from timely_tips.files.reading import FileReader
from timely_tips.files.tips import ItemFiles
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.formats import Record
from timely_tips.state.tips.records import StoredKind
from timely_tips.streams.decoders.checked import Checked
from timely_tips.streams.decoders.decoder import Decoder


def take_shouts(paths: Sequence[str], reading: FileReader, intake: Intake) -> None:
    with progress_bars() as bars:

        def take(file: DecodedFile[Checked]) -> None:
            for progress in intake.take(file):
                bars.update(bar, completed=progress, total=progress and 1)

        for path in paths:
            bar = bars.add_task(name_of(path), total=None)
            reading.read(path, "shout", Decoder.check, take)


def store_items(
    item_files: Mapping[StoredKind, Sequence[str]],
    reading: FileReader,
    write: Callable[[StoredKind, Iterator[list[Record]]], None],
) -> dict[str, int]:
    """Store files of tips and venues, and return how many there were of each."""
    stored: dict[str, int] = {}
    for kind, paths in item_files.items():
        items = ItemFiles(kind, reading)
        with progress_bars() as bars:
            for path in paths:
                bars.add_task(name_of(path), total=None)
                items.store(path, partial(write, kind))
        stored[kind] = items.stored
        note(f"Stored {number_of(items.stored, kind.removesuffix('s'))}.")
        for line in left_out(items.left_out):
            note(line)
    return stored


def held_back(intake: Intake) -> Iterator[str]:
    """What `learn` and `publish` say of retractions."""
    if retracted := intake.passed_over["retracted"]:
        yield f"Left out {number_of(retracted, 'retracted row')}; --again would count them anew."
    if intake.deleted:
        yield f"Took back {number_of(intake.deleted, 'shout')} that had been deleted or changed."


def left_out(summary: Summary) -> Iterator[str]:
    for verb, reasons in (("Skipped", summary.skipped), ("Rejected", summary.rejected)):
        if reasons:
            yield f"{verb}: " + ", ".join(f"{n:,} {reason}" for reason, n in reasons.items())


def raise_failures(reading: FileReader) -> None:
    if reading.failures:
        raise TimelyTipsError("\n".join(reading.failures))
