"""`timely-tips retract`"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, tzinfo
from pathlib import Path

import click

from timely_tips.cli.options.cluster import create_topics_option
from timely_tips.cli.options.common import buffer_option, json_option, option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.files import encoding_option, files_argument
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.options.shouts import record_options
from timely_tips.cli.output.file_report import left_out, raise_failures, take_shouts
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.files.intake import Intake
from timely_tips.files.learning import FolderDestination
from timely_tips.files.ledger.ledger import Ledger
from timely_tips.files.reading import FileReader
from timely_tips.files.sending import ClusterDestination
from timely_tips.files.span import ArrivalSpan, SpanRetraction
from timely_tips.model.clock.stamps import read_stamp
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.summary import Summary
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.layout import count_tables, no_model_error
from timely_tips.state.folder.learned import refresh_folder
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.kafka.admin import describe_topic, ensure_optional_topics
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.topics import Cluster


@click.command()
@files_argument
@location_options
@option("--arrived-since", metavar="TIME", help="Take back what reached the topic from then on.")
@option("--arrived-until", metavar="TIME", help="The end of that span, which is not included.")
@option("--dry-run", is_flag=True, help="Only count what would be taken back.")
@option("--again", is_flag=True, help="On a cluster, also take rows that were taken back before.")
@create_topics_option
@record_options
@encoding_option
@estimation_options
@buffer_option
@json_option
def retract(
    files: tuple[str, ...],
    location: StateLocation,
    arrived_since: str | None,
    arrived_until: str | None,
    dry_run: bool,
    again: bool,
    create_topics: bool,
    rules: ShoutRules,
    encoding: str | None,
    estimation: EstimationSettings,
    buffer_bytes: int,
    as_json: bool,
) -> None:
    """Take back the shouts in each FILE, or those that reached the shouts topic in a span.

    Give the options that the shouts were read with, such as --timezone. Nothing is taken back
    twice, so it is safe to run this again.
    """
    span = _span(arrived_since, arrived_until, rules.timezone)
    if bool(files) == bool(span):
        raise click.UsageError("Give either FILE... or --arrived-since and --arrived-until.")
    reading = FileReader(rules, encoding, note)
    done: Intake | SpanRetraction
    if cluster := location.cluster:
        with closing(_destination(cluster, create_topics, dry_run)) as destination:
            if span:
                done = SpanRetraction(cluster, destination, rules, again)
                _retract_span(done, span)
            else:
                done = Intake(destination, retracts=True, again=again)
                take_shouts(files, reading, done)
    elif span:
        raise click.UsageError("A span is read from the shouts topic: give --broker.")
    else:
        done = _retract_in(location.folder(), files, reading, estimation, buffer_bytes, dry_run)

    for line in _report(done.summary, done.passed_over, dry_run):
        note(line)
    if as_json:
        print_json(
            {
                "shouts": done.summary.shouts,
                "already_retracted": done.passed_over["retracted"],
                "not_learned": done.passed_over["unknown"],
                "skipped": done.summary.skipped,
                "rejected": done.summary.rejected,
                "dry_run": dry_run,
            }
        )
    if moved := done.passed_over["other_hour"]:
        reading.failures.append(
            f"{number_of(moved, 'row')} could not be taken back, having been counted in another "
            "hour. Give the --timezone, --utc and --field options that they were read with."
        )
    raise_failures(reading)


def _span(since: str | None, until: str | None, zone: tzinfo | None) -> ArrivalSpan | None:
    if not (since or until):
        return None
    if not (since and until):
        raise click.UsageError("Give both --arrived-since and --arrived-until.")
    moments = (read_stamp(stamp)[0] for stamp in (since, until))
    span = ArrivalSpan(*(moment.replace(tzinfo=moment.tzinfo or zone or UTC) for moment in moments))
    if span.since >= span.until:
        raise click.UsageError("--arrived-since must be earlier than --arrived-until.")
    return span


def _destination(cluster: Cluster, create_topics: bool, dry_run: bool) -> ClusterDestination:
    with open_admin(cluster.connection) as admin:
        describe_topic(admin, cluster.topics.shouts)  # a mistyped prefix must create nothing
    if not dry_run:
        ensure_optional_topics(cluster, [cluster.topics.published], create_topics)
    return ClusterDestination(cluster, Ledger(checks_clocks=True), create_topics, dry_run)


def _retract_span(retraction: SpanRetraction, span: ArrivalSpan) -> None:
    note(f"Reading what arrived from {span.since.isoformat()} until {span.until.isoformat()}.")
    with progress_bars() as bars:
        bars.add_task("Reading the topic", total=None)
        retraction.retract(span)
    if retraction.is_cut_short:
        note("The topic may have lost the span's first records. Retract those from a file.")
    if retraction.unread:
        note(
            f"The span also has {number_of(retraction.unread, 'record')} that could not be read "
            "here. Workers take back those that they can read."
        )


def _retract_in(
    folder: Path,
    files: tuple[str, ...],
    reading: FileReader,
    estimation: EstimationSettings,
    buffer_bytes: int,
    dry_run: bool,
) -> Intake:
    if not count_tables(folder):
        raise no_model_error(folder)
    with learning_in(folder) as store:
        ledger = Ledger(checks_clocks=True)
        with closing(FolderDestination(store, AdmissionSketch(), ledger, dry_run)) as destination:
            intake = Intake(destination, retracts=True, again=False)
            take_shouts(files, reading, intake)
        # Also with nothing new: the run before may have died between its counts and its model.
        if not dry_run and (intake.summary.shouts or intake.passed_over["retracted"]):
            with progress_bars() as bars:
                bars.add_task("Estimating", total=None)
                refresh_folder(folder, store, estimation, buffer_bytes)
    return intake


def _report(summary: Summary, passed_over: Mapping[str, int], dry_run: bool) -> Iterator[str]:
    yield f"{'Would take' if dry_run else 'Took'} back {number_of(summary.shouts, 'shout')}."
    if before := passed_over.get("retracted"):
        yield f"{before:,} had been taken back before."
    if unknown := passed_over.get("unknown"):
        yield f"{unknown:,} had never been learned here."
    yield from left_out(summary)
