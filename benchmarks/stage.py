"""What every benchmark needs: the data, one broker, workers, and a way to report."""

import gzip
import json
import os
import resource
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil
from confluent_kafka import Producer

from support.data import FOLDER
from support.kafka import fresh_cluster
from support.topics import create
from support.workers import COMMAND, Worker
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.topics import Cluster

SHOUTS = "shouts-tweets-a.jsonl.gz"


class Times(NamedTuple):
    cpu: float
    wall: float


class Stage:
    def __init__(self, address: str, folder: Path, runs: int) -> None:
        self.address, self.folder, self.runs = address, folder, runs
        self._numbers = count()

    def new_folder(self) -> Path:
        return self.folder / f"run-{next(self._numbers)}"

    def cluster(self, partitions: int = 6) -> Cluster:
        cluster = fresh_cluster(self.address)
        ensure_topics(cluster, partitions=partitions)
        return cluster

    def worker(self, cluster: Cluster, *flags: str) -> Worker:
        """With the default settings."""
        return Worker(cluster, self.new_folder(), *flags, refresh_seconds=5)

    def topic_of(self, values: Sequence[bytes]) -> str:
        cluster = fresh_cluster(self.address)
        create(cluster, cluster.topics.shouts, 6)
        self.send(cluster.topics.shouts, values)
        return cluster.topics.shouts

    def send(self, topic: str, values: Iterable[bytes], partitions: int = 6) -> None:
        _send(self.producer(), topic, values, partitions)

    @contextmanager
    def backlog(self, topic: str, values: Iterable[bytes], partitions: int = 6) -> Iterator[None]:
        """Shouts that all appear when the block ends, so that producing them is not timed."""
        settings = {"transactional.id": topic, "transaction.timeout.ms": 900_000}
        producer = self.producer(**settings)
        producer.init_transactions()
        producer.begin_transaction()
        _send(producer, topic, values, partitions)
        yield
        producer.commit_transaction()

    def producer(self, **settings: object) -> Producer:
        defaults = {"bootstrap.servers": self.address, "linger.ms": 20, "log_level": 3}
        return Producer(defaults | {"compression.type": "lz4"} | settings)

    def learned(self) -> Path:
        folder = self.folder / "learned"
        if not folder.exists():
            time_command("learn", FOLDER / SHOUTS, "--data", folder)
        return folder


def _send(producer: Producer, topic: str, values: Iterable[bytes], partitions: int) -> None:
    for number, value in enumerate(values):
        producer.produce(topic, value, partition=number % partitions)
        if number % 50_000 == 0:
            producer.flush()
    producer.flush()


@cache
def lines_of(name: str) -> list[bytes]:
    return gzip.decompress((FOLDER / name).read_bytes()).splitlines()


def rows_of(name: str) -> list[dict]:
    return list(map(json.loads, lines_of(name)))


def processes_of(worker: Worker) -> list[psutil.Process]:
    supervisor = psutil.Process(worker.process.pid)
    return [supervisor, *supervisor.children()]


def clock_of(worker: Worker) -> Times:
    return Times(sum(sum(p.cpu_times()[:2]) for p in processes_of(worker)), time.perf_counter())


def since(start: Times, end: Times) -> Times:
    return Times(end.cpu - start.cpu, end.wall - start.wall)


def time_command(*arguments: object) -> Times:
    def clock() -> Times:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Times(usage.ru_utime + usage.ru_stime, time.perf_counter())

    start = clock()
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)
    return since(start, clock())


def median(runs: Iterable[Times]) -> Times:
    return Times(*map(statistics.median, zip(*runs, strict=True)))


def report(measure: str, result: str, target: str = "", met: bool | None = None) -> None:
    verdict = {None: "", True: "met", False: "MISSED"}[None if met is None else bool(met)]
    print(f"| {measure} | {result} | {target} | {verdict} |", flush=True)


def print_heading() -> None:
    print(f"{os.cpu_count()} cores, {psutil.virtual_memory().total >> 30} GB\n")
    print("| Measure | Result | Target | |\n|---|---|---|---|", flush=True)
