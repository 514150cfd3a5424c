"""Ten million shouts through one worker, and a week's trickle through one partition."""

import shutil
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from threading import Event, Thread

import msgspec
import numpy as np
import psutil

from counting import await_all
from stage import SHOUTS, Stage, clock_of, lines_of, processes_of, report, rows_of, since
from support.kafka import eventually
from support.workers import Worker, await_shouts
from timely_tips.model.arrays import factorised
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts

MILLION = 1_000_000


def endless_shouts() -> Iterator[bytes]:
    """A Markov chain over the real shouts. Half of the words seen only once come out as new ones.

    So the vocabulary grows for ever at half the rate at which the real one still grows.
    """
    rng, rows = np.random.default_rng(0), rows_of(SHOUTS)
    texts = [row["text"].split() or ["."] for row in rows]
    written, spellings = factorised(word for text in texts for word in text)
    ids = factorised(word.lower().strip('.,!?:"()') for word in written)[1][spellings]
    spelled = np.array(written, object)
    by_word, uses = ids.argsort(), np.bincount(ids)
    first_use = uses.cumsum() - uses
    lengths = np.array(list(map(len, texts)))
    while True:
        chosen = rng.integers(len(rows), size=100_000)
        sizes = lengths[chosen].clip(max=40)
        starts = sizes.cumsum() - sizes
        walk = np.empty(sizes.sum(), np.int64)  # places in the real text, shout after shout
        walk[starts] = (lengths.cumsum() - lengths)[chosen]
        for step in range(1, sizes.max()):
            at = starts[sizes > step] + step
            word = ids[walk[at - 1]]
            same_word = by_word[first_use[word] + (rng.random(len(word)) * uses[word]).astype(int)]
            walk[at] = (same_word + 1) % len(ids)
        said = spelled[spellings[walk]]
        is_new = (uses[ids[walk]] == 1) & (rng.random(len(walk)) < 0.5)
        said[is_new] = [f"w{number:x}q" for number in rng.integers(1 << 32, size=is_new.sum())]
        users = rng.integers(MILLION, size=len(chosen))
        for row, start, size, user in np.column_stack((chosen, starts, sizes, users)).tolist():
            text = " ".join(said[start : start + size].tolist())
            yield msgspec.json.encode(rows[row] | {"text": text, "user_id": user})


def ten_million(stage: Stage) -> None:
    cluster, shouts, sent = stage.cluster(), endless_shouts(), 0
    with stage.worker(cluster) as worker, closing(PeakMemory(worker)) as memory:
        seconds, counting = [], []
        counter = psutil.Process(worker.ready().pid_of("count"))
        for size in (50_000, MILLION, 9 * MILLION):
            with stage.backlog(cluster.topics.shouts, islice(shouts, size)):
                start, counted = clock_of(worker), sum(counter.cpu_times()[:2])
            await_all(worker, sent := sent + size)
            _await_merges(worker)
            seconds.append(since(start, clock_of(worker)).cpu)
            counting.append(sum(counter.cpu_times()[:2]) - counted)
        for case, (_, first, rest) in (("Counting", counting), ("Whole worker", seconds)):
            early, late = MILLION / first, 9 * MILLION / rest
            result = f"{early:,.0f} a CPU-second in the first million, {late:,.0f} in the next nine"
            report(case, result, "within 20%", late >= 0.8 * early)
        report(
            "Peak memory, all processes",
            f"{memory.peak / 1e9:.2f} GB",
            "1.5 GB",
            memory.peak < 1.5e9,
        )
        report(
            "Changelog written",
            f"{worker.metric('changelog_bytes_total') / sent:.0f} bytes a shout",
        )
        sizes = {role: _size(worker.folder / role) / 1e6 for role in ("count", "refresh")}
        report("Disk", ", ".join(f"{role} {size:,.0f} MB" for role, size in sizes.items()))
        assert worker.metric("role_restarts_total") == 0
        memory.close()

        for case, target in (("local disk", 10), ("the changelog", None)):
            started = time.perf_counter()
            assert worker.stop() == 0
            stopping, epoch = time.perf_counter() - started, await_shouts(cluster, sent).epoch
            if not target:
                shutil.rmtree(worker.folder)
            started = time.perf_counter()
            worker.start()
            eventually(lambda: worker.http("/readyz")[0] == 200 and worker.metric("segments"), 900)
            ready = time.perf_counter() - started
            eventually(lambda epoch=epoch: await_shouts(cluster, sent).epoch > epoch, 900)
            result = (
                f"stops in {stopping:.1f} s; counts and scores after {ready:.1f} s; "
                f"publishes after {time.perf_counter() - started:.1f} s"
            )
            report(
                f"Restart from {case}", result, *((f"{target} s", ready < target) if target else ())
            )


def _await_merges(worker: Worker) -> None:
    """They wait until a backlog is gone, but are part of its cost."""
    written = None
    while written != (written := worker.metric("changelog_bytes_total")):
        time.sleep(3)


def trickle(stage: Stage) -> None:
    """One shout a second for a week gives each of six partitions this many one-shout segments."""
    most, week = 0, 7 * 24 * 3600 // 6
    with closing(open_rocks(stage.new_folder())) as db:
        builder = SegmentBuilder(SegmentStore(db), "trickle", AdmissionSketch())
        for offset, value in enumerate(lines_of(SHOUTS)[:week]):
            shouts, summary, *_ = decode_shouts([value], ShoutRules())
            builder.store.apply(builder.seal(offset, offset + 1, shouts, summary))
            for step in builder.tidy():
                builder.store.apply(step)
            most = max(most, len(builder.store.known("trickle")))
    report(
        "A week of one shout a second", f"at most {most} segments a partition, of {week:,} written"
    )


class PeakMemory:
    """Proportional set size, so that libraries which the processes share count once."""

    def __init__(self, worker: Worker) -> None:
        self.peak, self._worker, self._done = 0, worker, Event()
        Thread(target=self._watch).start()

    def close(self) -> None:
        self._done.set()

    def _watch(self) -> None:
        while not self._done.wait(0.25):
            with suppress(psutil.Error):
                held = sum(p.memory_full_info().pss for p in processes_of(self._worker))
                self.peak = max(self.peak, held)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))
