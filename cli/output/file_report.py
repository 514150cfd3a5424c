"""Tell the user how reading their files goes, and which rows were left out."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from timely_tips.cli.output.terminal import progress_bars
from timely_tips.files.readers.rows import name_of
from timely_tips.files.shouts import Batch, FileOptions, read_shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError


def left_out(summary: Summary) -> Iterator[str]:
    for verb, reasons in (("Skipped", summary.skipped), ("Rejected", summary.rejected)):
        if reasons:
            yield f"{verb}: " + ", ".join(f"{n:,} {reason}" for reason, n in reasons.items())


def take_files(
    files: Sequence[str],
    options: FileOptions,
    take: Callable[[str, Iterable[Batch]], Iterable[Batch]],
) -> list[str]:
    """Pass each file's name and batches through `take`, and return why any files failed."""
    failures = []
    with progress_bars() as bars:
        for file in files:
            bar = bars.add_task(name_of(file), total=None)
            try:
                for batch in take(name_of(file), read_shouts(file, options)):
                    bars.update(bar, completed=batch.progress, total=batch.progress and 1)
            except TimelyTipsError as error:
                failures.append(str(error))
    return failures
