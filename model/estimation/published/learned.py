"""All that a model has learned from shouts: the one reader of snapshots and deltas."""

from dataclasses import dataclass, replace

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.curves import CurveRows, LearnedCurves
from timely_tips.model.estimation.published.layer import ModelLayer
from timely_tips.model.estimation.published.records import RawCounts, raw_counts_in, spelling_in
from timely_tips.model.estimation.published.season_rows import SeasonRows
from timely_tips.model.estimation.published.table import (
    COMPOUND,
    FROM_SHOUTS,
    HAS_CURVE,
    STEPS_PER_NAT,
    PhraseTable,
)
from timely_tips.model.estimation.settings import LEAST_MENTIONS
from timely_tips.model.sorted_ids import ABSENT, among, distinct


@dataclass(frozen=True, eq=False)
class LearnedModel:
    """It never changes. It holds no priors: look-ups add them, as far as `say` leaves room."""

    hours: LearnedCurves
    weeks: LearnedCurves
    compounds: Ints  # sorted; the same array until a delta changes them
    menus: tuple[MenuEntry, ...]  # the user's own entries
    _layers: tuple[ModelLayer, ModelLayer]
    _baselines: stored.Baselines

    @classmethod
    def empty(cls, menus: tuple[MenuEntry, ...] = ()) -> "LearnedModel":
        """Before any shout."""
        baselines = stored.Baselines(np.empty(0, np.int64), np.empty((0, HOURS), np.float32))
        blank = stored.Contents(PhraseTable.concatenate([]), SeasonRows.empty(), baselines)
        return replace(cls._of(blank), menus=menus)

    @classmethod
    def from_snapshot(cls, snapshot: bytes) -> "LearnedModel":
        return cls._of(stored.decode(stored.SNAPSHOT, snapshot))

    @classmethod
    def _of(cls, contents: stored.Contents) -> "LearnedModel":
        table, seasons, baselines = contents
        hours, weeks = _curves_in(contents)
        recent = ModelLayer(PhraseTable.concatenate([]), SeasonRows.empty(), overrides=True)
        layers = ModelLayer(table, seasons, overrides=False), recent
        compounds = np.sort(table.ids[table.flagged(COMPOUND)])
        return cls(LearnedCurves(hours), LearnedCurves(weeks), compounds, (), layers, baselines)

    def with_delta(self, delta: bytes) -> "LearnedModel":
        table, seasons, baselines = contents = stored.decode(stored.DELTA, delta)
        hours, weeks = _curves_in(contents)
        ids, compounds = np.sort(table.ids), table.ids[table.flagged(COMPOUND)]
        is_known = among(self.compounds, compounds).all()
        return LearnedModel(
            self.hours.updated(ids, hours),
            self.weeks.updated(ids, weeks),
            self.compounds if is_known else distinct([self.compounds, compounds]),
            self.menus,
            (self._layers[0], self._layers[1].updated(table, seasons)),
            baselines,
        )

    def __len__(self) -> int:
        """The number of phrases."""
        return len(distinct([layer.table.ids for layer in self._layers]))

    def baseline(self, language: int) -> Floats:
        """A language's share of shouts in each hour."""
        return self._baselines.of(language)

    def mentions(self, ids: Ints) -> Ints:
        """How many shouts hold each phrase; 0 for one that must not be listed or shown."""
        mentions = np.zeros(len(ids), np.int64)
        for layer in self._layers:
            rows = layer.rows(ids)
            mentions[rows != ABSENT] = layer.table.mentions[rows[rows != ABSENT]]
        return np.where(mentions >= LEAST_MENTIONS, mentions, 0)

    def spelling(self, phrase: int) -> str:
        """Readable; empty for a phrase that the model does not hold."""
        return spelling_in(self._record(phrase))

    def raw_counts(self, phrase: int) -> RawCounts:
        """Zeros for a phrase that the model does not hold."""
        return raw_counts_in(self._record(phrase))

    def _record(self, phrase: int) -> bytes:
        for layer in reversed(self._layers):
            if (row := layer.rows(np.array([phrase]))[0]) != ABSENT:
                return layer.record(row)
        return b"\0"


def _curves_in(contents: stored.Contents) -> tuple[CurveRows, CurveRows]:
    """Format 1 has its priors inside its curves, so they replace any other prior."""
    table, seasons, _ = contents
    shouted = np.sort(table.ids[table.flagged(FROM_SHOUTS)])

    def rows(ids: Ints, steps: Floats, step: float, **scope: Ints) -> CurveRows:
        flat = CurveRows.of(ids, np.zeros((len(ids), 0)), from_shouts=among(shouted, ids), **scope)
        return flat._replace(steps=steps.astype(np.int8), step=np.full(len(ids), step, np.float32))

    hours = rows(table.ids[table.flagged(HAS_CURVE)], table.curves, 1 / STEPS_PER_NAT)  # type: ignore[arg-type]
    weeks = rows(seasons.ids, seasons.steps, 1 / 32, masks=seasons.masks, values=seasons.values)  # type: ignore[arg-type]
    return CurveRows.joined([hours], HOURS), CurveRows.joined([weeks], WEEKS)
