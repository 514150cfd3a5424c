"""Scoring, refreshing and commands, with no broker."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial

import numpy as np

from stage import SHOUTS, Stage, lines_of, median, report, rows_of, time_command
from support.decoding import decode_shouts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import Changes
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.state.rocks import open_rocks, read_rocks
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.totals import Totals
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.messages.answering import Answerer


@cache
def requests_of(size: int) -> list[dict]:
    """Real tips with no `lang`, each in one request only, and a user who uses every signal."""
    rows = {row["text"]: row for row in rows_of("tips-yelp-boston.jsonl.gz")}.values()
    tips = [
        {key: row[key] for key in ("id", "text", "created_at", "likes")}
        | {"author_id": f"u{n % 99}"}
        for n, row in enumerate(sorted(rows, key=lambda row: row["venue_id"]))
    ][:: -1 if size == 1 else 1]
    user = {"languages": ["en"], "tastes": ["lobster roll", "cannoli"], "dislikes": ["oysters"]}
    return [
        {
            "id": "r",
            "at": f"2026-03-06T{8 + start // size % 15:02}:30:00-05:00",
            "tips": tips[start : start + size],
            "venue": {"lat": 42.36, "lon": -71.06, "country": "US"},
            "user": user | {"friends": ["u7"], "following": ["u9"]},
            "limit": 5,
        }
        for start in range(0, min(len(tips) - size, 3000 * size), size)
    ]


def scoring(stage: Stage) -> None:
    """A venue is weighed again at another hour, or once a delta has changed one of its terms."""
    version, after_few, after_many = _versions(stage, 100, 1000)
    for size in (50, 1, 1000):
        requests = requests_of(size)
        today = _payloads(requests)
        next_day = [payload.replace(b"2026-03-06T", b"2026-03-07T") for payload in today]
        cases = {
            "first seen": (version, today, 40_000),
            "seen before": (version, today, 200_000),
            "seen before, after a delta of 100 shouts": (after_few, today, 200_000),
            "seen before, after a delta of 1,000 shouts": (after_many, today, None),
            "seen before, at another hour": (after_many, next_day, None),
        }
        runs = []
        for _ in range(stage.runs + 1):
            answer_all = partial(_answer_all, Answerer(ScoringSettings()))
            runs.append([_cpu_seconds(partial(answer_all, *case[:2])) for case in cases.values()])
        medians = np.median(runs[1:], 0)
        for (case, (*_, target)), seconds in zip(cases.items(), medians, strict=True):
            rate = size * len(requests) / seconds
            goal = (f"{target:,}", rate >= target) if size == 50 and target else ()
            report(f"Scoring, {size} a request, {case}", f"{rate:,.0f} tips a CPU-second", *goal)


def refreshing(stage: Stage) -> None:
    with _totals(stage) as totals:
        estimator = Estimator(EstimationSettings())
        phrases = len(Model.from_snapshot(estimator.snapshot(totals)))
        seconds = _median_seconds(stage, lambda: estimator.snapshot(totals))
        report(f"Full refresh, {phrases:,} phrases", f"{seconds:.2f} s", "2 s", seconds <= 2)
        for shouts in (10, 1000):
            changes = _last_shouts(shouts)
            seconds = _median_seconds(stage, lambda new=changes: estimator.delta(totals, new))
            report(f"Refresh after {shouts:,} shouts", f"{seconds * 1000:.0f} ms")


def commands(stage: Stage) -> None:
    data = ("--data", stage.learned())
    for arguments, target in (
        (("--help",), 0.2),
        (("score", "Get the pancakes", "--at", "2026-03-06T08:30", *data), 1.5),
        (("phrase", "lunch", *data), 1.5),
        (("similar", "lunch", *data), None),
        (("top", "--at", "2026-03-06T08:30", *data), None),
        (("status", *data), None),
    ):
        wall = median(time_command(*arguments) for _ in range(2 * stage.runs + 1)).wall
        goal = (f"{target} s", wall <= target) if target else ()
        report(f"`timely-tips {arguments[0]}`", f"{wall:.2f} s", *goal)


@contextmanager
def _totals(stage: Stage) -> Iterator[Totals]:
    with (
        read_rocks(stage.learned() / "segments") as db,
        closing(open_rocks(stage.new_folder())) as pages,
    ):
        store, totals = SegmentStore(db), Totals(pages, 128 << 20)
        totals.follow(store, *store.sources())
        yield totals


def _last_shouts(number: int) -> Changes:
    batch = decode_shouts(lines_of(SHOUTS)[-number:], ShoutRules()).shouts
    return Changes([count(batch, AdmissionSketch())], np.empty(0, np.int64))


def _versions(stage: Stage, *shouts: int) -> list[ModelVersion]:
    """A snapshot, and then the model after each delta."""
    with _totals(stage) as totals:
        estimator = Estimator(EstimationSettings())
        models = [Model.from_snapshot(estimator.snapshot(totals))]
        for number in shouts:
            models.append(models[-1].with_delta(estimator.delta(totals, _last_shouts(number))))
    return list(map(ModelVersion, models))


def _payloads(requests: list[dict]) -> list[bytes]:
    return [json.dumps(request).encode() for request in requests]


def _answer_all(answerer: Answerer, version: ModelVersion, payloads: list[bytes]) -> None:
    assert not any(answerer.answer(each, version, time.time()).error for each in payloads)


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _median_seconds(stage: Stage, work: Callable[[], object]) -> float:
    return statistics.median(_cpu_seconds(work) for _ in range(stage.runs))
