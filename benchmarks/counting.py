"""Counting, beside the peers and on other inputs."""

import json
import random
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import islice

import numpy as np
from endless import MILLION, endless_shouts

from peers.run import PEERS, run_counter_loop, run_peer
from stage import (
    SHOUTS,
    Stage,
    Times,
    clock_of,
    lines_of,
    median,
    report,
    rows_of,
    since,
    time_command,
)
from support.kafka import eventually, flags_of
from support.workers import Worker, await_shouts, run_json
from timely_tips.streams.kafka.connect import open_admin

WORDS = ["lunch", "coffee", "fireworks", "the", "tonight", "christmas"]
# The slow peers get the first shouts only, which favours them: their state stays small.
PEER_SHOUTS = {"kafka-streams": 50_000, "quix": 20_000, "faust": 3000}
_TUNED = "kafka-streams-tuned"
_TARGETS = {"The count role": 2, "A whole worker": 1.3}
_MOST_APART = 0.001  # the peers lack our rarest rules for times and words: see peers/README.md
_SURELY_PUBLISHED = 100  # mentions; a rarer word may come from too few authors to be in our model
WARM_UP, _PEER_WARM_UP = 30_000, 325_000
_UNTAGGED = '{"text": "Καλημέρα σε όλους", "created_at": "2026-03-06T08:00"}'.encode()


def against_tuned_peer(stage: Stage) -> None:
    _race(stage, _tagged_shouts())


def against_tuned_peer_for_long(stage: Stage) -> None:
    """The peer rewrites a phrase's whole row at each commit, so its cost grows with history."""
    tagged = (shout for shout in endless_shouts() if b'"lang":' in shout)
    _race(stage, list(islice(tagged, 5 * MILLION)))


def _race(stage: Stage, shouts: Sequence[bytes]) -> None:
    """The peer sums into a store that can be queried, so the whole worker is the fair match."""
    expected = _learned_counts(stage, shouts)
    ours = {"count": [], "count,refresh,score": []}
    theirs = []
    for _ in range(stage.runs):  # in turns, so that a noisy minute hits all alike
        for roles, runs in ours.items():
            checked = None if roles == "count" else expected
            runs.append(count_backlog(stage, shouts, roles=roles, expected=checked))
        theirs.append(_time_peer(stage, _TUNED, shouts, expected))
    report(f"{PEERS[_TUNED].title}, on {len(shouts):,} shouts", _rates(len(shouts), median(theirs)))
    for (name, target), runs in zip(_TARGETS.items(), ours.values(), strict=True):
        cpu, wall = (t / o for t, o in zip(median(theirs), median(runs), strict=True))
        result = f"{cpu:.2f}x in CPU, {wall:.2f}x in wall time: {_rates(len(shouts), median(runs))}"
        report(f"{name}, against it", result, f"{target}x", cpu >= target)


def against_other_peers(stage: Stage) -> None:
    shouts = _tagged_shouts()
    ours = count_backlog(stage, shouts)
    for name, size in PEER_SHOUTS.items():
        theirs = _time_peer(stage, name, shouts[:size], _learned_counts(stage, shouts[:size]))
        ratio = theirs.cpu / size / (ours.cpu / len(shouts))
        result = f"{ratio:.0f}x in CPU; on {size:,} shouts it does {_rates(size, theirs)}"
        report(f"Whole worker, against {PEERS[name].title}", result)


