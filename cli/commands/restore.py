from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

import click

from timely_tips.agents.live.cluster_tips import TemporaryCopy
from timely_tips.agents.live.settings_topic import read_settings, write_settings
from timely_tips.cli.commands.backup import changelog_copy, contents
from timely_tips.cli.options.cluster import create_topics_option, partitions_option
from timely_tips.cli.options.common import buffer_option, json_option
from timely_tips.cli.options.estimation import estimation_options
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.backup import Backup
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.kept_lists import keep_setting, kept_settings
from timely_tips.state.folder.learned import refresh_folder
from timely_tips.state.segments.records import parse_key, partition_of
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.settings.values import StoredSettings
from timely_tips.state.tips.folder import storing_in
from timely_tips.streams.kafka.admin import describe_topic, ensure_optional_topics, ensure_topics
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.keyed import write_keyed
from timely_tips.streams.kafka.log import LogWriter
from timely_tips.streams.kafka.topics import Cluster


@dataclass
class Restored:
    """What was not there before."""

    shouts: int = 0
    retracted: int = 0
    tips: int = 0
    venues: int = 0
    settings: list[str] = field(default_factory=list)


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
    """Add what FILE holds to a folder or a live cluster.

    History that is there already counts once. Settings, tips and venues that are there stay as
    they are, except that blocklists add up.
    """
    with Backup(file) as backup:
        if location.cluster:
            ensure_topics(location.cluster, create_topics, partitions)
            added = _restore_cluster(backup, location.cluster, create_topics)
        else:
            added = _restore_folder(backup, location.folder(), estimation, buffer_bytes)
    if added == Restored():
        note("Nothing was added: all that the backup holds is there already.")
    else:
        note(f"Restored {contents(added.shouts, added.tips, added.venues, added.settings)}.")
    if added.retracted:
        note(f"It also took back {number_of(added.retracted, 'retracted shout')}.")
    if as_json:
        print_json(asdict(added) | {"shouts_in_backup": backup.summary.shouts})


def _restore_folder(
    backup: Backup, folder: Path, estimation: EstimationSettings, buffer_bytes: int
) -> Restored:
    with learning_in(folder) as store:
        added = _add_segments(backup, store)
        for name, value in _new_settings(backup, kept_settings(folder)).items():
            keep_setting(folder, name, value)
            added.settings.append(name)
        for key, value in backup.fingerprints():
            # What the folder knows of its own files is only ever extended.
            if value.startswith(store.db.get(key) or b""):
                store.apply([(key, value)])
        for kind in backup.kinds():
            with storing_in(folder) as tips:
                before = tips.count(kind)
                for records in backup.stored(kind):
                    tips.apply(kind, tips.absent(kind, records))
                setattr(added, kind, tips.count(kind) - before)
        refresh_folder(folder, store, estimation, buffer_bytes)
    return added


def _restore_cluster(backup: Backup, cluster: Cluster, create_topics: bool) -> Restored:
    held = read_settings(cluster)
    settings = _new_settings(backup, held.stored())
    # First, so that no model is made of this history without its blocklist.
    for name, value in settings.items():
        records = held.to_block(value) if name == "blocklist" else held.to_set(name, value)
        write_settings(cluster, records, create_topics)
    with open_admin(cluster.connection) as admin:
        count = describe_topic(admin, cluster.topics.shouts).partitions
    with (
        changelog_copy(cluster, None, with_counts=False) as store,
        kafka_errors("write to the changelog"),
        closing(LogWriter(cluster.connection, cluster.topics.changelog)) as changelog,
    ):

        def send(key: bytes, value: bytes) -> None:
            changelog.write(partition_of(parse_key(key)[0].source) % count, [(key, value)])

        added = _add_segments(backup, store, send)
    added.settings = list(settings)
    with closing(TemporaryCopy(cluster, follow=False)) as copy:
        topics = {kind: getattr(cluster.topics, kind) for kind in backup.kinds()}
        ensure_optional_topics(cluster, topics.values(), create_topics)
        for kind, topic in topics.items():
            absent = (r for some in backup.stored(kind) for r in copy.store().absent(kind, some))
            setattr(added, kind, write_keyed(cluster.connection, topic, absent))
    return added


def _new_settings(backup: Backup, held: StoredSettings) -> dict[str, bytes]:
    saved = backup.settings()
    blocklist = saved.over(held).only(["blocklist"])
    wanted = {**saved.values, **held.values, **blocklist.values}
    return {name: value for name, value in wanted.items() if value != held.values.get(name)}


def _add_segments(
    backup: Backup, store: SegmentStore, send: Callable[[bytes, bytes], object] | None = None
) -> Restored:
    before = store.counted(store.sources())
    with progress_bars() as bars:
        for key, value in bars.track(backup.segments_missing_from(store), description="Restoring"):
            if send:
                send(key, value)
            store.apply([(key, value)])
    after = store.counted(store.sources())
    return Restored(max(after.shouts - before.shouts, 0), after.retracted - before.retracted)
