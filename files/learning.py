"""Count the new rows of files into a store."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from timely_tips.files.bad_rows import BadRows
from timely_tips.files.progress import FileProgress, file_name
from timely_tips.files.readers.batch import Batch
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK, aligned_ranges
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.folder.fingerprints import Fingerprints
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.record_buffer import RecordBuffer
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.checks import check_shouts
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts

_MOST_BYTES_HELD = 64 << 20


class FileCounter:
    def __init__(
        self, store: SegmentStore, rules: ShoutRules, sketch: AdmissionSketch, bad_rows: BadRows
    ) -> None:
        self.summary = Summary()  # of what this counter has added
        self.known = 0  # rows that had been counted before
        self._store, self._rules, self._sketch = store, rules, sketch
        self._fingerprints = Fingerprints(store.db)
        self._bad_rows = bad_rows
        # Counting needs no interpreter, so it runs beside the decoding of the next block.
        self._thread = ThreadPoolExecutor(1)
        self._storing: Future[None] | None = None

    def count(self, name: str, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Count a file, giving back each batch as it is taken."""
        self._wait()  # the file before may have failed part of the way through
        progress = buffer = None
        lines: list[int] = []  # of the rows in the buffer
        for batch in batches:
            place = f"{name} {batch.unit}"
            for line, message in batch.problems:
                self._bad_rows.report(place, line, message)
                self.summary += Summary(rejected={"unreadable": 1})
            if progress is None and batch.values:
                kin = file_name(batch.values[0])
                progress = FileProgress(kin, self._fingerprints, self._end_of)
            batch = self._in_window(batch)
            if progress and (new := progress.new_rows(batch.values)):
                builder = SegmentBuilder(
                    self._store, self._fingerprints.source_of(new.source), self._sketch
                )
                buffer = buffer or RecordBuffer(builder, new.start, new.start)
                buffer.add(np.arange(new.start, new.end), new.values, new.end)
                lines += map(batch.lines.__getitem__, new.positions)
                is_full = buffer.size > _MOST_BYTES_HELD
                self._seal(buffer, new.end if is_full else new.end - new.end % BLOCK, place, lines)
            yield batch
        if buffer:
            self._seal(buffer, buffer.end, place, lines)
        self._wait()
        if progress:
            self.known += progress.known
            self._require_a_usable_row(name, kin)

    def close(self) -> None:
        self._thread.shutdown()
        self._wait()

    def _wait(self) -> None:
        """Return once all that has been decoded is in the store."""
        if self._storing:
            self._storing.result()

    def _end_of(self, name: str) -> int:
        return self._store.end(self._fingerprints.source_of(name))

    def _in_window(self, batch: Batch) -> Batch:
        """Rows outside --since and --until are not noted as learned: a later run can add them."""
        if not (self._rules.since or self._rules.until):
            return batch
        *_, summary, _, skips = check_shouts(batch.values, self._rules)
        self.summary += Summary(skipped=summary.skipped)
        kept = sorted(set(range(len(batch.values))) - set(skips))
        return batch._replace(
            values=[batch.values[row] for row in kept], lines=[batch.lines[row] for row in kept]
        )

    def _seal(self, buffer: RecordBuffer, end: int, place: str, lines: list[int]) -> None:
        for start, stop in aligned_ranges(buffer.start, end):
            shouts, summary, rejects, *_ = decode_shouts(buffer.take(stop)[1], self._rules)
            for reject in rejects:
                self._bad_rows.report(place, lines[reject.position], reject.message)
            del lines[: stop - start]
            self._wait()
            self._storing = self._thread.submit(
                _store, buffer.builder, start, stop, shouts, summary
            )
            self.summary += summary

    def _require_a_usable_row(self, name: str, kin: str) -> None:
        """Judged on all that the store has of the file, so that a second run says the same."""
        sources = [source for source in self._store.sources() if source.startswith(kin)]
        held = self._store.counted(sources)
        if held.rejected and not (held.shouts or held.skipped):
            raise TimelyTipsError(f"{name} has no usable row")


def _store(builder: SegmentBuilder, start: int, end: int, shouts: Shouts, summary: Summary) -> None:
    builder.store.apply(builder.seal(start, end, shouts, summary))
    for step in builder.tidy():
        builder.store.apply(step)
