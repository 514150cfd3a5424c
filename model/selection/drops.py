"""Why a tip must not be shown, whatever its score."""

from collections.abc import Collection, Sequence
from itertools import compress

from timely_tips.model.selection.reading import Readings
from timely_tips.model.selection.reply import Reason
from timely_tips.model.selection.timing import Timing


def reasons_to_drop(
    readings: Readings,
    timing: Timing,
    written: Sequence[float],
    today: float,
    known_languages: Collection[int],
) -> list[Reason | None]:
    """Each rule overrides those above it, so a tip dropped for time has nothing else wrong."""
    reasons: list[Reason | None] = [None] * len(written)
    everyone = range(len(written))
    for tip in compress(everyone, timing.out_of_season):
        reasons[tip] = "out_of_season"
    for tip in compress(everyone, map("untimely".__eq__, timing.verdicts)):
        reasons[tip] = "untimely"
    for tip in compress(everyone, readings.flaws):
        reasons[tip] = readings.flaws[tip]
    for tip, (_, one_off, _) in readings.statements.items():
        if one_off and one_off.is_over(written[tip], today) and reasons[tip] != "spam":
            reasons[tip] = "stale"
    if known_languages and (foreign := set(readings.languages).difference(known_languages)):
        for tip in compress(everyone, map(foreign.__contains__, readings.languages)):
            if readings.are_sure[tip]:
                reasons[tip] = "language"
    return reasons
