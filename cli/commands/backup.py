from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from timely_tips.cli.options.common import json_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.folder.backup import write_backup
from timely_tips.state.folder.counts import counts_in
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.log import LogReader
from timely_tips.streams.kafka.topics import Cluster


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@location_options
@json_option
def backup(file: Path, location: StateLocation, as_json: bool) -> None:
    """Save all counts to FILE. Workers and `learn` can keep running.

    A worker's --data folder holds only the partitions that it has counted; --broker has all.
    """
    with ExitStack() as stack:
        if location.cluster:
            stores = [stack.enter_context(_changelog_copy(location.cluster, file.parent))]
        elif not (stores := stack.enter_context(counts_in(location.folder()))):
            raise TimelyTipsError(f"{location.folder()} holds no counts")
        summary = write_backup(file, stores)
    note(f"Saved the counts of {number_of(summary.shouts, 'shout')} to {file}.")
    if as_json:
        print_json({"shouts": summary.shouts, "bytes": file.stat().st_size})


@contextmanager
def _changelog_copy(cluster: Cluster, beside: Path) -> Iterator[SegmentStore]:
    with open_admin(cluster.connection) as admin:
        describe_topic(admin, cluster.topics.changelog)
    with TemporaryDirectory(dir=beside) as scratch, closing(open_rocks(Path(scratch))) as db:
        store = SegmentStore(db)
        with (
            kafka_errors("read the changelog"),
            closing(LogReader(cluster.connection, cluster.topics.changelog)) as reader,
            progress_bars() as bars,
        ):
            reader.seek(reader.firsts())
            # Compaction may remove segments ahead of the reader; their merge is further on.
            for _ in range(2):
                for _, entries in bars.track(reader.read_to(reader.ends()), description="Reading"):
                    store.apply([(key, value) for _, key, value in entries])
        yield store
