from contextlib import closing
from pathlib import Path

import click

from timely_tips.cli.options.cluster import create_topics_option, partitions_option
from timely_tips.cli.options.common import buffer_option, json_option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.backup import backup_records, check_backup
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.learned import refresh_folder
from timely_tips.state.segments.records import SEGMENT_PREFIX, parse_key, partition_of
from timely_tips.streams.kafka.admin import describe_topic, ensure_topics
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.log import LogWriter


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@location_options
@partitions_option
@create_topics_option
@estimation_options
@buffer_option
@json_option
def restore(
    file: Path,
    location: StateLocation,
    partitions: int,
    create_topics: bool,
    estimation: EstimationSettings,
    buffer_bytes: int,
    as_json: bool,
) -> None:
    """Add the history in FILE to a folder or a live cluster. What is there already counts once."""
    summary = check_backup(file)
    with progress_bars() as bars:
        records = bars.track(backup_records(file), description="Restoring")
        if cluster := location.cluster:
            ensure_topics(cluster, create_topics, partitions)
            with open_admin(cluster.connection) as admin:
                count = describe_topic(admin, cluster.topics.shouts).partitions
            with (
                kafka_errors("write to the changelog"),
                closing(LogWriter(cluster.connection, cluster.topics.changelog)) as changelog,
            ):
                for key, value in records:
                    if key.startswith(SEGMENT_PREFIX):
                        partition = partition_of(parse_key(key)[0].source) % count
                        changelog.write(partition, [(key, value)])
        else:
            with learning_in(location.folder()) as store:
                for key, value in records:
                    # What the folder knows of its own files is only ever extended.
                    if key.startswith(SEGMENT_PREFIX) or value.startswith(store.db.get(key) or b""):
                        store.apply([(key, value)])
                refresh_folder(location.folder(), store, estimation, buffer_bytes)
    note(f"Restored the counts of {number_of(summary.shouts, 'shout')}.")
    if as_json:
        print_json({"shouts": summary.shouts})
