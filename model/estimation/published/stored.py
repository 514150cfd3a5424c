"""The stored form of a snapshot or a delta: a header, then a layout and its arrays, compressed."""

import struct
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.published import format_1
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.table import PhraseTable

MODEL_FORMAT = 2
SNAPSHOT, DELTA = b"TTSN", b"TTDE"

_HEADER = struct.Struct("<4sI")
_LAYOUT_SIZE = struct.Struct("<I")
_NAMES = {SNAPSHOT: "snapshot", DELTA: "delta"}
# The checksum comes last, so a damaged layout may first ask for any array at all.
_DAMAGE = zstandard.ZstdError, struct.error, ValueError, TypeError, KeyError, MemoryError


class Baselines(NamedTuple):
    languages: Ints
    shares: Floats  # [language, hour]
    unheard_says: Floats  # see `Method`

    def of(self, language: int) -> Floats:
        """A language's share of shouts in each hour; even, if it has had none."""
        rows = self.shares[self.languages == language]
        return rows[0] if len(rows) else np.full(HOURS, 1 / HOURS, np.float32)


class ModelPiece(NamedTuple):
    table: PhraseTable
    hours: CurveRows
    weeks: CurveRows
    baselines: Baselines
    menus: tuple[MenuEntry, ...] = ()  # the user's own entries, in a snapshot


class _Column(msgspec.Struct, array_like=True):
    dtype: str
    shape: tuple[int, ...]


class _Layout(msgspec.Struct, array_like=True):
    """Says what arrays follow it."""

    groups: list[dict[str, _Column]]
    menus: tuple[MenuEntry, ...]


def encode(kind: bytes, contents: ModelPiece) -> bytes:
    groups = contents.table, contents.hours, contents.weeks, contents.baselines
    columns = [
        {name: _Column(array.dtype.str, array.shape) for name, array in group._asdict().items()}
        for group in groups
    ]
    layout = msgspec.msgpack.encode(_Layout(columns, contents.menus))
    stored = BytesIO()
    stored.write(_HEADER.pack(kind, MODEL_FORMAT))
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    with compressor.stream_writer(stored, closefd=False) as stream:
        stream.write(_LAYOUT_SIZE.pack(len(layout)) + layout)
        for array in chain(*groups):
            stream.write(array.ravel().data)
    return stored.getvalue()


def decode(kind: bytes, stored: bytes) -> ModelPiece:
    if len(stored) < _HEADER.size or stored[:4] != kind:
        raise TimelyTipsError(f"this is not a model {_NAMES[kind]}")
    if (found := _HEADER.unpack_from(stored)[1]) > MODEL_FORMAT:
        raise TimelyTipsError(
            f"the model has format {found}, and this release reads up to {MODEL_FORMAT}:"
            " upgrade timely-tips"
        )
    compressed = memoryview(stored)[_HEADER.size :]
    try:
        if found == 1:
            table, hours, weeks, baselines = format_1.read(compressed)
            return ModelPiece(table, hours, weeks, Baselines(**baselines))
        return _read(zstandard.ZstdDecompressor().stream_reader(compressed))
    except _DAMAGE as error:
        raise TimelyTipsError(f"the model {_NAMES[kind]} is damaged: {error}") from None


def _read(stream: zstandard.ZstdDecompressionReader) -> ModelPiece:
    """Straight into the arrays, so that a large model is not in memory twice."""

    def filled(column: _Column) -> NDArray[Any]:
        array = np.empty(column.shape, column.dtype)
        # Zstandard takes a run of empty reads for a fault.
        if array.size and stream.readinto(array.ravel().view(np.uint8).data) < array.nbytes:
            raise ValueError("it is cut short")
        return array

    (size,) = _LAYOUT_SIZE.unpack(stream.read(_LAYOUT_SIZE.size))
    layout = msgspec.msgpack.decode(stream.read(size), type=_Layout)
    table, hours, weeks, baselines = (
        {name: filled(column) for name, column in group.items()} for group in layout.groups
    )
    if stream.read(1):  # which also reaches the checksum
        raise ValueError("it is too long")
    curves = CurveRows(**hours), CurveRows(**weeks)
    return ModelPiece(PhraseTable(**table), *curves, Baselines(**baselines), layout.menus)
