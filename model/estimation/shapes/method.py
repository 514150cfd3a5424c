"""The default method, the same for hours and for seasons.

1. Mentions become votes (`voices`), which are compared with common words' (`baseline`).
2. A curve is fitted to them as a mix of shared shapes (`fitting`), and set beside the menu (`say`).
3. An area whose votes differ beyond chance from the curve that it would inherit gets its own.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.counts import Batches, Counts, Mentioned
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.method import TermCurves, TermPriors
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.scopes import COUNTRY, address_of
from timely_tips.model.estimation.shapes.areas import Level, levels_of
from timely_tips.model.estimation.shapes.baseline import Baseline, WordCells, baselines_of, grids_of
from timely_tips.model.estimation.shapes.cells import LEFT_OUT, Cells, cells_of
from timely_tips.model.estimation.shapes.evidence import Heard, heard_in, rough_evidence
from timely_tips.model.estimation.shapes.fitting import Evidence, Shapes, surprise
from timely_tips.model.estimation.shapes.parameters import Parameters
from timely_tips.model.estimation.shapes.say import Faintness, beside_priors, standing
from timely_tips.model.places.regions import UNKNOWN_REGION

_COMMONEST = 100  # chosen: words that are left out of the baseline, since their rows are long
_NEARLY_ALL = 0.9  # chosen: an area with this share of its parent's mentions has nothing to add
_HOLIDAY_WEEKS, _HOLIDAY_SHARE = 6, 0.6  # derived: of its excess; a summer's best six hold half
_FAINTEST = 0.015  # chosen: a curve that stays under this is not worth its bytes


class SharedShapes:
    """Implements `Method`."""

    def __init__(
        self,
        counts: Counts,
        language: int,
        words: Mentioned,
        priors: Priors,
        parameters: Parameters,
    ) -> None:
        self._language = language
        ranks = (-words.mentions).argsort(kind="stable")
        ranks = ranks[min(_COMMONEST, len(ranks) // 20) :][: parameters.sampled_words]
        self._common = words.ids[np.sort(ranks[: parameters.common_words])]
        shouts = counts.select(np.array([language]))
        self._grids = grids_of(shouts, parameters)
        sample = Batches(
            counts, words.take(np.sort(ranks)), partial(WordCells.of, grids=self._grids)
        )
        baselines = baselines_of(shouts, self._grids, self._common, sample, parameters)
        self._cycles = [_CycleMethod(baseline, parameters) for baseline in baselines]
        self._learn(sample, priors)

    @property
    def baseline(self) -> Floats:
        return np.asarray(self._cycles[0].baseline.usual)

    @property
    def unheard_say(self) -> float:
        return self._cycles[0].faintness.say

    def grow(self, added: Tally) -> None:
        shouts = added.between(self._language, self._language)
        words = WordCells.of(added.select(self._common), self._grids).among(self._common)
        for cycle, cells in zip(self._cycles, words, strict=True):
            cycle.baseline.grow(shouts, cells)

    def curves(self, terms: Tally, priors: TermPriors) -> TermCurves:
        return TermCurves._make(cycle.curves(terms, priors) for cycle in self._cycles)

    def _learn(self, sample: Iterable[WordCells], priors: Priors) -> None:
        spellings: list[str] = []
        parts: dict[_CycleMethod, list[Evidence]] = defaultdict(list)
        for words in sample:
            spellings += words.rows.spellings()
            for cycle, cells in zip(self._cycles, words.cycles, strict=True):
                if cycle.can_learn():
                    parts[cycle].append(cycle.heard_in(cells).evidence)
        listed = TermPriors(priors, spellings, self._language)
        for cycle, evidence in parts.items():
            cycle.learn(Evidence._make(map(np.concatenate, zip(*evidence, strict=True))), listed)


class _Groups(NamedTuple):
    """Terms, each in one area of a level."""

    terms: Ints
    areas: Ints

    def where(self, wanted: Bools) -> "_Groups":
        return _Groups(self.terms[wanted], self.areas[wanted])

    def cells_in(self, cells: Cells, level: Level) -> Cells:
        """Give each group a row, with those of its term's cells that lie in its area."""
        numbers = np.full((cells.rows, len(level.values) + 1), LEFT_OUT)
        numbers[self.terms, self.areas] = np.arange(len(self.terms))
        of_runs = numbers[cells.runs["row"], level.of_stratum[cells.runs["stratum"]]]
        return cells.regrouped(of_runs, len(self.terms))


