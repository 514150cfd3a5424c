"""Write out one venue's ranked tips as a reply lists them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.ranking.order.arrangement import Arrangement, rounded_columns
from timely_tips.model.ranking.reasons import DUPLICATE, REASONS
from timely_tips.model.ranking.reply import Parts, ScoredTip
from timely_tips.model.ranking.request import BadTip, Request, Tip
from timely_tips.model.ranking.venue_reading import ReadVenue
from timely_tips.model.ranking.weighing import Weighed
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.verdicts import VERDICTS


class Rated(NamedTuple):
    """A venue's usable tips, as they suit one user."""

    tips: Sequence[Tip]
    read: ReadVenue
    weighed: Weighed
    personal: Floats
    personal_part: Floats  # the same, weighted
    base_scores: Floats


class Ranking(NamedTuple):
    tips: list[ScoredTip]  # best first
    dropped: list[ScoredTip]  # empty if the request has `dropped: false`
    verdicts: dict[str, int]  # how many tips have each
    drops: dict[str, int]  # by reason


def ranking_of(rated: Rated, arranged: Arrangement, request: Request) -> Ranking:
    tips, weighed, shown = rated.tips, rated.weighed, arranged.shown
    listed = arranged.order[:shown] if request.dropped is False else arranged.order
    reasons = arranged.reasons.tolist()
    numbers = arranged.scores, rated.base_scores, rated.personal, *weighed.measures
    rows = zip(positions := listed.tolist(), *rounded_columns(numbers, listed), strict=True)
    verdicts, stances, tags = weighed.verdicts, rated.read.stances, rated.read.tags
    scored = [
        ScoredTip(
            tips[at].id,
            score,
            base_score,
            timeliness,
            seasonality,
            VERDICTS[verdicts[at]],
            STANCES[stances[at]],
            quality,
            personal,
            tags[at],
            REASONS[reasons[at]],
        )
        for at, score, base_score, personal, timeliness, seasonality, quality in rows
    ]
    if DUPLICATE in reasons:
        for tip, at in zip(scored, positions, strict=True):
            if tip.reason == "duplicate":
                tip.duplicate_of = tips[arranged.originals[at]].id
    for tip, at in zip(scored[:shown], positions, strict=False):
        tip.kept_despite = REASONS[weighed.reasons.item(at)]
    if explanation := weighed.explanation:
        later = {"personal": rated.personal_part, "variety": arranged.variety}
        parts = explanation.parts | later | {"refill": arranged.refill}
        each = map(
            Parts, *rounded_columns([parts[name] for name in Parts.__struct_fields__], listed)
        )
        for tip, at, own_parts in zip(scored, positions, each, strict=True):
            tip.phrases, tip.parts = explanation.phrases[at], own_parts
    counts = zip(REASONS, np.bincount(arranged.reasons).tolist(), strict=False)
    drops: dict[str, int] = {reason: count for reason, count in counts if reason and count}
    counted = zip(VERDICTS, map(verdicts.count, range(len(VERDICTS))), strict=True)
    by_verdict: dict[str, int] = {verdict: count for verdict, count in counted if count}
    return Ranking(scored[:shown], scored[shown:], by_verdict, drops)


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
