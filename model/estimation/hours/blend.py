"""Weigh a menu's curve against the stream's.

People mention coffee all day, so a stream usually shows a faint copy of the true pattern. That is
no reason to doubt the menu. Shouts take over as far as they show what no faint copy could.
"""

import numpy as np

from timely_tips.model.arrays import Floats

_FAINTNESS = (0, 0.25, 0.5, 1)
# The divergence, in nats, at which shouts get half the say: if they oppose the menu, or agree.
_HALF_SAY = (0.06, 0.7)
_PATTERNLESS_HALF_SAY = 3000  # mentions
_DETAIL = 0.4  # of the stream's curve is always added, for the days and exact hours that it knows


def blended(prior: Floats, learned: Floats, mentions: Floats, baseline: Floats) -> Floats:
    say = _say_of_shouts(prior, learned, mentions, baseline)[:, None]
    return np.asarray((1 - say) * (prior + _DETAIL * learned) + say * learned)


def _say_of_shouts(prior: Floats, learned: Floats, mentions: Floats, baseline: Floats) -> Floats:
    """From 0, where the menu stands, to 1, where it is overruled."""
    shares = baseline * np.exp(learned)
    shares /= shares.sum(axis=1, keepdims=True)
    divergences = [
        (shares * (_log_ratios(learned, baseline) - _log_ratios(faint * prior, baseline))).sum(1)
        for faint in _FAINTNESS
    ]
    divergence = np.maximum(np.min(divergences, axis=0), 0)

    lean, shift = prior - (prior @ baseline)[:, None], shares / baseline - 1
    agreement = (
        (lean * shift) @ baseline / np.sqrt((lean**2 @ baseline) * (shift**2 @ baseline) + 1e-9)
    )
    half_say = np.interp(agreement, (-0.1, 0.3), _HALF_SAY)
    contradicted = divergence**3 / (divergence**3 + half_say**3)
    unconfirmed = np.interp(agreement, (0, 0.3), (1, 0)) * mentions**2
    unconfirmed /= mentions**2 + _PATTERNLESS_HALF_SAY**2
    return np.asarray(np.maximum(contradicted, unconfirmed))


def _log_ratios(curves: Floats, baseline: Floats) -> Floats:
    """The curves, shifted so that each describes a distribution."""
    return np.asarray(curves - np.log(np.exp(curves) @ baseline)[:, None])
