"""One partition's records, and the two chains of segments that they become.

A record can both give a shout and take one back, as a Debezium update does. A retraction on the
shouts topic, or the reverse, is counted in a second, opposite chain over the same offsets. That
chain is extended only when there is something to put in it, and always before the main one. So:

- A main segment says how far it needs the opposite chain to reach, and counting resumes at the
  first that lacks this, or else at the main chain's end. If the opposite chain ends before that,
  however much, the records between had nothing for it.
- If a crash left the opposite chain ahead, the records that it covers are not put in it again.
"""

from collections.abc import Iterator
from typing import NamedTuple

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import aligned_ranges
from timely_tips.state.formats import Record
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.record_buffer import RecordBuffer
from timely_tips.state.segments.records import opposite_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.checked import Decoded
from timely_tips.streams.decoders.decoder import Decoder


class Taken(NamedTuple):
    """The records of one of `aligned_ranges`."""

    start: int
    end: int
    offsets: Ints
    values: list[bytes | None]
    decoded: Decoded


class Partition:
    def __init__(
        self,
        store: SegmentStore,
        source: str,
        counted: int,
        start: int,
        decoder: Decoder,
        sketch: AdmissionSketch,
    ) -> None:
        """The chain has reached `counted`, and no record is left before `start`."""
        self.store, self._decoder = store, decoder
        self.main = SegmentBuilder(store, source, sketch)
        self.opposite = SegmentBuilder(store, opposite_source(source), sketch)
        self.buffer = RecordBuffer(counted, start)

    def take(self, end: int) -> Iterator[Taken]:
        """Remove the records before an offset from the buffer, a segment's worth at a time."""
        for start, stop in aligned_ranges(self.buffer.start, end):
            offsets, values = self.buffer.take(stop)
            yield Taken(start, stop, offsets, values, self._decoder.decode(values))

    def segments(self, taken: Taken, catching_up: bool) -> Iterator[list[Record]]:
        """Each must be durable before the next is written."""
        start, end, offsets, values, decoded = taken
        if decoded.retracted:
            reached = self.store.end(self.opposite.source)
            for a, b in (
                *aligned_ranges(reached, start),
                *aligned_ranges(max(reached, start), end),
            ):
                first, after = offsets.searchsorted([a, b])
                part = (
                    decoded if (a, b) == (start, end) else self._decoder.decode(values[first:after])
                )
                opposite = part.retracted or self._decoder.decode([])
                yield self.opposite.seal(a, b, opposite.shouts, opposite.summary, catching_up)
        opposite_end = end if decoded.retracted else 0
        yield self.main.seal(start, end, decoded.shouts, decoded.summary, catching_up, opposite_end)
