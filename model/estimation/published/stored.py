"""The stored form of a snapshot or a delta: a header, then plain arrays under Zstandard."""

import struct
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
_NAMES = {SNAPSHOT: "snapshot", DELTA: "delta"}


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


class _Array(msgspec.Struct, array_like=True):
    dtype: str
    shape: list[int]
    data: memoryview

    def read(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


_Groups = list[dict[str, _Array]]


def encode(kind: bytes, contents: ModelPiece) -> bytes:
    groups = [
        {
            name: (array.dtype.str, array.shape, array.ravel().data)
            for name, array in group._asdict().items()
        }
        for group in (contents.table, contents.hours, contents.weeks, contents.baselines)
    ]
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    compressed = compressor.compress(msgspec.msgpack.encode((groups, contents.menus)))
    return _HEADER.pack(kind, MODEL_FORMAT) + compressed


def decode(kind: bytes, stored: bytes) -> ModelPiece:
    if len(stored) < _HEADER.size or stored[:4] != kind:
        raise TimelyTipsError(f"this is not a model {_NAMES[kind]}")
    if (found := _HEADER.unpack_from(stored)[1]) > MODEL_FORMAT:
        raise TimelyTipsError(
            f"the model has format {found}, and this release reads up to {MODEL_FORMAT}:"
            " upgrade timely-tips"
        )
    try:
        packed = zstandard.decompress(memoryview(stored)[_HEADER.size :])
        if found == 1:
            table, seasons, baselines = _read(msgspec.msgpack.decode(packed, type=_Groups))
            baselines["unheard_says"] = np.zeros(len(baselines["languages"]), np.float32)
            return ModelPiece(*format_1.upgraded(table, seasons), Baselines(**baselines))
        groups, menus = msgspec.msgpack.decode(packed, type=tuple[_Groups, tuple[MenuEntry, ...]])
        table, hours, weeks, baselines = _read(groups)
        curves = CurveRows(**hours), CurveRows(**weeks)
        return ModelPiece(PhraseTable(**table), *curves, Baselines(**baselines), menus)
    except (zstandard.ZstdError, ValueError, TypeError, KeyError) as error:
        raise TimelyTipsError(f"the model {_NAMES[kind]} is damaged: {error}") from None


def _read(groups: _Groups) -> list[dict[str, NDArray[Any]]]:
    """Kernels need aligned copies. The table, which is most of a model, is read by none."""
    table, *others = groups
    return [
        {name: array.read() for name, array in table.items()},
        *({name: array.read().copy() for name, array in group.items()} for group in others),
    ]
