"""Run a peer in a process of its own, and return its times and counts."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from kafka import TopicPartition

from peers.cells import Counts
from peers.install import kafka_streams_classpath, quix_python
from peers.job import Job, PeerRun
from peers.tokeniser import BASELINE
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.child import Child
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_admin, open_consumer

__all__ = ["PEERS", "Peer", "PeerRun", "run_counter_loop", "run_peer"]

# A longer interval is cheaper, but the product changes a score within this time.
COMMIT_SECONDS = 10

_PATIENCE_SECONDS = 1200
_ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
_JAVA_OPTIONS = (
    "-Xms3g",
    "-Xmx3g",
    "-XX:+AlwaysPreTouch",
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
)


class Peer(NamedTuple):
    title: str
    command: Callable[[], list[str]]  # installs the peer if need be


def _java(variant: str) -> list[str]:
    return ["java", *_JAVA_OPTIONS, "-cp", kafka_streams_classpath(), "peers.Main", variant]


PEERS = {
    "kafka-streams": Peer("Kafka Streams, idiomatic", lambda: _java("idiomatic")),
    "kafka-streams-tuned": Peer("Kafka Streams, pre-aggregated", lambda: _java("pre-aggregated")),
    "quix": Peer("Quix Streams", lambda: [quix_python(), "-m", "peers.quix"]),
    "faust": Peer("Stock Faust", lambda: [sys.executable, "-m", "peers.stock_faust"]),
}


def run_peer(
    name: str,
    broker_address: str,
    warm_topic: str,
    topic: str,
    shouts: int,
    folder: Path,
    words: Sequence[str],
) -> PeerRun:
    """Count all of `topic` from fresh state. Only `<name>.log` is left in `folder`."""
    command = PEERS[name].command()
    connection = Connection(broker_address)
    if (held := _records_in(connection, topic)) != shouts:
        raise TimelyTipsError(f"{topic} holds {held:,} records, not {shouts:,}")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        job = Job(
            broker=broker_address,
            application=f"peer-{uuid.uuid4().hex[:12]}",
            warm_topic=warm_topic,
            warm_shouts=_records_in(connection, warm_topic),
            topic=topic,
            shouts=shouts,
            state=str(Path(scratch, "state")),
            commit_seconds=COMMIT_SECONDS,
            words=[BASELINE, *words],
        )
        job_file, result = Path(scratch, "job.json"), Path(scratch, "result.json")
        job_file.write_text(json.dumps(job._asdict()))
        child = Child([*command, str(job_file), str(result)], folder / f"{name}.log", _ENVIRONMENT)
        try:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(_PATIENCE_SECONDS)
        finally:
            child.kill()
            _delete_topics(connection, job.application)
        if not result.exists():
            raise TimelyTipsError(f"{PEERS[name].title} did not finish:\n{child.last_words()}")
        fields = json.loads(result.read_bytes())
    return PeerRun(**fields | {"counts": msgspec.convert(fields["counts"], Counts)})


def run_counter_loop(file: Path, words: Sequence[str]) -> PeerRun:
    """Time the whole process, on a JSON Lines file that is not compressed."""
    command = [sys.executable, "-m", "peers.counter_loop", str(file), BASELINE, *words]
    cpu, wall = _cpu_of_children(), time.perf_counter()
    output = subprocess.check_output(command, env=_ENVIRONMENT)
    cpu, wall = _cpu_of_children() - cpu, time.perf_counter() - wall
    return PeerRun(cpu, wall, msgspec.json.decode(output, type=Counts))


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _records_in(connection: Connection, topic: str) -> int:
    with closing(open_consumer(connection)) as consumer:
        partitions = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic) or ()]
        if not (records := sum(consumer.end_offsets(partitions).values())):
            raise TimelyTipsError(f"{topic} is missing or empty")
        return int(records)


def _delete_topics(connection: Connection, application: str) -> None:
    with closing(open_admin(connection)) as admin:
        if topics := [topic for topic in admin.list_topics() if application in topic]:
            admin.delete_topics(topics)
