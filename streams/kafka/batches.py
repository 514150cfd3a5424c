"""Read the record batches of a Kafka fetch, unpacking a bounded piece at a time.

A fetch is limited in compressed bytes only, and half a megabyte of zstd can hold gigabytes. The
format is at https://kafka.apache.org/documentation/#recordbatch.
"""

import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple, Protocol

import lz4.frame  # type: ignore[import-untyped]
import zstandard
from aiokafka.codec import snappy_decode
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.memory_records import MemoryRecords
from aiokafka.record.util import decode_varint
from crc32c import crc32c

# Chosen: large enough that a piece's own costs vanish, and small beside any role's buffer.
PIECE_BYTES = 2 << 20
# Chosen to be above every limit on a shout, tip or request, so that a longer record is refused.
LONGEST_RECORD_BYTES = 16 << 20

_FRAME = struct.Struct(">qi4xb")  # offset, length of what follows the length, format version
_FRAME_BYTES = 12
# Checksum, attributes, last offset less the first, producer, number of records.
_HEADER = struct.Struct(">17xIhi16xq6xi")
_ATTRIBUTES_AT, _COUNT_AT = 21, 57
_CODEC, _TRANSACTIONAL, _CONTROL = 0x07, 0x10, 0x20
_ABORT_KEY = bytes(4)
_READ_BYTES = 1 << 18
_VARINT_BYTES = 10


class KafkaRecord(Protocol):
    @property
    def offset(self) -> int: ...
    @property
    def timestamp(self) -> int:
        """In milliseconds; -1 if the producer gave none."""

    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...


class RecordBatch(NamedTuple):
    start: int
    end: int
    data: bytes | None  # None for a transaction's marker, or an aborted transaction's records


class Piece(NamedTuple):
    """All the committed records that Kafka has from one offset up to another."""

    start: int
    end: int
    records: list[KafkaRecord]
    missing: int  # how many of the offsets were deleted, by retention or compaction


class _Overlong(NamedTuple):
    """Stands for a record that is too long to hold."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes


def split_batches(data: bytes, aborted: Iterable[tuple[int, int]]) -> list[RecordBatch]:
    """The whole batches of a fetch. `aborted` has the producer and first offset of transactions."""
    upcoming = sorted(aborted, key=lambda transaction: -transaction[1])
    aborting: set[int] = set()
    batches, at = [], 0
    while at + _FRAME.size <= len(data):
        offset, length, version = _FRAME.unpack_from(data, at)
        batch = data[at : at + _FRAME_BYTES + length]
        at += _FRAME_BYTES + length
        if at > len(data):  # a broker cuts the last batch where the fetch is full
            break
        if (
            version < 2
        ):  # written before Kafka 0.11, when a batch bore the offset of its last record
            batches.append(RecordBatch(offset, offset + 1, batch))
            continue
        checksum, attributes, last, producer, _ = _HEADER.unpack_from(batch)
        if crc32c(memoryview(batch)[_ATTRIBUTES_AT:]) != checksum:
            raise CorruptRecordException(f"the batch at offset {offset} has a wrong checksum")
        is_wanted = not attributes & _CONTROL
        if attributes & _TRANSACTIONAL:
            while upcoming and upcoming[-1][1] <= offset + last:
                aborting.add(upcoming.pop()[0])
            # Compaction can leave a control batch with no marker in it (KAFKA-7467).
            if not is_wanted and any(r.key == _ABORT_KEY for r in DefaultRecordBatch(batch)):
                aborting.discard(producer)
            is_wanted = is_wanted and producer not in aborting
        batches.append(RecordBatch(offset, offset + last + 1, batch if is_wanted else None))
    return batches


def unpack_pieces(batches: Iterable[RecordBatch], start: int, end: int) -> Iterator[Piece]:
    """Pieces that cover the offsets from `start` to `end`, each made only when it is asked for."""
    records: list[KafkaRecord] = []
    size = passed_over = 0
    for first, after, data in batches:
        if data is None:
            passed_over += max(after - max(first, start), 0)
            continue
        for part, part_size in _parts(data):
            if part and part[0].offset < start:  # a fetch begins with a whole batch
                del part[: bisect_left(part, start, key=attrgetter("offset"))]
            records += part
            size += part_size
            if size >= PIECE_BYTES and records:
                stop = records[-1].offset + 1
                yield Piece(start, stop, records, stop - start - len(records) - passed_over)
                start, records, size, passed_over = stop, [], 0, 0
    if start < end:
        yield Piece(start, end, records, end - start - len(records) - passed_over)


def _parts(batch: bytes) -> Iterable[tuple[list[KafkaRecord], int]]:
    """A batch's records, in parts of bounded size, each with that size."""
    if _FRAME.unpack_from(batch)[2] < 2:
        return [(list(MemoryRecords(batch).next_batch()), len(batch))]
    if codec := batch[_ATTRIBUTES_AT + 1] & _CODEC:
        return _decompressed(batch[: _HEADER.size], _DECOMPRESSORS[codec](batch[_HEADER.size :]))
    return [(list(DefaultRecordBatch(batch)), len(batch))]


