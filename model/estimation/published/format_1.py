"""Read the arrays of a model in format 1, whose curves had the priors inside them."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.table import PhraseTable
from timely_tips.model.sorted_ids import among

_HAS_CURVE, _FROM_SHOUTS, _COMPOUND = 1, 4, 8  # a phrase's flags
_HOUR_STEP, _WEEK_STEP = 1 / 25, 1 / 32
_LEAST_MENTIONS = 5  # a row with fewer was only its menu's

Arrays = Mapping[str, NDArray[Any]]


class _Array(msgspec.Struct, array_like=True):
    dtype: str
    shape: list[int]
    data: bytearray

    def read(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


def read(compressed: memoryview) -> tuple[PhraseTable, CurveRows, CurveRows, Arrays]:
    """Its phrases, hours and weeks, and the columns of its baselines."""
    groups = msgspec.msgpack.decode(zstandard.decompress(compressed), type=list[dict[str, _Array]])
    table, seasons, baselines = (
        {name: array.read() for name, array in group.items()} for group in groups
    )
    baselines["unheard_says"] = np.zeros(len(baselines["languages"]), np.float32)
    return *_upgraded(table, seasons), baselines


def _upgraded(table: Arrays, seasons: Arrays) -> tuple[PhraseTable, CurveRows, CurveRows]:
    """Every curve has the whole say, so the model scores as it did."""
    ids, flags = table["ids"], table["flags"]
    shouted = np.sort(ids[flags & _FROM_SHOUTS != 0])

    def rows(ids: NDArray[Any], steps: NDArray[Any], step: float, **scope: object) -> CurveRows:
        blank = CurveRows.of(ids, np.zeros((len(ids), 0)), from_shouts=among(shouted, ids), **scope)
        return blank._replace(steps=steps, step=np.full(len(ids), step, np.float32))

    hours = rows(ids[flags & _HAS_CURVE != 0], table["curves"], _HOUR_STEP)
    scope = {"masks": seasons["masks"], "values": seasons["values"]}
    weeks = rows(seasons["ids"], seasons["steps"], _WEEK_STEP, **scope)
    phrases = PhraseTable(
        ids,
        np.where(table["mentions"] >= _LEAST_MENTIONS, table["mentions"], 0),
        flags & _COMPOUND != 0,
        np.ones(len(ids), np.bool_),
        table["record_sizes"],
        table["records"],
    )
    return phrases, CurveRows.joined([hours], HOURS), CurveRows.joined([weeks], WEEKS)
