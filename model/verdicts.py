"""How well a tip suits an hour, in words and as the numbers that arrays hold."""

from typing import Literal

Verdict = Literal["timely", "neutral", "untimely"]
VERDICTS: tuple[Verdict, ...] = ("neutral", "timely", "untimely")
NEUTRAL, TIMELY, UNTIMELY = range(len(VERDICTS))
