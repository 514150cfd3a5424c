"""`timely-tips publish`"""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import click
import msgspec

from timely_tips.cli.cluster_options import (
    cluster_options,
    create_topics_option,
    partitions_option,
    require_cluster,
)
from timely_tips.cli.file_options import file_options, files_argument
from timely_tips.cli.options import json_option, option
from timely_tips.cli.shout_options import shout_options
from timely_tips.cli.terminal import note, print_json, progress_bars
from timely_tips.model.counting.slots import NO_SLOT
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.admin import ensure_topics_to_publish
from timely_tips.streams.files.progress import file_name
from timely_tips.streams.files.rows import name_of
from timely_tips.streams.files.shouts import Batch, FileOptions, read_shouts
from timely_tips.streams.files.zones import with_local_time
from timely_tips.streams.publisher import FilePublisher
from timely_tips.streams.shouts import ShoutRules, decode_shouts
from timely_tips.streams.topics import Cluster

_BAD_ROWS_SHOWN = 100


class Report(msgspec.Struct):
    shouts: int = 0
    already_published: int = 0
    without_hour: int = 0
    skipped: Counter[str] = msgspec.field(default_factory=Counter)
    rejected: Counter[str] = msgspec.field(default_factory=Counter)


@click.command()
@files_argument
@cluster_options
@option("--again", is_flag=True, help="Send rows that were sent before. They will count twice.")
@partitions_option
@create_topics_option
@shout_options
@file_options
@json_option
def publish(
    files: tuple[str, ...],
    cluster: Cluster | None,
    again: bool,
    partitions: int,
    create_topics: bool,
    rules: ShoutRules,
    file_options: FileOptions,
    as_json: bool,
) -> None:
    """Send the shouts in each FILE to Kafka. - is standard input.

    Rows that were sent before are passed over, so it is safe to run this again.
    """
    cluster = require_cluster(cluster)
    ensure_topics_to_publish(cluster, create_topics, partitions)
    gc.freeze()  # sending makes several objects a row, and no cycles
    gc.set_threshold(200_000)
    report, failures = Report(), []
    with progress_bars() as bars:
        for file in files:
            bar = bars.add_task(name_of(file), total=None)
            batches = read_shouts(file, file_options)
            try:
                for batch in _publish(name_of(file), batches, cluster, again, rules, report):
                    bars.update(bar, completed=batch.progress, total=batch.progress and 1)
            except TimelyTipsError as error:
                failures.append(str(error))
    for line in _describe(report, cluster.topics.shouts):
        note(line)
    if as_json:
        print_json(report)
    if failures:
        raise TimelyTipsError("\n".join(failures))


def _publish(
    name: str,
    batches: Iterable[Batch],
    cluster: Cluster,
    again: bool,
    rules: ShoutRules,
    report: Report,
) -> Iterator[Batch]:
    """Publish one file, giving back each batch once it is committed."""
    publisher, is_usable = None, False
    with ExitStack() as stack:
        for batch in batches:
            # With no default zone, the rows that need it show as having no hour.
            decoded = decode_shouts(batch.values, rules._replace(timezone=None))
            bad = [(batch.lines[row], reason, why) for row, reason, why in decoded.rejects]
            bad += [(line, "unreadable", why) for line, why in batch.problems]
            _report_bad_rows(f"{name} {batch.unit}", sorted(bad), report)
            report.skipped.update(decoded.summary.skipped)
            is_usable = is_usable or len(decoded.rejects) < len(batch.values)

            left_out = {*decoded.skips, *(reject.position for reject in decoded.rejects)}
            sound = [value for row, value in enumerate(batch.values) if row not in left_out]
            if batch.values and not publisher:
                kin = file_name(batch.values[0])
                publisher = stack.enter_context(FilePublisher(cluster, kin, again))
            new = publisher.progress.new_rows(sound) if publisher else None
            if publisher and new:
                values = new.values.copy()
                for row in (decoded.shouts.hour_slots[new.positions] == NO_SLOT).nonzero()[0]:
                    if rules.timezone:
                        values[row] = with_local_time(values[row], rules.timezone)
                    report.without_hour += values[row] is new.values[row]
                publisher.send(new, values)
                report.shouts += len(values)
            report.already_published += len(sound) - (len(new.values) if new else 0)
            yield batch
    if not is_usable:
        raise TimelyTipsError(f"{name} has no usable row")


def _report_bad_rows(place: str, bad: list[tuple[int, str, str]], report: Report) -> None:
    for line, reason, message in bad:
        report.rejected[reason] += 1
        if report.rejected.total() <= _BAD_ROWS_SHOWN:
            note(f"{place} {line}: {message}")
        elif report.rejected.total() == _BAD_ROWS_SHOWN + 1:
            note("Further bad rows are only counted.")


def _describe(report: Report, topic: str) -> Iterator[str]:
    yield f"Sent {report.shouts:,} shouts to {topic}."
    if report.already_published:
        yield f"{report.already_published:,} had been sent before; --again would send them anew."
    if report.without_hour:
        yield (
            f"{report.without_hour:,} have no local hour. They count for seasons only, "
            "unless their times are UTC and the workers have --timezone."
        )
    for verb, reasons in (("Skipped", report.skipped), ("Rejected", report.rejected)):
        if reasons:
            yield f"{verb}: " + ", ".join(f"{n:,} {reason}" for reason, n in reasons.items())
