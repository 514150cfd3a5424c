"""The default method, the same for hours and for seasons.

1. Mentions become votes (`voices`), which are compared with common words' (`baseline`).
2. A curve is fitted to them as a mix of shared shapes (`fitting`), and set beside the menu (`say`).
3. An area whose votes differ beyond chance from the curve that it would inherit gets its own.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.counting.counts import Counts, Mentioned
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.method import TermCurves, TermPriors
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.curves import CurveRows
from timely_tips.model.estimation.published.scopes import COUNTRY, address_of
from timely_tips.model.estimation.shapes.areas import NO_AREA, Level, levels_of
from timely_tips.model.estimation.shapes.baseline import Baseline, stream_years, typicality
from timely_tips.model.estimation.shapes.cells import Cells, Column, cells_of, picked, summed
from timely_tips.model.estimation.shapes.cycles import hours_of_week, weeks_of_year
from timely_tips.model.estimation.shapes.evidence import Heard, heard_in, roughly_heard_in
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
        ranked = words.ids[(-words.mentions).argsort(kind="stable")]
        ranked = ranked[min(_COMMONEST, len(ranked) // 20) :][: parameters.sampled_words]
        sample = counts.select(np.sort(ranked))
        self._common = np.sort(ranked[: parameters.common_words])
        shouts = cells_of(counts.select(np.array([language])))
        years = stream_years(shouts[1], parameters)
        listed = TermPriors(priors, sample.spellings(), language)
        self._cycles: list[_CycleMethod] = []
        cycles, common = (hours_of_week(), weeks_of_year()), self._common_cells(sample)
        size = len(self._common)
        typical = np.minimum(*map(partial(typicality, size, parameters), cycles, shouts, common))
        for cycle, *cells, sampled in zip(cycles, shouts, common, cells_of(sample), strict=True):
            baseline = Baseline(cycle, cells[0], cells[1], typical, years, parameters)
            self._cycles.append(_CycleMethod(baseline, parameters))
            self._cycles[-1].learn(sampled, len(sample), listed)

    @property
    def baseline(self) -> Floats:
        return np.asarray(self._cycles[0].baseline.usual)

    @property
    def unheard_say(self) -> float:
        return self._cycles[0].faintness.say

    def grow(self, added: Tally) -> None:
        shouts = cells_of(added.between(self._language, self._language))
        for cycle, *cells in zip(self._cycles, shouts, self._common_cells(added), strict=True):
            cycle.baseline.grow(*cells)

    def curves(self, terms: Tally, priors: TermPriors) -> TermCurves:
        pairs = zip(self._cycles, cells_of(terms), strict=True)
        return TermCurves._make(cycle.curves(cells, terms.ids, priors) for cycle, cells in pairs)

    def _common_cells(self, tally: Tally) -> list[Cells]:
        words = tally.select(self._common)
        numbers = self._common.searchsorted(words.ids).astype(np.int32)
        return [cells._replace(row=numbers[cells.row]) for cells in cells_of(words)]


class _Groups(NamedTuple):
    """Terms, each in one area of a level."""

    terms: Ints
    areas: Ints
    inherited: Floats  # the curve that each has so far

    def where(self, wanted: Bools) -> "_Groups":
        return _Groups._make(column[wanted] for column in self)

    def numbers(self, level: Level, by_stratum: Floats, rows: Column, strata: Column) -> Column:
        """Each cell's group, or a negative number."""
        table = np.full((len(by_stratum), len(level.values) + 1), NO_AREA)
        table[self.terms, self.areas] = np.arange(len(self.terms))
        return picked(table[:, level.of_stratum], rows, strata).astype(np.int32)


class _Fitted:
    """The stream's own curves so far, by term and scope, for more local areas to inherit."""

    def __init__(self) -> None:
        self._levels: list[tuple[Ints, Ints, Ints, Floats]] = []

    def add(self, terms: Ints, masks: Ints, values: Ints, curves: Floats) -> None:
        self._levels.append((terms, masks, values, curves))

    def at(self, terms: Ints, addresses: Ints, buckets: int) -> tuple[Floats, Bools]:
        """The curve of each term at its address, and whether it has one."""
        found, has_one = np.zeros((len(terms), buckets), np.float32), np.zeros(len(terms), np.bool_)
        for owners, masks, values, curves in self._levels:
            starts, ends = owners.searchsorted(terms), owners.searchsorted(terms, "right")
            for step in range((ends - starts).max(initial=0)):
                rows = np.minimum(starts + step, len(owners) - 1)
                holds = (rows < ends) & (rows >= starts) & (addresses & masks[rows] == values[rows])
                found[holds], has_one[holds] = curves[rows[holds]], True
        return found, has_one


