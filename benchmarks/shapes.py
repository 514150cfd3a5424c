"""The count role on topics with their own schema, against the plain shape."""

import json
from collections.abc import Sequence
from datetime import datetime

from counting import WARM_UP, await_all
from stage import SHOUTS, Stage, Times, clock_of, median, report, rows_of, since
from support.records import NESTED_FLAGS, LocalRegistry, nested


def other_shapes(stage: Stage, most: int = 300_000) -> None:
    rows = [row | {"lang": row.get("lang") or "en"} for row in rows_of(SHOUTS)[:most]]
    plain = _cpu_seconds(stage, [json.dumps(row, ensure_ascii=False).encode() for row in rows])
    report("Counting plain shouts", f"{len(rows) / plain:,.0f} shouts a CPU-second")
    with LocalRegistry() as registry:
        with_registry = [*NESTED_FLAGS, "--schema-registry", registry.url]
        shapes = [
            ("Unix times and a zone", _in_unix_time, [], None),
            ("Nested JSON with `--field`", nested, NESTED_FLAGS, 0.7),
            ("The same in Avro", registry.avro, with_registry, 0.4),
        ]
        for title, encode, flags, target in shapes:
            share = plain / _cpu_seconds(stage, list(map(encode, rows)), *flags)
            goal = (f"{target:.0%}", share >= target) if target else ()
            report(title, f"{share:.0%} of that", *goal)


def _in_unix_time(row: dict) -> bytes:
    seconds = int(datetime.fromisoformat(row["created_at"]).timestamp())
    changes = {"created_at": seconds, "timezone": "America/Chicago"}
    return json.dumps(row | changes, ensure_ascii=False).encode()


def _cpu_seconds(stage: Stage, records: Sequence[bytes], *flags: str) -> float:
    def run() -> Times:
        cluster, warm_up = stage.cluster(), records[:WARM_UP]
        with stage.worker(cluster, "--roles", "count", *flags) as worker:
            stage.send(cluster.topics.shouts, warm_up)
            await_all(worker, len(warm_up), "count")
            with stage.backlog(cluster.topics.shouts, records, 6):
                start = clock_of(worker)
            await_all(worker, len(warm_up) + len(records), "count")
            times = since(start, clock_of(worker))
            assert worker.metric("shouts_total") == len(warm_up) + len(records)
        return times

    return median(run() for _ in range(stage.runs)).cpu
