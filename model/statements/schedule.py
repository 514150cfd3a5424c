"""The hours of the week for which a tip says that it holds, and what that does to its score."""

from math import inf
from typing import NamedTuple

from timely_tips.model.statements.days import USUAL_WEEKEND, Days
from timely_tips.model.verdicts import Verdict

_STATED = 1.5  # chosen: the timeliness that a statement is worth, about that of a clear dish


class Effect(NamedTuple):
    """The timeliness of the tip's words is kept within two limits, and then `added` to."""

    lowest: float = -inf
    highest: float = inf
    added: float = 0
    verdict: Verdict | None = None  # None keeps that of the words, as far as the limits allow
    yields: bool = False  # it does nothing if the words are untimely

    def on(self, timeliness: float, verdict: Verdict) -> tuple[float, Verdict]:
        if self.yields and verdict == "untimely":
            return timeliness, verdict
        is_ruled_out = self.lowest == 0 if verdict == "untimely" else self.highest == 0
        total = min(max(timeliness, self.lowest), self.highest) + self.added
        return total, self.verdict or ("neutral" if is_ruled_out else verdict)


SURELY_TIMELY = Effect(lowest=0, added=_STATED, verdict="timely")
TIMELY_UNLESS_WORDS_OBJECT = Effect(lowest=0, added=_STATED / 2, verdict="timely", yields=True)
RAISED = Effect(lowest=0, added=_STATED / 6)
RAISED_UNLESS_WORDS_OBJECT = RAISED._replace(yields=True)
NEVER_UNTIMELY = Effect(lowest=0)
LEFT_TO_WORDS = Effect()
NEVER_TIMELY = Effect(highest=0)
SURELY_NEUTRAL = Effect(lowest=0, highest=0)
SURELY_UNTIMELY = Effect(highest=0, added=-_STATED, verdict="untimely")


class StatedHours(NamedTuple):
    days: Days
    start: int
    end: int  # not included; past 24 it runs into the next day
    effect: Effect


class Schedule(NamedTuple):
    quote: str  # the tip's words that say so
    hours: tuple[StatedHours, ...]  # the first that holds decides
    otherwise: Effect

    def at(
        self,
        hour: int,
        timeliness: float,
        verdict: Verdict,
        weekend: frozenset[int] = USUAL_WEEKEND,
    ) -> tuple[float, Verdict]:
        """The tip's timeliness and verdict at an hour of the week, given those of its words."""
        for days, start, end, effect in self.hours:
            day, since_start = divmod(hour - start, 24)
            if since_start < end - start and day % 7 in days.on(weekend):
                return effect.on(timeliness, verdict)
        return self.otherwise.on(timeliness, verdict)
