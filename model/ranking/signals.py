"""The signals whose weighted sum is a tip's score.

`SIGNALS` is the one list of them. The weights that a request or `--weights` may change, the
`parts` of an explained tip and the JSON Schemas all follow from it. To add a signal, write its
function here and give it a row.

Clients import the message types, and so this file. They should not have to load numpy, which is
why the functions that need it import it themselves.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from timely_tips.model.arrays import Floats, Ints

# All chosen, by reading real venues' rankings.
_TIME_CEILING = 2.0  # a pile of timely phrases must not outweigh everything else
_FOCUSED_WORDS = 16  # in a longer tip, a timely phrase is less of what the tip is about
_HALF_LIKES = 2.0  # in log units: about six likes earn half the weight
_HALF_AGE_DAYS = 3 * 365  # menus and prices change over a few years


class SignalInputs(NamedTuple):
    """What is known about some tips. Each array has a value for each tip."""

    tips: Sequence[Any]  # the request's `Tip`s; `Any` because request.py imports this file
    timeliness: Floats  # the sum over its phrases
    seasonality: Floats
    quality: Floats
    days_old: Floats  # at the visit; 0 for a tip with no date
    word_counts: Ints


class Signal(NamedTuple):
    name: str
    weight: float  # the default
    value: Callable[[SignalInputs], Floats] | None  # None if it depends on the user or other tips


def _timeliness(known: SignalInputs) -> Floats:
    return _damped(known.timeliness, known)


def _seasonality(known: SignalInputs) -> Floats:
    return _damped(known.seasonality, known)


def _damped(sums: Floats, known: SignalInputs) -> Floats:
    """A sum over phrases, scaled down for a long tip and eased towards the ceiling."""
    import numpy as np

    damped: Floats = _TIME_CEILING * np.tanh(sums / _scales().take(known.word_counts))
    return damped


@cache
def _scales() -> Floats:
    """By a tip's number of words, what its sums are divided by before they are eased."""
    import numpy as np

    words = np.arange(1 << 15)  # more than a tip can have
    scales: Floats = _TIME_CEILING * np.maximum(np.sqrt((words + 1) / _FOCUSED_WORDS), 1)
    return scales


def _likes(known: SignalInputs) -> Floats:
    import numpy as np

    liked: Floats = np.log1p([tip.likes or 0.0 for tip in known.tips])
    return liked / (liked + _HALF_LIKES)


def _age(known: SignalInputs) -> Floats:
    return -known.days_old / (known.days_old + _HALF_AGE_DAYS)


SIGNALS = (
    Signal("timeliness", 1.0, _timeliness),
    Signal("seasonality", 1.0, _seasonality),
    Signal("quality", 2.0, lambda known: known.quality),
    Signal("personal", 2.0, None),  # added for each user, in personal/personaliser.py
    Signal("likes", 1.0, _likes),
    Signal("age", 0.5, _age),
    Signal("variety", 2.0, None),  # added as the tips are picked, in order/variety.py
)
SIGNAL_NAMES = tuple(signal.name for signal in SIGNALS)