class _CycleMethod:
    def __init__(self, baseline: Baseline, parameters: Parameters) -> None:
        self.baseline, self._cycle, self._parameters = baseline, baseline.cycle, parameters
        self._levels = levels_of(baseline)
        self._shapes = Shapes(self._cycle, baseline.usual + 1e-9, parameters)
        self.faintness = Faintness()

    def learn(self, sample: Cells, size: int, priors: TermPriors) -> None:
        """Fit what all terms share to a sample of words."""
        if not self._can_learn():
            return
        heard = heard_in(self.baseline.within(sample), size, self.baseline, self._parameters)
        self._shapes.learn(heard.evidence)
        if not self._cycle.is_yearly:
            rows = np.flatnonzero(priors.listed(np.arange(size)))
            region = self.baseline.regions.item(self.baseline.volumes.argmax())
            curves = priors.curves(rows, region, self._cycle.is_yearly)
            self.faintness = Faintness.of(curves, heard.take(rows).evidence, self._parameters)

    def curves(self, cells: Cells, ids: Ints, priors: TermPriors) -> CurveRows:
        cells, parts, fitted = self.baseline.within(cells), [], _Fitted()
        strata = self.baseline.strata(cells), len(self.baseline.regions)
        by_stratum = summed(cells.mentions, (cells.row, len(ids)), strata)
        for level in self._levels if self._can_learn() else ():
            groups = self._groups(level, by_stratum, fitted)
            if len(groups.terms) and (level.parent is not None or self._cycle.is_yearly):
                # Raw counts are quick to test, and they only overstate a difference.
                mix = by_stratum[groups.terms] * level.members.T[groups.areas]
                numbered = cells._replace(
                    row=groups.numbers(level, by_stratum, cells.row, strata[0])
                )
                rough = roughly_heard_in(numbered, mix, self.baseline)
                is_ample = mix.sum(axis=1) >= self._parameters.yearly_mentions[1]
                is_ample &= level.parent is None
                groups = groups.where(is_ample | self._differs(rough, groups.inherited))
            if not len(groups.terms):
                continue
            grouped = cells.regrouped(groups.numbers(level, by_stratum, cells.row, strata[0]))
            heard = heard_in(grouped, len(groups.terms), self.baseline, self._parameters)
            if level.parent is not None:
                differs = self._differs(heard, groups.inherited)
                groups, heard = groups.where(differs), heard.take(np.flatnonzero(differs))
            parts.append(self._fit(level, groups, heard, ids, priors, fitted))
        return CurveRows.joined(parts, self._cycle.buckets)

    def _groups(self, level: Level, by_stratum: Floats, fitted: _Fitted) -> _Groups:
        """The terms and areas that have enough mentions, and not nearly all of their parent's."""
        sizes, least = by_stratum @ level.members, self._parameters.least_local_mentions
        if level.parent is None:
            least = self._parameters.yearly_mentions[0] if self._cycle.is_yearly else 1
        terms, areas = np.nonzero(sizes >= least)
        inherited, inherits = fitted.at(terms, level.addresses[areas], self._cycle.buckets)
        groups = _Groups(terms, areas, inherited)
        if level.parent is None or not len(terms):
            return groups
        parent = self._levels[level.parent]
        parents = (parent.members.T @ level.members).argmax(axis=0)[areas]
        adds = sizes[terms, areas] < _NEARLY_ALL * (by_stratum @ parent.members)[terms, parents]
        return groups.where(adds | ~inherits & (level.fields == COUNTRY))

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

    def _can_learn(self) -> bool:
        """In one year, a holiday cannot be told from a film's release."""
        if not self._cycle.is_yearly:
            return bool(self.baseline.volumes.any())
        return bool(self.baseline.is_open.reshape(-1, WEEKS).sum(axis=0).max() > 1)

    def _differs(self, heard: Heard, inherited: Floats) -> Bools:
        votes, expected = heard.evidence
        predicted = expected * np.exp(inherited)
        predicted *= (votes.sum(axis=1) / (predicted.sum(axis=1) + 1e-9))[:, None]
        is_surprise = (
            surprise(Evidence(votes, predicted), self._cycle) >= self._parameters.own_curve
        )
        # A campaign must not get an area of its own, away from the crowd that outvotes it.
        return is_surprise & (heard.folds > self._parameters.campaign)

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
