"""Write out one venue's ranked tips as a reply lists them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bytes, Floats, Ints
from timely_tips.model.ranking.order.arrangement import Arrangement, rounded
from timely_tips.model.ranking.reading import Readings
from timely_tips.model.ranking.reasons import DUPLICATE, REASONS
from timely_tips.model.ranking.reply import Parts, Phrase, ScoredTip
from timely_tips.model.ranking.request import BadTip, Request
from timely_tips.model.ranking.signals import SignalInputs
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.verdicts import VERDICTS

_STANCES, _VERDICTS = np.array(STANCES, object), np.array(VERDICTS, object)


class Weighed(NamedTuple):
    """The tips of one venue or several, each judged by itself."""

    known: SignalInputs
    readings: Readings
    verdicts: Bytes  # index VERDICTS
    parts: dict[str, Floats]  # each signal's weighted values
    base_scores: Floats  # their sums
    reasons: Ints
    phrases: list[list[Phrase]]  # empty unless the request has `explain`


class Ranking(NamedTuple):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]  # empty if the request has `dropped: false`
    verdicts: dict[str, int]  # how many tips have each
    drops: dict[str, int]  # by reason


def ranking_of(weighed: Weighed, span: slice, arranged: Arrangement, request: Request) -> Ranking:
    """`span` is the venue's part of `weighed`. `arranged` covers that part alone."""
    known, listed = weighed.known, arranged.shown
    if request.dropped is not False:
        listed = np.concatenate((listed, arranged.dropped))
    tips, tags, verdicts = known.tips[span], weighed.readings.tags[span], weighed.verdicts[span]
    positions, reasons = listed.tolist(), arranged.reasons[listed].tolist()
    numbers = (
        arranged.scores,
        weighed.base_scores[span],
        known.timeliness[span],
        known.seasonality[span],
        known.quality[span],
        known.personal[span],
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
            _VERDICTS.take(verdicts[listed]).tolist(),
            _STANCES.take(weighed.readings.stances[span][listed]).tolist(),
            quality,
            personal,
            [tags[at] for at in positions],
            [REASONS[reason] for reason in reasons],
        )
    )
    if DUPLICATE in reasons:
        for tip, at in zip(scored, positions, strict=True):
            if tip.reason == "duplicate":
                tip.duplicate_of = tips[arranged.originals[at]].id
    for row, reason in enumerate(weighed.reasons[span][arranged.shown].tolist()):
        scored[row].kept_despite = REASONS[reason]
    if request.explain:
        parts = {name: values[span] for name, values in weighed.parts.items()}
        parts |= {"variety": arranged.variety, "refill": arranged.refill}
        rows = map(Parts, *_columns([parts[name] for name in Parts.__struct_fields__], listed))
        for tip, at, own_parts in zip(scored, positions, rows, strict=True):
            tip.phrases, tip.parts = weighed.phrases[span.start + at], own_parts
    shown, drops = len(arranged.shown), _counted(arranged.reasons, REASONS)
    return Ranking(scored[:shown], scored[shown:], _counted(verdicts, VERDICTS), drops)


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
