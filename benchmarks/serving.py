"""Round trips and freshness, as a plain kafka-python program sees them."""

import json
import multiprocessing
import random
import string
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from threading import Event, Thread

import numpy as np
from kafka import TopicPartition

from scoring import requests_of
from stage import SHOUTS, Stage, lines_of, report, time_command
from support.kafka import eventually, flags_of
from support.workers import Worker
from timely_tips.streams.broker.child import Child
from timely_tips.streams.client import Client
from timely_tips.streams.kafka.connect import open_consumer, open_producer
from timely_tips.streams.kafka.topics import Cluster

TRIPS = 1000
LOAD = 20_000  # shouts a second


class Caller(ExitStack):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self._topics = cluster.topics
        self._producer = self.enter_context(open_producer(cluster.connection))
        self._consumer = self.enter_context(open_consumer(cluster.connection))
        self._consumer.assign([TopicPartition(self._topics.replies, n) for n in range(6)])
        self._consumer.poll(500)

    def ask(self, request: dict) -> bytes:
        key = uuid.uuid4().hex
        value = json.dumps(request | {"id": key}).encode()
        self._producer.send(self._topics.requests, value, key=key.encode())
        while True:
            for records in self._consumer.poll(1000).values():
                for record in records:
                    if record.key == key.encode():
                        return record.value


def round_trips(stage: Stage) -> None:
    pages, echoed = requests_of(50)[:200], stage.cluster()
    echo = [sys.executable, str(Path(__file__).with_name("echo.py")), stage.address]
    with ExitStack() as stack:
        child = Child(
            [*echo, echoed.topics.requests, echoed.topics.replies], stage.folder / "echo.log"
        )
        stack.callback(child.kill)
        cluster, worker = stack.enter_context(serving_worker(stage))
        bare, caller = map(stack.enter_context, (Caller(echoed), Caller(cluster)))
        for each in (bare, caller):  # the broker's compiler needs this too
            _timed(each.ask, requests_of(1), 3000)
        _report("50 tips, all first seen", _timed(caller.ask, pages, len(pages)))
        turns = [[_timed(each.ask, pages, 100) for each in (bare, caller)] for _ in range(20)]
        floor, ours = (_percentiles(np.concatenate(side)) for side in zip(*turns, strict=True))
        result = "p50 {:.1f} ms, p99 {:.1f} ms: {:.2f}x and {:.2f}x".format(*ours, *ours / floor)
        report("Round trip, 50 tips, against an echo", result, "2x", (ours <= 2 * floor).all())
        _report("1 tip", _timed(caller.ask, requests_of(1)))
        _report("1,000 tips", _timed(caller.ask, requests_of(1000), 100))

        with Client(stage.address, cluster.topics.prefix) as client:
            trips = _timed(lambda page: client.score(page["tips"], at=page["at"]), pages)
            _report("50 tips, `Client`", trips[1:])
        with closing(HTTPConnection("127.0.0.1", worker.port)) as http:

            def post(page: dict) -> None:
                http.request("POST", "/score", json.dumps(page))
                http.getresponse().read()

            _report("50 tips, POST /score", _timed(post, pages))

        with _beside(_ask_large, cluster):
            _report("50 tips, beside 1,000-tip requests", _timed(caller.ask, pages))
        with _beside(partial(_shout, LOAD), cluster):
            trips = _timed(caller.ask, pages, 3000, pause=0.005)
            _report(f"50 tips, while {LOAD:,} shouts a second arrive", trips, p99_target=25)
        freshness_under_load(cluster, worker, LOAD)


def freshness_under_load(
    cluster: Cluster, worker: Worker, shouts_a_second: int, seconds: int = 30
) -> None:
    with Caller(cluster) as caller, _beside(partial(_shout, shouts_a_second), cluster):
        _freshness(caller, cluster, f"at {shouts_a_second:,} a second", worker, seconds)


def freshness(stage: Stage) -> None:
    with serving_worker(stage) as (cluster, worker), Caller(cluster) as caller:
        _freshness(caller, cluster, "on a quiet stream", worker)


