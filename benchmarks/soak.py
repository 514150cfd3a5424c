"""A long history through one worker, and a week's trickle through one partition."""

import os
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from threading import Event, Thread

import psutil
from endless import MILLION, endless_shouts

from counting import await_all, await_estimates
from serving import freshness_under_load
from stage import SHOUTS, Stage, clock_of, lines_of, processes_of, report, since
from support.decoding import decode_shouts
from support.kafka import eventually
from support.workers import Worker, await_shouts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.rules import ShoutRules


def long_history(stage: Stage) -> None:
    """SOAK_MILLIONS shouts, with the same measures after the first million and after the last."""
    millions = int(os.environ.get("SOAK_MILLIONS", 50))
    with stage.worker(stage.cluster()) as worker:
        with closing(PeakMemory(worker)) as memory:
            history = History(stage, worker.ready())
            history.add(50_000)
            start = clock_of(worker)
            history.report_rate_of_a_million()
            early_refresh = history.refresh_seconds()
            history.add(max(millions // 5 * MILLION - history.sent, 0))
            history.report_disk()
            history.add(max(millions * MILLION - history.sent, 0))
            history.report_freshness()
            history.report_rate_of_a_million()
            late_refresh = history.refresh_seconds()
            history.report_disk()
            rate = history.sent / since(start, clock_of(worker)).cpu
        report("Whole worker, over the whole history", f"{rate:,.0f} shouts a CPU-second")
        times = f"{early_refresh * 1000:.0f} ms and {late_refresh * 1000:.0f} ms"
        is_flat = late_refresh <= 2 * early_refresh
        report("A refresh after 1,000 shouts, at 1 million and at the end", times, "2x", is_flat)
        peak, parts = sum(memory.peak) / 1e9, ", ".join(f"{m / 1e9:.2f}" for m in memory.peak)
        report("Peak memory, all processes", f"{peak:.2f} GB ({parts})", "1.5 GB", peak <= 1.5)
        written = worker.metric("changelog_bytes_total") / history.sent
        report("Changelog written, merges included", f"{written:.0f} bytes a shout")
        assert worker.metric("role_restarts_total") == 0
        _restarts(worker, history.sent)


class History:
    """Feeds one worker."""

    def __init__(self, stage: Stage, worker: Worker) -> None:
        self.sent = 0
        self._stage, self._worker, self._shouts = stage, worker, endless_shouts()
        self._topic = worker.cluster.topics.shouts

    def add(self, shouts: int) -> None:
        self._stage.send(self._topic, islice(self._shouts, shouts))
        self._await_counts(shouts)

    def report_rate_of_a_million(self) -> None:
        """From one moment when the worker has nothing left to do until the next."""
        await_estimates(self._worker)
        with self._stage.backlog(self._topic, islice(self._shouts, MILLION)):
            start = clock_of(self._worker)
        self._await_counts(MILLION)
        await_estimates(self._worker)
        rate = f"{MILLION / since(start, clock_of(self._worker)).cpu:,.0f} shouts a CPU-second"
        report(f"Whole worker, the million up to {self._millions()}", rate)

    def report_freshness(self) -> None:
        """Straight after a load, which is the hardest time: the model is still being refitted."""
        waiting = self._worker.metric("phrases_waiting")
        report(f"Phrases waiting at {self._millions()}", f"{waiting:,.0f}")
        freshness_under_load(self._worker.cluster, self._worker, 12_000, seconds=180)
        _await_merges(self._worker)
        self._await_counts(int(self._worker.metric("shouts_total")) - self.sent)

    def refresh_seconds(self) -> float:
        def spent() -> float:
            return self._worker.metric("refresh_duration_seconds_sum")

        seconds = []
        for _ in range(5):
            before = spent()
            self.add(1000)
            seconds.append(spent() - before)
        return statistics.median(seconds)

    def report_disk(self) -> None:
        await_estimates(self._worker)  # the totals are not merged during a refit
        counts, totals = (
            _size(self._worker.folder / role) / self.sent for role in ("count", "refresh")
        )
        result = f"{counts:.0f} bytes a shout of counts, and {totals:.0f} of totals"
        report(f"Disk at {self._millions()}", result, "100", counts + totals <= 100)

    def _millions(self) -> str:
        return f"{self.sent / MILLION:.0f} million"

    def _await_counts(self, shouts: int) -> None:
        self.sent += shouts
        await_all(self._worker, self.sent)
        _await_merges(self._worker)


def _restarts(worker: Worker, sent: int) -> None:
    for case in ("local disk", "the changelog"):
        assert worker.stop() == 0
        epoch = await_shouts(worker.cluster, sent).epoch
        if case == "the changelog":
            shutil.rmtree(worker.folder)
        started = time.perf_counter()
        worker.start()
        eventually(lambda: worker.http("/readyz")[0] == 200 and worker.metric("segments"), 900)
        ready = time.perf_counter() - started
        eventually(lambda epoch=epoch: await_shouts(worker.cluster, sent).epoch > epoch, 900)
        published = time.perf_counter() - started
        result = f"counts and scores after {ready:.0f} s; publishes after {published:.0f} s"
        report(f"Restart from {case}", result)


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
        self.peak: list[int] = []  # of each process, when their sum was highest
        self._worker, self._done = worker, Event()
        Thread(target=self._watch).start()

    def close(self) -> None:
        self._done.set()

    def _watch(self) -> None:
        while not self._done.wait(0.25):
            with suppress(psutil.Error):
                held = [p.memory_full_info().pss for p in processes_of(self._worker)]
                self.peak = max(self.peak, held, key=sum)


def _size(folder: Path) -> int:
    """Once it has stopped changing: the totals are merged in quiet moments."""
    size = None
    while size != (size := sum(_sizes_in(folder))):
        time.sleep(3)
    return size


def _sizes_in(folder: Path) -> Iterator[int]:
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            yield file.stat().st_size
