from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from timely_tips.agents.live.cluster_tips import TemporaryCopy
from timely_tips.agents.live.settings_topic import read_settings
from timely_tips.cli.options.common import json_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, number_of, print_json, progress_bars
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.folder.backup import write_backup
from timely_tips.state.folder.counts import counts_in
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.records import MANIFEST, SEGMENT_PREFIX, parse_key
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.tips.folder import stored_in
from timely_tips.state.tips.records import KINDS, TIPS, VENUES
from timely_tips.state.tips.store import TipStore
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import kafka_errors, open_admin
from timely_tips.streams.kafka.keyed import OptionalTopic
from timely_tips.streams.kafka.log import LogReader
from timely_tips.streams.kafka.topics import Cluster


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@location_options
@json_option
def backup(file: Path, location: StateLocation, as_json: bool) -> None:
    """Save all counts, settings, tips and venues to FILE. Workers and `learn` can keep running.

    A worker's --data folder holds only the counts of its own partitions; --broker has all.
    """
    tips: TipStore | None
    with ExitStack() as stack:
        if cluster := location.cluster:
            stores = [stack.enter_context(changelog_copy(cluster, file.parent))]
            _note_denied_topics(cluster)
            settings = read_settings(cluster).stored()
            copy = TemporaryCopy(cluster, follow=False, parent=file.parent)
            tips = stack.enter_context(closing(copy)).store()
        elif stores := stack.enter_context(counts_in(location.folder())):
            settings, tips = location.settings(), stored_in(location.folder())
        else:
            raise TimelyTipsError(f"{location.folder()} holds no counts")
        shouts = write_backup(file, stores, settings, tips).shouts
        stored: dict[str, int] = {kind: tips.count(kind) if tips else 0 for kind in KINDS}
    note(f"Saved {contents(shouts, stored[TIPS], stored[VENUES], [*settings.values])} to {file}.")
    if as_json:
        sizes = {"shouts": shouts, "bytes": file.stat().st_size}
        print_json({**sizes, **stored, "settings": [*settings.values]})


def contents(shouts: int, tips: int, venues: int, settings: list[str]) -> str:
    """What a backup holds or adds, in words.

    >>> contents(1200, 1, 0, ["menu"])
    'the counts of 1,200 shouts, 1 tip and the menu'
    """
    *others, last = [
        f"the counts of {number_of(shouts, 'shout')}",
        *(number_of(count, thing) for count, thing in ((tips, "tip"), (venues, "venue")) if count),
        *(f"the {name}" for name in settings),
    ]
    return f"{', '.join(others)} and {last}" if others else last


@contextmanager
def changelog_copy(
    cluster: Cluster, beside: Path | None, with_counts: bool = True
) -> Iterator[SegmentStore]:
    """Without the counts, it still tells which segments there are, and what they sum up."""

    def kept(key: bytes, value: bytes | None) -> bytes | None:
        is_chunk = key.startswith(SEGMENT_PREFIX) and parse_key(key)[1] != MANIFEST
        return b"" if value and is_chunk and not with_counts else value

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
                    store.apply([(key, kept(key, value)) for _, key, value in entries])
        yield store


def _note_denied_topics(cluster: Cluster) -> None:
    with open_admin(cluster.connection) as admin:
        for name in (cluster.topics.settings, cluster.topics.tips, cluster.topics.venues):
            topic = OptionalTopic(admin, name)
            if not topic.look() and topic.is_denied:
                note(f"No ACL lets this user read {name}. If it exists, it is not in the backup.")
