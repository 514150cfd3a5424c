"""How a segment is stored, in RocksDB, on the changelog topic and in a backup alike.

A segment is one record for each chunk and one for its manifest. It exists only while all of them
do, so they can be written in any order.

    key     segment <source> <start> <end> <writer> <chunk number, or "manifest">
    chunk   the XXH3 checksum (8 bytes) of what follows, then rows of a tally (see `packing`)
    manifest  JSON
"""

from collections.abc import Iterable, Iterator, Mapping

import msgspec
from xxhash import xxh3_64_digest

from timely_tips.model.counting.chain import SegmentId
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally, rejoined
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.formats import Record, Versioned, check_version
from timely_tips.state.segments.packing import pack, unpack

MANIFEST = -1  # stands for the manifest among a segment's chunk numbers
SEGMENT_PREFIX = b"segment "

# However badly it packs, a chunk stays under Kafka's default limit of 1 MB.
_CHUNK_NUMBERS = 100_000
_CHECKSUM_BYTES = 8
_RETRACTION_PREFIX = "retract:"


class Manifest(Versioned, frozen=True):
    chunks: int
    summary: Summary
    catching_up: bool = False  # the writer had a backlog, so more is about to follow
    opposite_end: int = 0  # how far the source's opposite chain must reach to go with this segment


def topic_source(topic: str, topic_id: str, partition: int) -> str:
    """A topic that is deleted and made again has another id, and so is another source."""
    return f"{topic}@{topic_id}/{partition}"


def retraction_source(source: str) -> str:
    """The source whose counts are the shouts that another's records take back."""
    return _RETRACTION_PREFIX + source


def is_retraction(source: str) -> bool:
    return source.startswith(_RETRACTION_PREFIX)


def opposite_source(source: str) -> str:
    """The source over the same offsets, which counts with the other sign."""
    if is_retraction(source):
        return source.removeprefix(_RETRACTION_PREFIX)
    return retraction_source(source)


def net_summary(summaries: Mapping[str, Summary]) -> Summary:
    """What is left of these sources' shouts, once those of retraction sources are taken back."""
    counted, retracted = Summary(), Summary()
    for source, summary in summaries.items():
        if is_retraction(source):
            retracted += summary
        else:
            counted += summary
    return counted.less(retracted)


def is_topic(source: str) -> bool:
    return "@" in source


def partition_of(source: str) -> int:
    """The partition that a topic's source was; 0 for a file."""
    return int(source.rpartition("/")[2]) if is_topic(source) else 0


def key_of(segment: SegmentId, part: int) -> bytes:
    source, start, end, writer = segment
    name = "manifest" if part == MANIFEST else part
    return SEGMENT_PREFIX + f"{source} {start} {end} {writer} {name}".encode()


def parse_key(key: bytes) -> tuple[SegmentId, int]:
    source, start, end, writer, name = key.removeprefix(SEGMENT_PREFIX).decode().rsplit(" ", 4)
    part = MANIFEST if name == "manifest" else int(name)
    return SegmentId(source, int(start), int(end), writer), part


def segment_records(
    segment: SegmentId,
    tallies: Iterable[Tally],
    summary: Summary,
    catching_up: bool = False,
    opposite_end: int = 0,
) -> Iterator[Record]:
    chunks = 0
    for chunk in _chunked(tallies):
        yield key_of(segment, chunks), encode_chunk(chunk)
        chunks += 1
    manifest = Manifest(chunks, summary, catching_up, opposite_end)
    yield key_of(segment, MANIFEST), msgspec.json.encode(manifest)


def decode_manifest(value: bytes) -> Manifest:
    check_version(value, "A stored segment")
    return msgspec.json.decode(value, type=Manifest)


def encode_chunk(chunk: Tally) -> bytes:
    packed = pack(chunk)
    return xxh3_64_digest(packed) + packed


def decode_chunk(value: bytes) -> Tally:
    return unpack(_checked(value))


def decode_chunks(values: Iterable[bytes]) -> Tally:
    """Some of a segment's chunks, in order, as one tally."""
    return rejoined(unpack(*map(_checked, values)))


def _checked(value: bytes) -> memoryview:
    packed = memoryview(value)[_CHECKSUM_BYTES:]
    if xxh3_64_digest(packed) != value[:_CHECKSUM_BYTES]:
        raise TimelyTipsError("A stored segment is damaged: its checksum is wrong")
    return packed


def _chunked(tallies: Iterable[Tally]) -> Iterator[Tally]:
    """Full chunks, however small or large the tallies are."""
    rest = Tally()
    for tally in tallies:
        *full, rest = list((rest + tally).split(_CHUNK_NUMBERS)) or [rest]
        yield from full
    if len(rest):
        yield rest
