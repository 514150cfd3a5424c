"""Why a tip must not be shown, whatever its score."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.ranking.reading import Readings
from timely_tips.model.ranking.reasons import KEPT, LANGUAGE, OUT_OF_SEASON, STALE, UNTIMELY
from timely_tips.model.ranking.timing import Timing
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.verdicts import UNTIMELY as UNTIMELY_VERDICT


def reasons_to_drop(
    readings: Readings,
    timing: Timing,
    written: Sequence[float],
    today: float,
    known_languages: tuple[int, ...],
) -> Ints:
    """Each tip's gravest reason, or `KEPT`."""
    languages = readings.languages, readings.are_sure, _foreign(known_languages)
    reasons = _gravest(readings.flaws, timing.verdict_codes, timing.out_of_season, *languages)
    for tip, (_, one_off, _) in readings.statements.items():
        if one_off and one_off.is_over(written[tip], today):
            reasons[tip] = max(reasons[tip], STALE)
    return reasons


@lru_cache(maxsize=1024)
def _foreign(known_languages: tuple[int, ...]) -> Bools:
    """By language. A user who names no language reads them all."""
    is_foreign = np.full(len(LANGUAGES), bool(known_languages))
    is_foreign[list(known_languages)] = False
    return is_foreign


@kernel
def _gravest(
    flaws: Ints,
    verdicts: Bytes,
    out_of_season: Bools,
    languages: Ints,
    are_sure: Ints,
    is_foreign: Bools,
) -> Ints:
    reasons = np.empty_like(flaws)
    for tip in range(len(flaws)):
        reasons[tip] = max(
            flaws[tip],
            OUT_OF_SEASON if out_of_season[tip] else KEPT,
            UNTIMELY if verdicts[tip] == UNTIMELY_VERDICT else KEPT,
            LANGUAGE if are_sure[tip] and is_foreign[languages[tip]] else KEPT,
        )
    return reasons
