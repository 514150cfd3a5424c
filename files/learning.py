"""Count rows into a folder. A file's new rows are one source, and those taken back another."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from timely_tips.files.intake import ShoutBatch
from timely_tips.files.ledger.first_release import fingerprints_in
from timely_tips.files.ledger.ledger import (
    LEDGER_PREFIX,
    Choice,
    Kind,
    Ledger,
    Marks,
    ledger_records,
)
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK, aligned_ranges
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.state.folder.fingerprints import first_release_blocks, stored_as, stored_under
from timely_tips.state.formats import Record
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.records import retraction_source
from timely_tips.state.segments.store import SegmentStore

_MOST_BYTES_HELD = 32 << 20

_Range = tuple[int, int, Shouts, Summary]  # what `SegmentBuilder.seal` takes


class _Waiting:
    """The rows of one source, from offset `start` to `end`, that wait for their block to fill."""

    def __init__(self, builder: SegmentBuilder, marks: Marks) -> None:
        self.builder = builder
        self.start = self.end = 0
        self.left_out = Summary()
        self._parts: list[Shouts] = []
        self._marks = marks[:0]

    def add(self, shouts: Shouts, marks: Marks) -> None:
        self._parts.append(shouts)
        self._marks = np.concatenate([self._marks, marks])
        self.end += len(marks)

    def text_bytes(self) -> int:
        return sum(len(part.texts.utf8) for part in self._parts)

    def take(self, end: int) -> tuple[list[_Range], Marks]:
        held, ranges = Shouts.joined(self._parts), []
        for first, after in aligned_ranges(self.start, end):
            shouts = held.part(slice(first - self.start, after - self.start))
            ranges.append((first, after, shouts, shouts.summary() + self.left_out))
            self.left_out = Summary()
        self._parts = [held.part(slice(end - self.start, None))]
        marks, self._marks = np.split(self._marks, [end - self.start])
        self.start = end
        return ranges, marks


class FolderDestination:
    """Implements `Destination`. A block's counts and marks are one write, even in a crash."""

    has_other_writers = False

    def __init__(
        self, store: SegmentStore, sketch: AdmissionSketch, ledger: Ledger, dry_run: bool = False
    ) -> None:
        self.ledger = ledger
        self.languages: dict[str, int] = {}  # of the shouts that were taken
        self._store, self._sketch, self._dry_run = store, sketch, dry_run
        self._waiting: dict[Kind, _Waiting] = {}
        # Counting needs no interpreter, so it runs beside the decoding of the next block.
        self._thread = ThreadPoolExecutor(1)
        self._storing: Future[None] | None = None
        for key, value in stored_under(store, LEDGER_PREFIX):
            ledger.load(key, value)
        for block in first_release_blocks(store):
            ledger.first_release.add(fingerprints_in(block))

    def rows_forgotten(self) -> int:
        """Shouts of files with no fingerprint, which a cluster's backup does not hold."""
        sources = [name for name in self._store.sources() if name.startswith(("file-", "rows-"))]
        return max(self._store.counted(sources).shouts - self.ledger.rows_known(), 0)

    def begin(self, first_fingerprint: int) -> None:
        """The folder has one writer, so the ledger is never behind."""

    def take(self, decoded: ShoutBatch, choose: Callable[[], Choice]) -> Choice:
        choice = choose()
        self.ledger.note(choice.kind, choice.marks)
        self.ledger.note("added", choice.adopted)
        if self._dry_run:
            return choice
        if len(choice.adopted):
            self._write(self._store.apply, _records("added", choice.adopted))
        if len(choice.rows):
            waiting = self._waiting.get(choice.kind) or self._start(choice)
            rows = decoded.result
            if len(choice.rows) < len(rows.positions):
                rows = rows.select(choice.rows)
            waiting.add(rows.shouts(), choice.marks)
            if not choice.passed_over:  # so this batch has not been here before
                skipped = decoded.result.summary.skipped
                waiting.left_out += Summary(skipped=skipped, rejected=decoded.rejected)
            is_full = waiting.text_bytes() > _MOST_BYTES_HELD
            self._seal(choice.kind, waiting.end if is_full else waiting.end - waiting.end % BLOCK)
        return choice

    def end(self) -> None:
        for kind, waiting in self._waiting.items():
            self._seal(kind, waiting.end)
        self._waiting.clear()
        self._wait()

    def close(self) -> None:
        self._thread.shutdown()

    def _start(self, choice: Choice) -> _Waiting:
        """Named by its first row, so that folders that learned the same file agree on its name."""
        source = f"rows-{choice.marks['fingerprint'][0]:016x}"
        if choice.kind == "retracted":
            source = retraction_source(source)
        builder = SegmentBuilder(self._store, source, self._sketch)
        return self._waiting.setdefault(choice.kind, _Waiting(builder, choice.marks))

    def _seal(self, kind: Kind, end: int) -> None:
        waiting = self._waiting[kind]
        if end > waiting.start:
            ranges, marks = waiting.take(end)
            counted = (Summary(languages=summary.languages) for *_, summary in ranges)
            self.languages = sum(counted, Summary(languages=self.languages)).languages
            self._write(_store, waiting.builder, ranges, _records(kind, marks))

    def _write(self, write: Callable[..., None], *arguments: object) -> None:
        self._wait()
        self._storing = self._thread.submit(write, *arguments)

    def _wait(self) -> None:
        if self._storing:
            self._storing.result()


def _records(kind: Kind, marks: Marks) -> list[Record]:
    return [(stored_as(key), value) for key, value in ledger_records(kind, marks)]


def _store(builder: SegmentBuilder, ranges: Sequence[_Range], marks: list[Record]) -> None:
    builder.store.apply([record for one in ranges for record in builder.seal(*one)] + marks)
    for step in builder.tidy():
        builder.store.apply(step)
