"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, kernel
from timely_tips.model.estimation.model import Model
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.selection.candidates import Calendar, Candidates, candidates_among
from timely_tips.model.selection.drops import reasons_to_drop
from timely_tips.model.selection.personal import Personaliser
from timely_tips.model.selection.reading import Audience, Reader, languages_named
from timely_tips.model.selection.reasons import REASONS
from timely_tips.model.selection.reply import DECIMALS, Parts, ScoredTip
from timely_tips.model.selection.request import DEFAULT_MIN_TIPS, BadTip, Request, User
from timely_tips.model.selection.settings import ScoringSettings
from timely_tips.model.selection.timing import phrases_of, timing_of
from timely_tips.model.selection.variety import Picks, pick
from timely_tips.model.selection.visit import Visit
from timely_tips.model.selection.weights import weigh

_ANYONE = User()


class Ranking(NamedTuple):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]


class Ranker:
    """Safe to share between threads. Its caches never change a result."""

    def __init__(self, settings: ScoringSettings) -> None:
        cache_bytes = settings.cache_megabytes << 20
        self._weights, self._profile = settings.weights, settings.profile
        self._reader = Reader(settings.quality or QualityModel.shipped(), cache_bytes * 9 // 10)
        self._personaliser = Personaliser(cache_bytes // 10)
        self._calendar = Calendar()

    def rank(
        self, request: Request, model: Model, visit: Visit, bad_tips: Sequence[BadTip] = ()
    ) -> Ranking:
        tips, unusable = candidates_among(request.tips, self._calendar, visit.zone)
        ranking = self._rank(tips, request, model, visit) if tips.ids else Ranking([], [])
        for tip in (*bad_tips, *unusable):
            ranking.dropped.append(_invalid(tip, request.explain))
        return ranking

    def _rank(
        self, candidates: Candidates, request: Request, model: Model, visit: Visit
    ) -> Ranking:
        tips, ids, written = candidates
        user, weights = request.user or _ANYONE, self._weights.changed(request.weights)
        limit = len(tips) if request.limit is None else request.limit
        min_tips = min(DEFAULT_MIN_TIPS if request.min_tips is None else request.min_tips, limit)

        audience = Audience(visit.country, languages_named(user.languages or ()))
        texts, langs = [tip.text for tip in tips], [tip.lang for tip in tips]
        readings = self._reader.read(texts, langs, audience, model.vocabulary)
        timing = timing_of(readings, model, visit, self._profile)
        reasons = reasons_to_drop(readings, timing, written, visit.day, audience.languages)

        signals = np.empty((6, len(tips)))
        signals[0], signals[1], signals[2] = timing.timeliness, timing.seasonality, readings.quality
        signals[3] = self._personaliser.rate(readings, tips, user)
        signals[4], signals[5] = [tip.likes or 0.0 for tip in tips], written
        timeliness, seasonality, quality, personal = _printed(signals[:4])
        totals = weigh(signals, readings.word_bounds, visit.day, np.fromiter(weights, np.float64))
        picks = pick(totals, reasons, readings, weights.variety, min_tips)

        columns = (_printed(totals + picks.variety), timeliness, seasonality, timing.verdicts)
        names = [REASONS[reason] for reason in reasons.tolist()]
        scored = list(map(ScoredTip, ids, *columns, quality, personal, readings.tags, names))
        if request.explain:
            all_parts = map(Parts, *_printed(signals), _printed(picks.variety))
            for tip, phrases in zip(scored, phrases_of(readings, model, timing), strict=True):
                tip.phrases, tip.parts = phrases, next(all_parts)
        return _arranged(scored, picks, min_tips, limit)


def _arranged(scored: list[ScoredTip], picks: Picks, min_tips: int, limit: int) -> Ranking:
    picked = [scored[tip] for tip in picks.order.tolist()]
    _refill(picked[:min_tips])
    for copy, original in picks.duplicates.tolist():
        if scored[copy].reason is None:
            scored[copy].reason, scored[copy].duplicate_of = "duplicate", scored[original].id
    others = [tip for tip in scored if tip.reason]
    surplus = picked[limit:]
    for tip in surplus:
        tip.reason = "limit"
    return Ranking(picked[:limit], surplus + others)


def _refill(first: list[ScoredTip]) -> None:
    """Take back the picks that were dropped for time, scoring no higher than the tip above."""
    ceiling = float("inf")
    for tip in first:
        if tip.score > ceiling and tip.parts:
            tip.parts.refill = round(ceiling - tip.score, DECIMALS)
        tip.reason = None
        tip.score = ceiling = min(tip.score, ceiling)


def _invalid(tip: BadTip, explain: bool | None) -> ScoredTip:
    scored = ScoredTip(tip.id, 0.0, 0.0, 0.0, "neutral", 0.0, 0.0, "und", "invalid", tip.message)
    if explain:
        scored.phrases, scored.parts = [], Parts()
    return scored


def _printed(values: Floats) -> list[Any]:
    rounded: list[Any] = _rounded(values).tolist()
    return rounded


@kernel
def _rounded(values: Floats) -> Floats:
    scale = 10.0**DECIMALS
    return np.rint(values * scale) / scale + 0.0  # adding zero turns -0.0 into 0.0
