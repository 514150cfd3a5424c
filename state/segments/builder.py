"""Turn a source's records into segments. Files and topics both count through here.

Nothing here writes. Each method gives records, which the caller makes durable and then applies
to the store, so the store never holds what a crash could lose.
"""

import secrets
from collections.abc import Iterator, Sequence
from itertools import islice

from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import SegmentId, is_block, is_inside, next_merge
from timely_tips.model.counting.count import count
from timely_tips.model.counting.merge import merged
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.state.formats import Record
from timely_tips.state.segments.records import is_retraction, segment_records
from timely_tips.state.segments.store import SegmentStore

_RECORDS_A_STEP = 16


class SegmentBuilder:
    def __init__(self, store: SegmentStore, source: str, sketch: AdmissionSketch) -> None:
        self.store = store
        self.source = source
        self._sketch = sketch
        self._writer = secrets.token_hex(6)

    def seal(
        self,
        start: int,
        end: int,
        shouts: Shouts,
        summary: Summary,
        catching_up: bool = False,
        opposite_end: int = 0,
    ) -> list[Record]:
        """The segment of one of `aligned_ranges`."""
        segment = SegmentId(self.source, start, end, self._writer)
        if is_retraction(self.source):
            # Every phrase is taken back, however rare, and its words are not written down again.
            tally = count(shouts, None)
            tally = tally.without_spellings(tally.ids)
        else:
            tally = count(shouts, self._sketch)
        return list(segment_records(segment, [tally], summary, catching_up, opposite_end))

    def tidy(self) -> Iterator[Sequence[Record]]:
        """Merge finished blocks, in steps. Each step must be applied before the next is taken."""
        while True:
            chain = self.store.chain(self.source)
            yield from _in_steps(iter(self.store.tombstones(self._covered_by(chain))))
            links = next_merge(chain)
            if not links:
                return
            block = SegmentId(self.source, links[0].start, links[-1].end, self._writer)
            tallies = merged(map(self.store.chunks, links))
            summary = self.store.summary(links)
            needed = max(self.store.manifest(link).opposite_end for link in links)
            yield from _in_steps(segment_records(block, tallies, summary, opposite_end=needed))

    def _covered_by(self, chain: Sequence[SegmentId]) -> list[SegmentId]:
        """What lies inside a durable merge: its inputs, abandoned forks and half-written segments.

        Two attempts at one range both stay, or their writers could delete each other's.
        """
        on_chain = set(chain)
        merges = [link for link in chain if is_block(link)]
        return [
            segment
            for segment in self.store.known(self.source)
            if segment not in on_chain and any(is_inside(segment, merge) for merge in merges)
        ]


def _in_steps(records: Iterator[Record]) -> Iterator[list[Record]]:
    while step := list(islice(records, _RECORDS_A_STEP)):
        yield step