class _Fitted:
    """The stream's own curves so far, by term and scope, for more local areas to inherit."""

    def __init__(self, buckets: int) -> None:
        self._levels: list[tuple[Ints, Ints, Ints]] = []
        self._curves = np.zeros((1, buckets), np.float32)  # the first is flat, and stands for none

    def add(self, terms: Ints, masks: Ints, values: Ints, curves: Floats) -> None:
        self._levels.append((terms, masks, values))
        self._curves = np.vstack((self._curves, curves))

    def holds(self, groups: _Groups, level: Level) -> Bools:
        return self._rows(groups, level) > 0

    def curves_of(self, groups: _Groups, level: Level) -> Floats:
        return self._curves[self._rows(groups, level)]

    def _rows(self, groups: _Groups, level: Level) -> Ints:
        """The last curve of each group's term that holds in its area."""
        found, first = np.zeros(len(groups.terms), np.int64), 1
        addresses = level.addresses[groups.areas]
        for owners, masks, values in self._levels:
            starts, ends = (owners.searchsorted(groups.terms, side) for side in ("left", "right"))
            for step in range((ends - starts).max(initial=0)):
                rows = np.minimum(starts + step, len(owners) - 1)
                holds = (rows < ends) & (rows >= starts) & (addresses & masks[rows] == values[rows])
                found[holds] = first + rows[holds]
            first += len(owners)
        return found


