"""Why a tip must not be shown, whatever its score."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.ranking.reading import Readings, languages_named
from timely_tips.model.ranking.reasons import (
    FILTERED,
    KEPT,
    LANGUAGE,
    OUT_OF_SEASON,
    STALE,
    WRONG_HOUR,
)
from timely_tips.model.ranking.request import Only, Request, User
from timely_tips.model.ranking.timing import Timing
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.verdicts import UNTIMELY, VERDICTS

_LANGUAGE_CODES = range(len(LANGUAGES))
_ANYONE, _ANY = User(), Only()


class Filters(NamedTuple):
    """Which tips a request wants. An empty tuple admits all."""

    heeds_time: bool
    languages: tuple[int, ...]  # that the user reads
    verdicts: tuple[str, ...]
    stances: tuple[str, ...]

    @classmethod
    def of(cls, request: Request) -> "Filters":
        user, only = request.user or _ANYONE, request.only or _ANY
        return cls(
            request.variant != "no_time",
            languages_named(user.languages or ()),
            tuple(only.verdict or ()),
            tuple(only.stance or ()),
        )


def reasons_to_drop(
    filters: Filters, readings: Readings, timing: Timing, written: Floats, today: float
) -> Ints:
    """Each tip's gravest reason, or `KEPT`. Graver reasons are written later."""
    reasons = np.full(len(written), KEPT)
    if filters.heeds_time:
        reasons[timing.out_of_season] = OUT_OF_SEASON
        reasons[timing.verdict_codes == UNTIMELY] = WRONG_HOUR
    for tip, statement in readings.statements.items():
        if statement.one_off and statement.one_off.is_over(written.item(tip), today):
            reasons[tip] = STALE
    np.maximum(reasons, readings.flaws, out=reasons)
    if filters.languages:
        is_foreign = _not_among(filters.languages, _LANGUAGE_CODES)[readings.languages]
        reasons[is_foreign & readings.are_sure] = LANGUAGE
    if filters.verdicts:
        reasons[_not_among(filters.verdicts, VERDICTS)[timing.verdict_codes]] = FILTERED
    if filters.stances:
        reasons[_not_among(filters.stances, STANCES)[readings.stances]] = FILTERED
    return reasons


@lru_cache(maxsize=1024)
def _not_among(wanted: tuple[Hashable, ...], values: range | tuple[str, ...]) -> Bools:
    return np.array([value not in wanted for value in values])
