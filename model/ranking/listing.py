"""Write out one venue's ranked tips as a reply lists them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Floats, Ints
from timely_tips.model.lookup.model import Model
from timely_tips.model.ranking.ordering import Arrangement, rounded
from timely_tips.model.ranking.reasons import DUPLICATE, REASONS
from timely_tips.model.ranking.reply import Parts, ScoredTip
from timely_tips.model.ranking.request import BadTip, Request
from timely_tips.model.ranking.signals import SignalInputs
from timely_tips.model.ranking.timing import phrases_of
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.verdicts import VERDICTS

_REASONS, _STANCES, _VERDICTS = (np.array(names, object) for names in (REASONS, STANCES, VERDICTS))


class Weighed(NamedTuple):
    """A venue's tips, each judged by itself."""

    known: SignalInputs
    parts: dict[str, Floats]  # each signal's weighted values
    base_scores: Floats  # their sums
    reasons: Ints


class Ranking(NamedTuple):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]  # empty if the request has `dropped: false`
    verdicts: dict[str, int]  # how many tips have each
    drops: dict[str, int]  # by reason


def ranking_of(weighed: Weighed, arranged: Arrangement, request: Request, model: Model) -> Ranking:
    tips, readings, timing = weighed.known.tips, weighed.known.readings, weighed.known.timing
    listed = arranged.shown
    if request.dropped is not False:
        listed = np.concatenate((listed, arranged.dropped))
    positions, reasons = listed.tolist(), arranged.reasons[listed]
    numbers = (
        arranged.scores,
        weighed.base_scores,
        timing.timeliness,
        timing.seasonality,
        readings.quality,
        weighed.known.personal,
    )
    scores, base_scores, timeliness, seasonality, quality, personal = _columns(numbers, listed)
    scored = list(
        map(
            ScoredTip,
            [tips[at].id for at in positions],
            scores,
            base_scores,
            timeliness,
            seasonality,
            _VERDICTS.take(timing.verdict_codes[listed]).tolist(),
            _STANCES.take(readings.stances[listed]).tolist(),
            quality,
            personal,
            [readings.tags[at] for at in positions],
            _REASONS.take(reasons).tolist(),
        )
    )
    for row in (reasons == DUPLICATE).nonzero()[0].tolist():
        scored[row].duplicate_of = tips[arranged.originals[positions[row]]].id
    if request.explain:
        parts = weighed.parts | {"variety": arranged.variety, "refill": arranged.refill}
        rows = map(Parts, *_columns([parts[name] for name in Parts.__struct_fields__], listed))
        phrases = phrases_of(readings, model, timing)
        for tip, at, own_parts in zip(scored, positions, rows, strict=True):
            tip.phrases, tip.parts = phrases[at], own_parts
    shown = len(arranged.shown)
    verdicts, drops = _counted(timing.verdict_codes, VERDICTS), _counted(arranged.reasons, REASONS)
    return Ranking(scored[:shown], scored[shown:], verdicts, drops)


def with_bad_tips(ranking: Ranking, bad_tips: Sequence[BadTip], request: Request) -> Ranking:
    if not bad_tips:
        return ranking
    listed = [] if request.dropped is False else [_invalid(tip, request) for tip in bad_tips]
    return Ranking(
        ranking.tips,
        ranking.dropped + listed,
        Counter(ranking.verdicts) + Counter(neutral=len(bad_tips)),
        Counter(ranking.drops) + Counter(invalid=len(bad_tips)),
    )


def _columns(arrays: Sequence[Floats], rows: Ints) -> list[list[float]]:
    """Some values of each array, rounded. Doing all the arrays at once saves time."""
    columns: list[list[float]] = rounded(np.array(arrays).take(rows, axis=1)).tolist()
    return columns


def _counted(codes: Ints | Bytes, names: Sequence[str | None]) -> dict[str, int]:
    counts = zip(names, np.bincount(codes).tolist(), strict=False)
    return {name: count for name, count in counts if name and count}


def _invalid(tip: BadTip, request: Request) -> ScoredTip:
    return ScoredTip(
        id=tip.id,
        score=0.0,
        base_score=0.0,
        timeliness=0.0,
        seasonality=0.0,
        verdict="neutral",
        stance="info",
        quality=0.0,
        personal=0.0,
        lang="und",
        reason="invalid",
        message=tip.message,
        phrases=[] if request.explain else None,
        parts=Parts() if request.explain else None,
    )
