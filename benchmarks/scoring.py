"""Scoring, refreshing and commands, with no broker."""

import json
import statistics
import time
from collections.abc import Callable
from contextlib import closing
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
from timely_tips.state.folder.layout import load_model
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
    """A venue that is asked about again is weighed again only at another hour or model."""
    version = load_model(stage.learned())
    for size in (50, 1, 1000):
        requests = requests_of(size)
        next_day = [each | {"at": each["at"].replace("-06T", "-07T")} for each in requests]
        cases = {
            "first seen": (_payloads(requests), 40_000),
            "seen before": (_payloads(requests), 200_000),
            "seen before, at another hour": (_payloads(next_day), None),
        }
        runs = []
        for _ in range(stage.runs + 1):
            answer_all = partial(_answer_all, Answerer(ScoringSettings()), version)
            runs.append([_cpu_seconds(partial(answer_all, each)) for each, _ in cases.values()])
        for (case, (_, target)), seconds in zip(cases.items(), np.median(runs[1:], 0), strict=True):
            rate = size * len(requests) / seconds
            goal = (f"{target:,}", rate >= target) if size == 50 and target else ()
            report(f"Scoring, {size} a request, {case}", f"{rate:,.0f} tips a CPU-second", *goal)


def refreshing(stage: Stage) -> None:
    with (
        read_rocks(stage.learned() / "segments") as db,
        closing(open_rocks(stage.new_folder())) as pages,
    ):
        store, totals = SegmentStore(db), Totals(pages, 128 << 20)
        totals.follow(store, *store.sources())
        estimator = Estimator(EstimationSettings())
        phrases = len(Model.from_snapshot(estimator.snapshot(totals)))
        seconds = _median_seconds(stage, lambda: estimator.snapshot(totals))
        report(f"Full refresh, {phrases:,} phrases", f"{seconds:.2f} s", "2 s", seconds <= 2)
        for shouts in (10, 1000):
            batch = decode_shouts(lines_of(SHOUTS)[-shouts:], ShoutRules()).shouts
            changes = Changes([count(batch, AdmissionSketch())], np.empty(0, np.int64))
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
