"""Fetches as a broker sends them, built by kafka-python's producer code."""

import struct
import tracemalloc

import pytest
from aiokafka.errors import CorruptRecordException
from crc32c import crc32c
from kafka.record.default_records import DefaultRecordBatchBuilder
from kafka.record.legacy_records import LegacyRecordBatchBuilder

from timely_tips.streams.kafka.batches import (
    LONGEST_RECORD_BYTES,
    PIECE_BYTES,
    split_batches,
    unpack_pieces,
)

CODECS = {"none": 0, "gzip": 1, "snappy": 2, "lz4": 3, "zstd": 4}
ABORT, COMMIT = b"\0\0\0\0", b"\0\0\0\1"


def batch(offset, values, codec=0, producer=None, key=None, control=False, span=None):
    builder = DefaultRecordBatchBuilder(2, codec, producer is not None, producer or -1, 0, 0, 2**31)
    for number, value in enumerate(values):
        builder.append(number, 1000 + number, key, value, [])
    data = builder.build()
    struct.pack_into(">q", data, 0, offset)
    struct.pack_into(">i", data, 23, (span or len(values)) - 1)
    data[22] |= 0x20 * control
    struct.pack_into(">I", data, 17, crc32c(data[21:]))
    return bytes(data)


def marker(offset, producer, key):
    return batch(offset, [b""] if key else [], producer=producer, key=key, control=True, span=1)


def pieces(data, start=0, aborted=()):
    batches = split_batches(data, aborted)
    return unpack_pieces(batches, start, batches[-1].end)


@pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)
def test_pieces_hold_every_record_once_from_the_offset_asked_for(codec):
    values = [b"%d " % n * (n % 7 * 300) for n in range(1500)] + [
        None,
        b"x" * 3 * PIECE_BYTES,
        b"y",
    ]
    data = batch(0, values[:10], codec) + batch(10, values[10:], codec)
    read = list(pieces(data + data[:40], start=3))
    assert [(r.offset, r.value) for p in read for r in p.records] == list(enumerate(values))[3:]
    assert [p.start for p in read] + [len(values)] == [3] + [p.end for p in read]
    assert not any(piece.missing for piece in read)


@pytest.mark.parametrize("codec", ["gzip", "lz4", "zstd"])
def test_one_batch_of_any_size_is_unpacked_in_bounded_memory(codec):
    values = [b"a" * 100_000] * 500 + [b"b" * 5 * LONGEST_RECORD_BYTES, b"c"]
    data = batch(7, values, CODECS[codec])
    tracemalloc.start()
    read = [(r.offset, len(r.value)) for piece in pieces(data, 7) for r in piece.records]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert read[499:] == [(506, 100_000), (507, LONGEST_RECORD_BYTES), (508, 1)]
    assert peak < 3 * LONGEST_RECORD_BYTES


def test_markers_and_aborted_records_are_neither_given_nor_missed():
    data = [
        marker(0, 5, None),  # emptied by compaction
        batch(1, [b"aborted"] * 2, producer=5),
        batch(3, [b"kept"], producer=6),
        marker(4, 5, ABORT),
        batch(5, [b"again"], producer=5),
        marker(6, 5, COMMIT),
    ]
    (piece,) = pieces(b"".join(data), aborted=[(5, 1)])
    assert [record.value for record in piece.records] == [b"kept", b"again"]
    assert (piece.end, piece.missing) == (7, 0)


def test_deleted_offsets_are_counted():
    (piece,) = pieces(batch(2, [b"a"], span=3) + batch(9, [b"b"]))
    assert (len(piece.records), piece.missing) == (2, 8)


def test_the_format_before_transactions_is_read():
    builder = LegacyRecordBatchBuilder(1, 0, 1000)
    for offset in range(3):
        builder.append(offset, 1000, None, b"%d" % offset)
    (piece,) = pieces(bytes(builder.build()), start=1)
    assert ([record.value for record in piece.records], piece.missing) == ([b"1", b"2"], 0)


def test_a_damaged_batch_is_refused():
    with pytest.raises(CorruptRecordException):
        split_batches(batch(0, [b"abc"]).replace(b"abc", b"abd"), ())
