"""A scorer with millions of stored tips: catching up, memory, and a search page over HTTP."""

import json
import os
import random
import time
from contextlib import closing
from http.client import HTTPConnection

import numpy as np

from stage import Stage, clock_of, report, rows_of, since, time_command
from support.kafka import eventually, flags_of
from support.stored import held_by, store_tips, tip
from support.workers import Worker
from timely_tips.streams.kafka.admin import ensure_optional_topics
from timely_tips.streams.kafka.topics import Cluster

TIPS = int(os.environ.get("STORED_TIPS", "5000000"))
TIPS_A_VENUE, VENUES_A_PAGE = 50, 20
VENUES = TIPS // TIPS_A_VENUE
PAGES = min(300, VENUES // VENUES_A_PAGE)

_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_VENUE = b'{"lat": 42.36, "lon": -71.06, "category": "Restaurant", "hours": "Mo-Su 07:00-23:00"}'


def stored_tips(stage: Stage) -> None:
    cluster, backup = stage.cluster(), stage.folder / "backup.zip"
    time_command("backup", backup, "--data", stage.learned())
    time_command("restore", backup, *flags_of(cluster))
    with stage.worker(cluster, "--roles", "refresh,score") as worker:
        eventually(lambda: worker.metric("model_shouts") > 0, 300)
    _publish(stage, cluster)
    with stage.worker(cluster, "--roles", "score") as worker:
        start = clock_of(worker)
        while worker.http("/readyz")[0] != 200:
            assert worker.process.poll() is None, worker.log()
            time.sleep(0.5)
        took = since(start, clock_of(worker))
        eventually(lambda: worker.metric("stored_records", kind="tips") == TIPS)
        result = f"{took.wall:.0f} s, {took.cpu:.0f} s of CPU, start-up included"
        report(f"An empty scorer catches up with {TIPS:,} stored tips", result)
        _search_pages(worker)
        _edits(worker)
        peak, disk = worker.peak_megabytes("score"), worker.metric("rocksdb_size_bytes") / 1e6
        result = f"{peak:,} MB at its peak; {disk:,.0f} MB on disk"
        report("That scorer's memory", result, "1,000 MB", peak < 1000)


def _publish(stage: Stage, cluster: Cluster) -> None:
    """Real texts, each made unique by a word. A venue's tips arrive far apart, as in life."""
    topics, producer = cluster.topics, stage.producer()
    ensure_optional_topics(cluster, [topics.tips, topics.venues])
    starts = [
        json.dumps({name: row[name] for name in ("created_at", "likes", "text")})[:-2]
        for row in rows_of("tips-yelp-boston.jsonl.gz")
    ]
    for number in range(TIPS):
        key, word = f"{number * 2654435761 % 2**32:08x}", f"{number:x}".translate(_AS_LETTERS)
        rest = f' {word}","id":"{key}","venue_id":"v{number % VENUES}"}}'
        producer.produce(topics.tips, starts[number % len(starts)] + rest, key)
        if number < VENUES:
            producer.produce(topics.venues, _VENUE, f"v{number}")
        if number % 40_000 == 0:
            producer.flush()
    producer.flush()


def _search_pages(worker: Worker) -> None:
    venues = random.Random(0).sample(range(VENUES), PAGES * VENUES_A_PAGE)
    pages = [
        json.dumps(
            {
                "id": "page",
                "at": f"2026-03-06T{8 + page % 14:02}:30:00-05:00",
                "venues": [{"id": f"v{number}"} for number in venues[page::PAGES]],
                "limit": 1,
                "dropped": False,
            }
        )
        for page in range(PAGES)
    ]
    with closing(HTTPConnection("127.0.0.1", worker.port)) as http:

        def milliseconds(page: str) -> float:
            start = time.perf_counter()
            http.request("POST", "/score", page)
            reply = http.getresponse().read()
            took = time.perf_counter() - start
            assert [len(each["tips"]) for each in json.loads(reply)["venues"]] == [1] * 20
            return took * 1000

        first_seen = list(map(milliseconds, pages))
        seen_before = list(map(milliseconds, pages[-20:] * 15))
    for case, trips, target in (("first seen", first_seen, 40), ("seen before", seen_before, 10)):
        p50, p99 = np.percentile(trips, [50, 99])
        measure = f"Best tip of {VENUES_A_PAGE} venues of {TIPS_A_VENUE}, over HTTP, {case}"
        report(measure, f"p50 {p50:.1f} ms, p99 {p99:.1f} ms", f"p99 {target} ms", p99 <= target)


def _edits(worker: Worker) -> None:
    delays = []
    for venue in (f"moved-{number}" for number in range(20)):
        start = time.perf_counter()
        store_tips(worker.cluster, tip("wanderer", venue))
        while not held_by(worker, [venue])[venue]:
            time.sleep(0.01)
        delays.append(time.perf_counter() - start)
    result = f"at most {max(delays):.2f} s, of {len(delays)}"
    report("A moved tip, from connecting to reply", result, "2 s", max(delays) <= 2)