def _time_peer(stage: Stage, name: str, shouts: Sequence[bytes], expected: dict) -> Times:
    warm, topic = (
        stage.topic_of(shouts[-min(len(shouts) // 2, _PEER_WARM_UP) :]),
        stage.topic_of(shouts),
    )
    run = run_peer(name, stage.address, warm, topic, len(shouts), stage.folder, WORDS)
    _check(run.counts, expected, len(shouts))
    return Times(run.cpu_seconds, run.wall_seconds)


def other_inputs(stage: Stage) -> None:
    rng, rows = random.Random(0), rows_of(SHOUTS)
    sentences = rows_of("langid_short.jsonl.gz")
    cases = {
        "without `lang`": ([row | {"lang": None} for row in rows], 6, None),
        "1 partition": (rows, 1, None),
        "48 partitions": (rows, 48, None),
        "Japanese": (rows_of("shouts-tweets-ja.jsonl.gz"), 6, 70_000),
        "20 languages, without `lang`": (
            [row | {"text": rng.choice(sentences)["text"], "lang": None} for row in rows[::3]],
            6,
            90_000,
        ),
        "each shout at another place on Earth": (
            [
                row | {"lat": rng.uniform(-50, 65), "lon": rng.uniform(-180, 180), "country": None}
                for row in rows[::3]
            ],
            6,
            None,
        ),
    }
    for name, (case, partitions, target) in cases.items():
        values = [json.dumps(row, ensure_ascii=False).encode() for row in case]
        _report_worker(name, len(values), count_backlog(stage, values, partitions), target)


def from_files(stage: Stage) -> None:
    file, shouts = stage.folder / "shouts.jsonl", _tagged_shouts()
    file.write_bytes(b"\n".join(shouts))
    stage.learned()  # compiles the kernels, if this is the first run
    folders = [stage.new_folder() for _ in range(stage.runs)]
    ours = median(time_command("learn", file, "--data", folder) for folder in folders)
    loop = run_counter_loop(file, WORDS)
    _check(loop.counts, _counts_in("--data", folders[0]), len(shouts))
    cpu, wall = loop.cpu_seconds / ours.cpu, loop.wall_seconds / ours.wall
    result = f"{cpu:.1f}x in CPU, {wall:.1f}x in wall time ({ours.wall:.1f} s)"
    report("`learn`, against a `Counter` loop", result)
    sent = time_command("publish", file, *flags_of(stage.cluster()))
    report("`publish`", _rates(len(shouts), sent))


def count_backlog(
    stage: Stage,
    shouts: Sequence[bytes],
    partitions: int = 6,
    roles: str = "count,refresh,score",
    expected: dict | None = None,
) -> Times:
    """From the first shout until all are durable or, with every role, in the scorer's model."""
    cluster = stage.cluster(partitions)
    # Under another language, so that they are in no count that is checked.
    sample = map(json.loads, shouts[:: len(shouts) // WARM_UP])
    warm_up = [json.dumps(row | {"lang": "cy"}).encode() for row in sample]
    with stage.worker(cluster, "--roles", roles) as worker:
        stage.send(cluster.topics.shouts, [*warm_up, _UNTAGGED], partitions)
        await_all(worker, len(warm_up) + 1, roles)
        with stage.backlog(cluster.topics.shouts, shouts, partitions):
            start = clock_of(worker)
        await_all(worker, len(warm_up) + 1 + len(shouts), roles)
        await_estimates(worker)
        times = since(start, clock_of(worker))
        assert worker.metric("shouts_total") == len(warm_up) + 1 + len(shouts)
    assert expected is None or _counts_in(*flags_of(cluster)) == expected
    return times


def await_all(worker: Worker, shouts: int, roles: str = "", seconds: float = 900) -> None:
    """Watches Kafka, since asking the worker again and again would add to its time."""
    cluster = worker.ready().cluster
    if roles != "count":
        await_shouts(cluster, shouts, seconds)
        eventually(lambda: worker.metric("model_shouts") == shouts)
        return
    with closing(open_admin(cluster.connection)) as admin:
        group = cluster.topics.group("count")
        eventually(
            lambda: (
                sum(at.offset for at in admin.list_group_offsets(group)[group].values()) >= shouts
            ),
            seconds,
        )
    eventually(lambda: worker.metric("shouts_total") == shouts)


def await_estimates(worker: Worker) -> None:
    """With a long history, a model holds new counts before all its curves have followed them."""
    while worker.metric("phrases_waiting"):
        time.sleep(3)


def _tagged_shouts() -> list[bytes]:
    """The peers identify no languages."""
    return [line for line in lines_of(SHOUTS) if b'"lang":' in line]


def _learned_counts(stage: Stage, shouts: Sequence[bytes]) -> dict:
    folder, file = stage.new_folder(), stage.folder / "some.jsonl"
    file.write_bytes(b"\n".join(shouts))
    time_command("learn", file, "--data", folder)
    return _counts_in("--data", folder)


def _counts_in(*source: object) -> dict:
    found = {word: run_json("phrase", word, *source) for word in WORDS}
    return {word: [each["by_hour"], each["by_week"]] for word, each in found.items()}


def _check(theirs: dict, ours: dict, shouts: int) -> None:
    assert sum(theirs[""][1]) == shouts
    for word in WORDS:
        peers, own = np.concatenate(theirs[word]), np.concatenate(ours[word])
        if own.any() or sum(theirs[word][1]) >= _SURELY_PUBLISHED:
            apart = abs(peers - own).sum()
            assert apart <= _MOST_APART * own.sum(), f"{apart} of {own.sum()} differ for {word}"


def _rates(shouts: int, times: Times) -> str:
    return f"{shouts / times.cpu:,.0f} shouts a CPU-second, {shouts / times.wall:,.0f} a second"


def _report_worker(case: str, shouts: int, times: Times, target: int | None) -> None:
    goal = (f"{target:,}", shouts / times.cpu >= target) if target else ()
    report(f"Whole worker, {case}", _rates(shouts, times), *goal)
