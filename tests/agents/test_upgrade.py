"""A live deployment of format 1, upgraded one worker at a time, in the manual's order."""

import gzip
import shutil
import tarfile
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import unquote_to_bytes

from support.asking import ask, request_of
from support.kafka import eventually, flags_of, produce, require_kafka
from support.recount import recount
from support.workers import Worker, await_shouts, run_json
from timely_tips.state.segments.records import SEGMENT_PREFIX
from timely_tips.streams.broker.local import LocalBroker
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.log import LogWriter
from timely_tips.streams.kafka.topics import Cluster, Topics

FROZEN = Path(__file__).parents[1] / "state" / "format-1"
SHOUTS = gzip.decompress((FROZEN / "shouts.jsonl.gz").read_bytes()).splitlines()


def count_as_the_old_release(cluster):
    """Write SHOUTS to the changelog once more, in the very bytes of format 1."""
    with (
        zipfile.ZipFile(FROZEN / "backup.zip") as backup,
        closing(LogWriter(cluster.connection, cluster.topics.changelog)) as changelog,
    ):
        records = [(unquote_to_bytes(name), backup.read(name)) for name in backup.namelist()]
        changelog.write(0, [record for record in records if record[0].startswith(SEGMENT_PREFIX)])


def test_scorers_then_refreshers_then_counters(tmp_path):
    require_kafka()
    with tarfile.open(FROZEN / "deployment.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with ExitStack() as stack:
        broker = stack.enter_context(LocalBroker(tmp_path / "deployment" / "broker"))
        cluster = Cluster(Connection(broker.address), Topics("frozen"))

        def upgrade(role):
            folder = shutil.copytree(tmp_path / "deployment" / "worker", tmp_path / role)
            return stack.enter_context(Worker(cluster, folder, "--roles", role)).ready()

        def assert_serves(times):
            def reply():
                found = ask(cluster, request_of("dawnish", at="2026-03-06T06:30"))
                return found["model"]["shouts"] == times * len(SHOUTS) and found

            await_shouts(cluster, times * len(SHOUTS))
            assert eventually(reply)["tips"][0]["verdict"] == "timely"

        workers = [upgrade("score")]
        assert_serves(45)
        workers.append(upgrade("refresh"))
        count_as_the_old_release(cluster)
        assert_serves(46)
        workers.append(upgrade("count"))
        produce(cluster, cluster.topics.shouts, SHOUTS)
        assert_serves(47)

        found, once = run_json("phrase", "dawnish", *flags_of(cluster)), recount(SHOUTS)["dawnish"]
        assert found["by_hour"] == [47 * once["hour", hour] for hour in range(168)]
        assert not any(worker.metric("role_restarts_total") for worker in workers)