def rolling_restart(stage: Stage) -> None:
    with (
        serving_worker(stage) as (cluster, first),
        stage.worker(cluster) as second,
        Caller(cluster) as caller,
    ):

        def restart() -> None:
            for worker in (first, second):
                worker.stop()
                worker.start().ready()

        second.ready()
        restarting, trips = Thread(target=restart), []
        restarting.start()
        while restarting.is_alive():
            trips += _timed(caller.ask, requests_of(50)[:20], 20, pause=0.01)
        _report("50 tips, during a rolling restart", trips)


@contextmanager
def serving_worker(stage: Stage) -> Iterator[tuple[Cluster, Worker]]:
    cluster, backup = stage.cluster(), stage.folder / "backup.zip"
    time_command("backup", backup, "--data", stage.learned())
    time_command("restore", backup, *flags_of(cluster))
    with stage.worker(cluster) as worker:
        eventually(lambda: worker.metric("model_shouts") > 0, 120)
        yield cluster, worker.ready()


def _freshness(
    caller: Caller, cluster: Cluster, case: str, worker: Worker, seconds: int = 30
) -> None:
    """Plant a new word every half second, and see when each first has a score."""
    waiting: dict[str, float] = {}
    delays: list[float] = []
    with open_producer(cluster.connection) as producer:
        for step in range(10 * seconds + 700):
            if step % 5 == 0 and step < 10 * seconds:
                # No digits, since a run of them is a telephone number and never a word.
                word = "fresh" + "".join(random.choices(string.ascii_lowercase, k=16))
                for user in range(60):
                    at = f"2025-03-{1 + user % 28:02}T0{3 + user % 2}:00"
                    shout = {"text": word, "created_at": at, "lang": "en", "user_id": user}
                    producer.send(cluster.topics.shouts, json.dumps(shout).encode())
                waiting[word] = time.perf_counter()
            if not waiting and step >= 10 * seconds:
                break
            tips = [{"id": word, "text": word, "lang": "en"} for word in waiting]
            reply = json.loads(caller.ask({"at": "2026-03-06T03:30", "tips": tips}))
            for tip in reply["tips"] + reply["dropped"]:
                if tip["timeliness"]:
                    delays.append(time.perf_counter() - waiting.pop(tip["id"]))
            time.sleep(0.1)
    assert worker.metric("role_restarts_total") == 0, worker.log()
    delays += [time.perf_counter() - planted for planted in waiting.values()]  # at least
    p50, p99 = np.percentile(delays, [50, 99])
    result = f"p50 {p50:.1f} s, p99 {p99:.1f} s, longest {max(delays):.1f} s"
    report(f"Shout to changed score, {case}", result, "10 s", p99 <= 10)


@contextmanager
def _beside(work: Callable[[Cluster, Event], None], cluster: Cluster) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    started = context.Event()
    process = context.Process(target=work, args=(cluster, started))
    process.start()
    try:
        started.wait()
        time.sleep(2)
        yield
        assert process.is_alive()
    finally:
        process.kill()


def _ask_large(cluster: Cluster, started: Event) -> None:
    with Caller(cluster) as caller:
        for request in cycle(requests_of(1000)):
            caller.ask(request)
            started.set()
            time.sleep(0.1)


def _shout(shouts_a_second: int, cluster: Cluster, started: Event) -> None:
    producer = Stage(cluster.connection.brokers, Path(), 0).producer()
    shouts = cycle(random.Random(0).sample(lines_of(SHOUTS), 600_000))
    started.set()
    due = time.monotonic()
    while True:
        for shout in islice(shouts, shouts_a_second // 50):
            producer.produce(cluster.topics.shouts, shout)
        producer.poll(0)
        due += 1 / 50
        time.sleep(max(due - time.monotonic(), 0))


def _timed(
    ask: Callable[[dict], object], requests: Sequence[dict], trips: int = TRIPS, pause: float = 0
) -> list[float]:
    seconds = []
    for request in islice(cycle(requests), trips):
        start = time.perf_counter()
        ask(request)
        seconds.append(time.perf_counter() - start)
        time.sleep(pause)
    return seconds


def _percentiles(seconds: Sequence[float]) -> np.ndarray:
    return np.percentile(seconds, [50, 99]) * 1000


def _report(case: str, seconds: Sequence[float], p99_target: float | None = None) -> None:
    p50, p99 = _percentiles(seconds)
    goal = (f"p99 {p99_target} ms", p99 <= p99_target) if p99_target else ()
    result = f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, longest {max(seconds) * 1000:.0f} ms"
    report(f"Round trip, {case}", result, *goal)
