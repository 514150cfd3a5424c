"""The ranking: weigh each tip's signals, drop what must not be shown, and order the rest."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

from timely_tips.model.arrays import Floats
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.model import Model
from timely_tips.model.language.codes import language_code
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.selection.personal import Personaliser
from timely_tips.model.selection.reading import Audience, Reader, Reading, tag_of
from timely_tips.model.selection.reply import DECIMALS, Parts, Reason, ScoredTip
from timely_tips.model.selection.request import DEFAULT_MIN_TIPS, BadTip, Request, Tip, User
from timely_tips.model.selection.settings import ScoringSettings
from timely_tips.model.selection.timing import Timer, Timing, phrases_of
from timely_tips.model.selection.variety import BARRED, ELIGIBLE, NOBODY, RESERVE, pick
from timely_tips.model.selection.visit import Visit, day_written
from timely_tips.model.selection.weights import weighted_signals

_ANYONE = User()
_TIERS: dict[Reason | None, int] = {
    None: ELIGIBLE,
    "untimely": RESERVE,
    "out_of_season": RESERVE,
    "language": BARRED,
    "spam": BARRED,
    "low_quality": BARRED,
    "stale": BARRED,
}


class Ranking(NamedTuple):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]


class Ranker:
    """Safe to share between threads. Its caches never change a result."""

    def __init__(self, settings: ScoringSettings) -> None:
        cache_bytes = settings.cache_megabytes << 20
        self._weights = settings.weights
        self._reader = Reader(settings.quality or QualityModel.shipped(), cache_bytes * 6 // 10)
        self._timer = Timer(settings.profile, cache_bytes * 3 // 10)
        self._personaliser = Personaliser(cache_bytes // 10)

    def rank(
        self, request: Request, model: Model, visit: Visit, bad_tips: Sequence[BadTip] = ()
    ) -> Ranking:
        tips, written, unusable = _usable(request.tips, visit)
        ranking = self._rank(request, tips, written, model, visit) if tips else Ranking([], [])
        ranking.dropped.extend(_invalid(tip, request.explain) for tip in (*bad_tips, *unusable))
        return ranking

    def _rank(
        self,
        request: Request,
        tips: list[Tip],
        written: list[float | None],
        model: Model,
        visit: Visit,
    ) -> Ranking:
        user, weights = request.user or _ANYONE, self._weights.changed(request.weights)
        known = tuple(language_code(lang) for lang in user.languages or () if tag_of(lang))
        readings = self._reader.read(tips, Audience(visit.country, known))
        texts, _, tags, _, quality, flaws, words, statements = zip(*readings, strict=True)
        stating = dict(compress(enumerate(statements), statements))
        timing = self._timer.time(texts, stating, model, visit)
        personal = self._personaliser.rate(tips, readings, user)

        reasons = _reasons_of_time(timing)
        for index in compress(range(len(tips)), flaws):
            reasons[index] = flaws[index]
        for index, statement in stating.items():
            is_over = statement.one_off and statement.one_off.is_over(written[index], visit.day)
            if is_over and flaws[index] != "spam":
                reasons[index] = "stale"
        for index in _foreign(readings, known):
            reasons[index] = "language"

        signals = weighted_signals(
            weights,
            timing.timeliness,
            timing.seasonality,
            quality,
            personal,
            [tip.likes or 0 for tip in tips],
            [0 if day is None else visit.day - day for day in written],
        )
        totals = signals.sum(axis=0)
        limit = len(tips) if request.limit is None else request.limit
        min_tips = min(DEFAULT_MIN_TIPS if request.min_tips is None else request.min_tips, limit)
        tiers = list(map(_TIERS.__getitem__, reasons))
        order, variety, duplicate_of = pick(totals, tiers, words, weights.variety, min_tips)

        columns = (
            [tip.id for tip in tips],
            _printed(totals + variety),
            timing.timeliness.tolist(),
            timing.seasonality.tolist(),
            timing.verdicts,
            quality,
            _printed(personal),
            tags,
        )
        scored = list(map(ScoredTip, *columns, reasons))
        if request.explain:
            parts = map(Parts, *_printed(signals), _printed(variety))
            for one, phrases in zip(scored, phrases_of(texts, model, timing), strict=True):
                one.phrases, one.parts = phrases, next(parts)
        for index, original in enumerate(duplicate_of.tolist()):
            if original != NOBODY and reasons[index] is None:
                scored[index].reason, scored[index].duplicate_of = "duplicate", tips[original].id
        picked = list(map(scored.__getitem__, order.tolist()))
        _refill(picked[:min_tips])
        for one in picked[limit:]:
            one.reason = "limit"
        others = [one for one in scored if one.reason and one.reason != "limit"]
        return Ranking(picked[:limit], picked[limit:] + others)


def _usable(tips: list[Tip], visit: Visit) -> tuple[list[Tip], list[float | None], list[BadTip]]:
    """The tips that can be ranked with the day of each, and those with a bad date or id."""
    usable, written, bad_tips = [], [], []
    texts: dict[str | int, str] = {}
    for tip in tips:
        if texts.setdefault(tip.id, tip.text) != tip.text:
            bad_tips.append(BadTip(tip.id, "an earlier tip has this id and another text"))
            continue
        try:
            written.append(
                None if tip.created_at is None else day_written(tip.created_at, visit.zone)
            )
        except InvalidInputError as error:
            bad_tips.append(BadTip(tip.id, f"`created_at`: {error}"))
        else:
            usable.append(tip)
    return usable, written, bad_tips


def _reasons_of_time(timing: Timing) -> list[Reason | None]:
    return [
        "untimely" if verdict == "untimely" else "out_of_season" if out_of_season else None
        for verdict, out_of_season in zip(
            timing.verdicts, timing.out_of_season.tolist(), strict=True
        )
    ]


def _foreign(readings: Sequence[Reading], known: Sequence[int]) -> list[int]:
    if not known:
        return []
    return [
        index for index, one in enumerate(readings) if one.language not in known and one.is_sure
    ]


def _refill(first: list[ScoredTip]) -> None:
    """Take back tips that were dropped for time, scoring no higher than the tip above."""
    ceiling = float("inf")
    for tip in first:
        if tip.reason and tip.parts:
            tip.parts.refill = round(min(ceiling - tip.score, 0.0), DECIMALS)
        tip.reason = None
        tip.score = ceiling = min(tip.score, ceiling)


def _invalid(tip: BadTip, explain: bool | None) -> ScoredTip:
    scored = ScoredTip(tip.id, 0.0, 0.0, 0.0, "neutral", 0.0, 0.0, "und", "invalid", tip.message)
    if explain:
        scored.phrases, scored.parts = [], Parts()
    return scored


def _printed(values: Floats) -> list[Any]:
    rounded: list[Any] = (values.round(DECIMALS) + 0.0).tolist()  # adding zero turns -0.0 into 0.0
    return rounded
