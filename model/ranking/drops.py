"""Why a tip must not be shown, whatever its score."""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.ranking.reading import Readings
from timely_tips.model.ranking.reasons import (
    FILTERED,
    KEPT,
    LANGUAGE,
    OUT_OF_SEASON,
    STALE,
    WRONG_HOUR,
)
from timely_tips.model.ranking.request import Request
from timely_tips.model.ranking.timing import Timing
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.verdicts import UNTIMELY, VERDICTS

_LANGUAGE_CODES = range(len(LANGUAGES))


def reasons_to_drop(
    request: Request,
    readings: Readings,
    timing: Timing,
    written: Floats,
    today: float,
    known_languages: tuple[int, ...],
) -> Ints:
    """Each tip's gravest reason, or `KEPT`. Graver reasons are written later."""
    reasons = np.full(len(written), KEPT)
    if request.variant != "no_time":
        reasons[timing.out_of_season] = OUT_OF_SEASON
        reasons[timing.verdict_codes == UNTIMELY] = WRONG_HOUR
    for tip, statement in readings.statements.items():
        if statement.one_off and statement.one_off.is_over(written.item(tip), today):
            reasons[tip] = STALE
    np.maximum(reasons, readings.flaws, out=reasons)
    if known_languages:  # a user who names no language reads them all
        is_foreign = _not_among(known_languages, _LANGUAGE_CODES)[readings.languages]
        reasons[is_foreign & readings.are_sure] = LANGUAGE
    if request.only and request.only.verdict:
        reasons[_not_among(tuple(request.only.verdict), VERDICTS)[timing.verdict_codes]] = FILTERED
    if request.only and request.only.stance:
        reasons[_not_among(tuple(request.only.stance), STANCES)[readings.stances]] = FILTERED
    return reasons


@lru_cache(maxsize=1024)
def _not_among(wanted: tuple[Hashable, ...], values: range | tuple[str, ...]) -> Bools:
    return np.array([value not in wanted for value in values])