class _CycleMethod:
    def __init__(self, baseline: Baseline, parameters: Parameters) -> None:
        self.baseline, self._cycle, self._parameters = baseline, baseline.cycle, parameters
        self._levels = levels_of(baseline)
        self._shapes = Shapes(self._cycle, baseline.usual + 1e-9, parameters)
        self.faintness = Faintness()

    def can_learn(self) -> bool:
        """In one year, a holiday cannot be told from a film's release."""
        if not self._cycle.is_yearly:
            return bool(self.baseline.volumes.any())
        return bool(self.baseline.is_open.reshape(-1, WEEKS).sum(axis=0).max() > 1)

    def heard_in(self, cells: Cells) -> Heard:
        return heard_in(cells, self.baseline, self._parameters)

    def learn(self, sample: Evidence, priors: TermPriors) -> None:
        """Fit what all terms share to a sample of words."""
        self._shapes.learn(sample)
        if not self._cycle.is_yearly:
            rows = np.flatnonzero(priors.listed(np.arange(len(sample.votes))))
            region = self.baseline.grid.regions.item(self.baseline.volumes.argmax())
            curves = priors.curves(rows, region, self._cycle.is_yearly)
            self.faintness = Faintness.of(curves, sample.take(rows), self._parameters)

    def curves(self, terms: Tally, priors: TermPriors) -> CurveRows:
        if not self.can_learn():
            return CurveRows.joined([], self._cycle.buckets)
        cells, parts, fitted = cells_of(terms, self.baseline.grid), [], _Fitted(self._cycle.buckets)
        by_stratum = cells.by_stratum()
        for level in self._levels:
            groups = self._candidates(level, cells, by_stratum, fitted)
            if not len(groups.terms):
                continue
            heard = self.heard_in(groups.cells_in(cells, level))
            if level.parent is not None:
                differs = self._differs(heard.evidence, fitted.curves_of(groups, level))
                groups, heard = groups.where(differs), heard.take(np.flatnonzero(differs))
            if len(groups.terms):
                parts.append(self._fit(level, groups, heard, terms.ids, priors, fitted))
        return CurveRows.joined(parts, self._cycle.buckets)

    def _candidates(
        self, level: Level, cells: Cells, by_stratum: Floats, fitted: _Fitted
    ) -> _Groups:
        """The groups that are worth turning into votes."""
        sizes, (least, ample) = by_stratum @ level.members, self._mentions_needed(level)
        groups = _Groups(*np.divmod(np.flatnonzero(sizes >= least), sizes.shape[1]))
        if level.parent is not None and len(groups.terms):
            parent = self._levels[level.parent]
            parents = (parent.members.T @ level.members).argmax(axis=0)[groups.areas]
            adds = (
                sizes[groups] < _NEARLY_ALL * (by_stratum @ parent.members)[groups.terms, parents]
            )
            if level.fields == COUNTRY:
                adds |= ~fitted.holds(groups, level)
            groups = groups.where(adds)
        is_ample = sizes[groups] >= ample
        if is_ample.all():
            return groups
        # A campaign must not get an area of its own, away from the crowd that outvotes it.
        grouped = groups.cells_in(cells, level)
        is_tested = ~is_ample & (grouped.occupied_folds() > self._parameters.campaign)
        # Raw counts are quick to test, and they only overstate a difference.
        tested = groups.where(is_tested)
        rough = rough_evidence(tested.cells_in(cells, level), self.baseline)
        is_tested[is_tested] = self._differs(rough, fitted.curves_of(tested, level))
        return groups.where(is_ample | is_tested)

    def _mentions_needed(self, level: Level) -> tuple[float, float]:
        """For a curve if the counts are surprising, and for one in any case."""
        if level.parent is not None:
            return self._parameters.least_local_mentions, np.inf
        return self._parameters.yearly_mentions if self._cycle.is_yearly else (1, 1)

    def _fit(
        self,
        level: Level,
        groups: _Groups,
        heard: Heard,
        ids: Ints,
        priors: TermPriors,
        fitted: _Fitted,
    ) -> CurveRows:
        curves = self._shapes.curves(heard.evidence)
        patterned = surprise(heard.evidence, self._cycle) >= self._parameters.beyond_chance
        holidays = np.flatnonzero(patterned)[self._is_holiday(curves[patterned])]
        masks, values = self._scopes(level, groups.areas, heard, holidays)
        fitted.add(groups.terms, masks, values, curves)
        # A curve that is only for venues of no country must be set beside their priors.
        placeless = masks & COUNTRY > level.fields & COUNTRY
        heard = heard._replace(origins=np.where(placeless, UNKNOWN_REGION, heard.origins))
        rows = self._rows(ids, groups.terms, curves, heard, patterned, priors)
        is_worth_it = (abs(curves).max(axis=1) >= _FAINTEST) | priors.listed(groups.terms)
        rows = rows._replace(masks=masks, values=values)
        return rows.take(is_worth_it | (level.parent is not None))

    def _differs(self, evidence: Evidence, inherited: Floats) -> Bools:
        votes, predicted = evidence.votes, evidence.expected * np.exp(inherited)
        predicted *= (votes.sum(axis=1) / (predicted.sum(axis=1) + 1e-9))[:, None]
        return surprise(Evidence(votes, predicted), self._cycle) >= self._parameters.own_curve

    def _is_holiday(self, curves: Floats) -> Bools:
        excess = np.sort((np.exp(curves) - 1).clip(0), axis=1)
        is_brief = excess[:, -_HOLIDAY_WEEKS:].sum(axis=1) > _HOLIDAY_SHARE * excess.sum(axis=1)
        return np.asarray(is_brief & self._cycle.is_yearly)

    def _scopes(self, level: Level, areas: Ints, heard: Heard, holidays: Ints) -> tuple[Ints, Ints]:
        """Weather stays in its belt. A holiday holds in all of its country, and in no other."""
        masks = level.fields | level.other_belts[areas]
        for row in holidays.tolist():
            if level.fields & COUNTRY or not address_of(heard.origins.item(row)) & COUNTRY:
                masks[row] = level.fields
            else:
                masks[row] |= COUNTRY  # only for venues that name none
        return masks, level.values[areas]

    def _rows(
        self,
        ids: Ints,
        terms: Ints,
        curves: Floats,
        heard: Heard,
        patterned: Bools,
        priors: TermPriors,
    ) -> CurveRows:
        learned, whole = curves.copy(), curves.copy()
        say, refuted = np.zeros((2, len(terms)))
        listed, has_prior = priors.listed(terms), np.zeros(len(terms), np.bool_)
        for region in np.unique(heard.origins[listed]).tolist():
            rows = np.flatnonzero(listed & (heard.origins == region))
            prior = priors.curves(terms[rows], region, self._cycle.is_yearly)
            has_prior[rows] = prior.any(axis=1)
            learned[rows], say[rows], refuted[rows] = beside_priors(
                curves[rows], prior, heard.take(rows), self.faintness, self._parameters
            )
            whole[rows] = learned[rows] + self.faintness.trust * (1 - say[rows, None]) * prior
        usual, (low, high) = self.baseline.usual, self._parameters.leeway
        weight = np.where(has_prior, standing(heard.folds, self._parameters), 1)
        return CurveRows.of(
            ids[terms],
            learned,
            say=say,
            refuted=refuted,
            firmness=patterned * weight / (low + (high - low) * has_prior * (1 - refuted)),
            patterned=patterned,
            from_shouts=patterned & (weight > 0) | ~has_prior | (refuted > 0.5),
            origins=heard.origins,
            spread=np.sqrt((whole**2 @ usual - (whole @ usual) ** 2).clip(0)),
            overlap=self._parameters.overlap,
        )
