"""`timely-tips publish`"""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import click
import msgspec

from timely_tips.cli.options.cluster import (
    cluster_options,
    create_topics_option,
    partitions_option,
    require_cluster,
)
from timely_tips.cli.options.common import json_option, option
from timely_tips.cli.options.files import encoding_option, files_argument, item_options
from timely_tips.cli.options.shouts import record_options
from timely_tips.cli.output.file_report import (
    held_back,
    left_out,
    raise_failures,
    store_items,
    take_shouts,
)
from timely_tips.cli.output.terminal import note, number_of, print_json
from timely_tips.files.intake import Intake
from timely_tips.files.ledger.ledger import Ledger
from timely_tips.files.reading import FileReader
from timely_tips.files.sending import ClusterDestination
from timely_tips.model.counting.summary import Summary
from timely_tips.state.formats import Record
from timely_tips.state.tips.records import TIPS, StoredKind
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.kafka.admin import ensure_optional_topics, ensure_topics_to_publish
from timely_tips.streams.kafka.keyed import write_keyed
from timely_tips.streams.kafka.topics import Cluster


@click.command()
@files_argument
@cluster_options
@item_options
@option("--again", is_flag=True, help="Also send rows that were sent or retracted before.")
@partitions_option
@create_topics_option
@record_options
@encoding_option
@json_option
def publish(
    files: tuple[str, ...],
    cluster: Cluster | None,
    item_files: dict[StoredKind, tuple[str, ...]],
    again: bool,
    partitions: int,
    create_topics: bool,
    rules: ShoutRules,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Send the shouts in each FILE to Kafka. - is standard input.

    Rows that were sent before are passed over, so it is safe to run this again.
    """
    if not (files or item_files):
        raise click.UsageError("Give FILE..., --tips FILE or --venues FILE.")
    cluster = require_cluster(cluster)

    def write(kind: StoredKind, batches: Iterator[list[Record]]) -> None:
        topic = cluster.topics.tips if kind == TIPS else cluster.topics.venues
        ensure_optional_topics(cluster, [topic], create_topics, partitions)
        write_keyed(cluster.connection, topic, chain.from_iterable(batches))

    reading = FileReader(rules, encoding, note)
    stored = store_items(item_files, reading, write)
    sent, facts = Summary(), {"already_published": 0}
    if files:
        ensure_topics_to_publish(cluster, create_topics, partitions)
        with closing(ClusterDestination(cluster, Ledger(), create_topics)) as destination:
            intake = Intake(destination, retracts=False, again=again)
            take_shouts(files, reading, intake)
        for line in _report(intake, cluster.topics.shouts):
            note(line)
        sent = intake.summary
        facts = {"retracted": intake.deleted, "already_published": intake.passed_over.total()}
    if as_json:
        print_json({**msgspec.structs.asdict(sent), **facts, **stored})
    raise_failures(reading)


def _report(intake: Intake, topic: str) -> Iterator[str]:
    sent = intake.summary
    yield f"Sent {number_of(sent.shouts, 'shout')} to {topic}."
    if known := intake.passed_over["known"]:
        yield f"{known:,} had been sent before; --again would send them anew, to count twice."
    yield from held_back(intake)
    if sent.without_hour:
        yield (
            f"{sent.without_hour:,} had no local hour. Such shouts count for seasons only, "
            "unless their times are UTC and the workers have --timezone."
        )
    yield from left_out(sent)
