"""Weigh a menu's curve against the stream's.

People mention coffee all day, so a stream often shows a faint copy of the menu's curve. In one
phrase that is no reason to doubt the menu. Shouts take over in two cases: a phrase shows not even
a faint copy, or a crowd has shown over many phrases how faint the copies are in this stream.
"""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats, Ints
from timely_tips.model.estimation.shapes.evidence import Heard
from timely_tips.model.estimation.shapes.fitting import Evidence
from timely_tips.model.estimation.shapes.parameters import Parameters

_TINY = 1e-9


class Faintness(NamedTuple):
    """The share of the menu's curves that a stream shows, and how far that is established."""

    share: float = 1.0
    trust: float = 0.0

    @property
    def say(self) -> float:
        """Over a listed phrase that the stream has not said."""
        return self.trust * (1 - min(max(self.share, 0), 1))

    @classmethod
    def of(cls, priors: Floats, evidence: Evidence, parameters: Parameters) -> "Faintness":
        shown, precision = _shown(priors, evidence)
        weights = 1 / (1 / precision + parameters.faintness_spread**2)
        trust = np.interp(weights.sum(), parameters.faintness_known, (0, 1))
        return cls(float(weights @ shown / (weights.sum() + _TINY)), float(trust))


def beside_priors(
    curves: Floats, priors: Floats, heard: Heard, faintness: Faintness, parameters: Parameters
) -> tuple[Floats, Floats, Floats]:
    """What is `learned`, its `say`, and how far the menu is `refuted`: see `Lessons`."""
    shown, precision = _shown(priors, heard.evidence)
    precision *= standing(heard.folds, parameters)
    before = parameters.faintness_spread**-2

    def believed(usual_share: float) -> Floats:
        return np.asarray((shown * precision + usual_share * before) / (precision + before))

    # The menu has the benefit of the doubt, unless the votes lean clearly against it.
    sigmas = parameters.beyond_chance
    benefit = np.interp(shown * np.sqrt(precision), (-sigmas, -sigmas / 2), (0, sigmas))
    at_most = believed(1) + benefit / np.sqrt(precision + before)
    refuted = np.interp(at_most, parameters.refuted, (1, 0)) * priors.any(axis=1)
    say = np.maximum(refuted, faintness.trust * (1 - believed(faintness.share).clip(0, 1)))
    # As far as the menu stands, its copy in the stream must not count twice.
    leans, usual = _leans(priors, heard.evidence)
    copied = (curves * leans * usual).sum(axis=1) / ((leans**2 * usual).sum(axis=1) + _TINY)
    return curves - copied.clip(0, 1 - say)[:, None] * leans, say, refuted


def standing(folds: Ints, parameters: Parameters) -> Floats:
    """Against a menu, a campaign counts for nothing and a few people for little."""
    return np.asarray(np.interp(folds, (parameters.campaign, parameters.crowd[0]), (0, 1)) ** 2)


def _shown(priors: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    """The share of each menu's curve that the votes show, and the inverse of its variance."""
    leans, _ = _leans(priors, evidence)
    precision = (leans**2 * evidence.expected).sum(axis=1) + _TINY
    return (evidence.votes * leans).sum(axis=1) / precision, precision


def _leans(priors: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    """The curves less their means, and the shares of the buckets that those are taken with."""
    usual = evidence.expected / (evidence.expected.sum(axis=1, keepdims=True) + _TINY)
    return priors - (priors * usual).sum(axis=1, keepdims=True), usual
