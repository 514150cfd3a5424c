"""The segments in one RocksDB table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

from rocksdict import Rdict, ReadOptions

from timely_tips.model.counting.chain import SegmentId, farthest_chain
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally
from timely_tips.state import rocks
from timely_tips.state.formats import Record
from timely_tips.state.segments.records import (
    MANIFEST,
    SEGMENT_PREFIX,
    Manifest,
    decode_chunk,
    decode_chunks,
    decode_manifest,
    key_of,
    net_summary,
    opposite_source,
    parse_key,
)

_DELETIONS_WORTH_FREEING = 128  # chosen: in a busy stream, that is some 30 MB of chunks
_UNCHECKED = ReadOptions()
_UNCHECKED.set_verify_checksums(False)  # a chunk has a checksum of its own, and a quicker one


class SegmentStore:
    """Keeps an index of a table's segments. Records with other keys are only passed on."""

    def __init__(self, db: Rdict) -> None:
        self.db = db
        self._deletions = 0
        self._parts: dict[str, dict[SegmentId, set[int]]] = defaultdict(dict)
        self._manifests: dict[SegmentId, Manifest] = {}
        for key, value in rocks.records_under(db, SEGMENT_PREFIX):
            self._index(key, value)

    def apply(self, records: Sequence[Record]) -> None:
        rocks.write(self.db, records)
        for key, value in records:
            if key.startswith(SEGMENT_PREFIX):
                self._index(key, value)
                self._deletions += value is None
        if self._deletions >= _DELETIONS_WORTH_FREEING:
            self._deletions = 0
            rocks.free_deleted(self.db)

    def sources(self) -> list[str]:
        return sorted(self._parts)

    def known(self, source: str) -> list[SegmentId]:
        """Every segment of which there is a record, whole or not."""
        return list(self._parts[source])

    def is_whole(self, segment: SegmentId) -> bool:
        parts = self._parts[segment.source].get(segment, ())
        return MANIFEST in parts and len(parts) == self._manifests[segment].chunks + 1

    def chain(self, source: str, origin: int = 0) -> list[SegmentId]:
        return farthest_chain(filter(self.is_whole, self._parts[source]), origin)

    def end(self, source: str) -> int:
        chain = self.chain(source)
        return chain[-1].end if chain else 0

    def resume_offset(self, source: str) -> int:
        """The end of a topic's chain, or its first link whose opposite counts are missing."""
        opposite = opposite_source(source)
        reached = self.end(opposite) if opposite in self._parts else 0
        links = self.chain(source)
        lacking = (link.start for link in links if self._manifests[link].opposite_end > reached)
        return next(lacking, self.end(source))

    def manifest(self, segment: SegmentId) -> Manifest:
        return self._manifests[segment]

    def summary(self, segments: Iterable[SegmentId]) -> Summary:
        return sum((self._manifests[segment].summary for segment in segments), Summary())

    def counted(self, sources: Iterable[str]) -> Summary:
        """What the chains of these sources hold, net of those that are retractions."""
        return net_summary({source: self.summary(self.chain(source)) for source in sources})

    def chunks(self, segment: SegmentId) -> Iterator[Tally]:
        return map(decode_chunk, self._packed_chunks(segment))

    def tallies(self, segment: SegmentId) -> Iterator[Tally]:
        """A segment's counts, in pieces of up to 16 MB."""
        chunks = self._packed_chunks(segment)
        while piece := decode_chunks(islice(chunks, 16)):
            yield piece

    def records(self, segment: SegmentId) -> Iterator[tuple[bytes, bytes]]:
        for part in (*range(self._manifests[segment].chunks), MANIFEST):
            key = key_of(segment, part)
            yield key, cast(bytes, self.db[key])

    def tombstones(self, segments: Iterable[SegmentId]) -> list[Record]:
        return [
            (key_of(segment, part), None)
            for segment in segments
            for part in sorted(self._parts[segment.source][segment])
        ]

    def _packed_chunks(self, segment: SegmentId) -> Iterator[bytes]:
        for number in range(self._manifests[segment].chunks):
            yield cast(bytes, self.db.get(key_of(segment, number), None, _UNCHECKED))

    def _index(self, key: bytes, value: bytes | None) -> None:
        segment, part = parse_key(key)
        parts = self._parts[segment.source].setdefault(segment, set())
        if value is not None:
            if part == MANIFEST:
                self._manifests[segment] = decode_manifest(value)
            parts.add(part)
            return
        parts.discard(part)
        if not parts:
            del self._parts[segment.source][segment]
            self._manifests.pop(segment, None)