def _decompressed(
    header: bytes, blocks: Iterator[bytes]
) -> Iterator[tuple[list[KafkaRecord], int]]:
    left: int = _HEADER.unpack(header)[-1]
    held = bytearray()
    while left:
        if not _fill(held, blocks, PIECE_BYTES):  # the usual case: all of the batch is small
            yield _parsed(header, left, held), len(held)
            return
        count, size = _whole_records(held)
        if not count:
            length, size = decode_varint(held, 0)
            count, size = 1, size + length
            _fill(held, blocks, min(size, LONGEST_RECORD_BYTES))
        if size > LONGEST_RECORD_BYTES:
            yield [_overlong(header, held)], size
            while len(held) < size:
                size -= len(held)
                held.clear()
                if not _fill(held, blocks, 1):
                    raise CorruptRecordException("a batch ends inside a record")
        else:
            yield _parsed(header, count, held[:size]), size
        del held[:size]
        left -= count


def _fill(held: bytearray, blocks: Iterator[bytes], size: int) -> bool:
    """Read until that much is held, and say whether there was so much."""
    while len(held) < size and (more := next(blocks, b"")):
        held += more
    return len(held) >= size


def _whole_records(held: bytearray) -> tuple[int, int]:
    """How many whole records the bytes begin with, and their size."""
    count = size = 0
    while size + _VARINT_BYTES <= len(held):
        length, body = decode_varint(held, size)
        if length < 0:
            raise CorruptRecordException("a record has a negative length")
        if body + length > len(held):
            break
        count, size = count + 1, body + length
    return count, size


def _parsed(header: bytes, count: int, records: bytearray) -> list[KafkaRecord]:
    """aiokafka's compiled parser reads only batches, so make these records an uncompressed one."""
    batch = bytearray(header)
    batch[_ATTRIBUTES_AT + 1] &= ~_CODEC
    struct.pack_into(">i", batch, _COUNT_AT, count)
    return list(DefaultRecordBatch(batch + records))


def _overlong(header: bytes, held: bytearray) -> KafkaRecord:
    at = 0
    for _ in ("length", "attributes", "timestamp", "offset"):
        number, at = decode_varint(held, at)
    key_size, at = decode_varint(held, at)
    key = bytes(held[at : at + key_size]) if key_size >= 0 else None
    batch = DefaultRecordBatch(header)
    value = b"?" * LONGEST_RECORD_BYTES
    return _Overlong(batch.base_offset + number, batch.max_timestamp, key, value)


def _gzip_blocks(packed: bytes) -> Iterator[bytes]:
    decompressor = zlib.decompressobj(wbits=31)
    while block := decompressor.decompress(packed, _READ_BYTES):
        packed = decompressor.unconsumed_tail
        yield block


def _snappy_blocks(packed: bytes) -> Iterator[bytes]:
    yield snappy_decode(packed)  # all at once, since snappy packs at most 22 to 1


def _lz4_blocks(packed: bytes) -> Iterator[bytes]:
    context, is_done = lz4.frame.create_decompression_context(), False
    while not is_done:
        block, used, is_done = lz4.frame.decompress_chunk(context, packed, _READ_BYTES)
        packed = packed[used:]
        yield block


def _zstd_blocks(packed: bytes) -> Iterator[bytes]:
    reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    while block := reader.read(_READ_BYTES):
        yield block


_DECOMPRESSORS = {1: _gzip_blocks, 2: _snappy_blocks, 3: _lz4_blocks, 4: _zstd_blocks}
