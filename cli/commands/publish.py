"""`timely-tips publish`"""

from collections.abc import Iterator

import click
import msgspec

from timely_tips.cli.options.cluster import (
    cluster_options,
    create_topics_option,
    partitions_option,
    require_cluster,
)
from timely_tips.cli.options.common import json_option, option
from timely_tips.cli.options.files import file_options, files_argument
from timely_tips.cli.options.shouts import shout_options
from timely_tips.cli.output.file_report import left_out, take_files
from timely_tips.cli.output.terminal import note, number_of, print_json
from timely_tips.files.bad_rows import BadRows
from timely_tips.files.sending import FileSender
from timely_tips.files.shouts import FileOptions
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.decoders.checks import ShoutRules
from timely_tips.streams.kafka.admin import ensure_topics_to_publish
from timely_tips.streams.kafka.topics import Cluster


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
    sender = FileSender(cluster, rules, again, BadRows(note))
    failures = take_files(files, file_options, sender.send)
    for line in _describe(sender.summary, sender.known, cluster.topics.shouts):
        note(line)
    if as_json:
        print_json(msgspec.structs.asdict(sender.summary) | {"already_published": sender.known})
    if failures:
        raise TimelyTipsError("\n".join(failures))


def _describe(sent: Summary, known: int, topic: str) -> Iterator[str]:
    yield f"Sent {number_of(sent.shouts, 'shout')} to {topic}."
    if known:
        yield f"{known:,} had been sent before; --again would send them anew."
    if sent.without_hour:
        yield (
            f"{sent.without_hour:,} had no local hour. Such shouts count for seasons only, "
            "unless their times are UTC and the workers have --timezone."
        )
    yield from left_out(sent)
