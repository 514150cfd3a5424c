"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.candidates import Calendar, Candidates, candidates_among
from timely_tips.model.ranking.drops import reasons_to_drop
from timely_tips.model.ranking.ordering import arrange
from timely_tips.model.ranking.personal import Personaliser
from timely_tips.model.ranking.reading import Audience, Reader, languages_named
from timely_tips.model.ranking.reasons import DUPLICATE, REASONS
from timely_tips.model.ranking.reply import Parts, ScoredTip
from timely_tips.model.ranking.request import DEFAULT_MIN_TIPS, BadTip, Request, User
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.timing import phrases_of, timing_of
from timely_tips.model.ranking.visit import Visit
from timely_tips.model.verdicts import VERDICTS

_ANYONE = User()
_REASONS = np.array(REASONS, object)


class Ranking(Struct):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]
    verdicts: dict[str, int]  # how many tips have each
    drops: dict[str, int]  # by reason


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
        tips, unusable = candidates_among(request.tips or (), self._calendar, visit.zone)
        ranking = self._rank(tips, request, model, visit) if tips.ids else Ranking([], [], {}, {})
        for tip in (*bad_tips, *unusable):
            ranking.dropped.append(_invalid(tip, request.explain))
            for counts, name in ((ranking.verdicts, "neutral"), (ranking.drops, "invalid")):
                counts[name] = counts.get(name, 0) + 1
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

        others = self._personaliser.rate(readings, tips, user)
        others += [tip.likes or 0.0 for tip in tips] + written
        numbers, parts, order, kept, originals = arrange(
            timing.timeliness,
            timing.seasonality,
            readings.quality,
            np.fromiter(others, np.float64, len(others)),
            readings.word_bounds,
            readings.words,
            reasons,
            tuple(map(float, weights)),
            visit.day,
            min_tips,
            limit,
        )

        scores, timeliness, seasonality, quality, personal = numbers.tolist()
        columns = (scores, timeliness, seasonality, timing.verdicts, quality, personal)
        scored = list(map(ScoredTip, ids, *columns, readings.tags, _REASONS.take(reasons).tolist()))
        verdicts, drops = _counted(timing.verdict_codes, VERDICTS), _counted(reasons, REASONS)
        if "duplicate" in drops:
            for copy in (reasons == DUPLICATE).nonzero()[0].tolist():
                scored[copy].duplicate_of = ids[originals[copy]]
        if request.explain:
            explanations = phrases_of(readings, model, timing), map(Parts, *parts.tolist())
            for tip, phrases, own_parts in zip(scored, *explanations, strict=True):
                tip.phrases, tip.parts = phrases, own_parts
        ranked = [scored[tip] for tip in order.tolist()]
        return Ranking(ranked[:kept], ranked[kept:], verdicts, drops)


def _counted(codes: Ints | Bytes, names: Sequence[str | None]) -> dict[str, int]:
    counts = zip(names, np.bincount(codes).tolist(), strict=False)
    return {name: count for name, count in counts if name and count}


def _invalid(tip: BadTip, explain: bool | None) -> ScoredTip:
    scored = ScoredTip(tip.id, 0.0, 0.0, 0.0, "neutral", 0.0, 0.0, "und", "invalid", tip.message)
    if explain:
        scored.phrases, scored.parts = [], Parts()
    return scored
