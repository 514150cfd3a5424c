"""The default estimator of a phrase's week."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.hours.blend import blended
from timely_tips.model.estimation.hours.evidence import capped_evidence
from timely_tips.model.estimation.hours.sensitivity import LEAST_EVIDENCE, sensitivity
from timely_tips.model.estimation.hours.shrinkage import staged_curves


class Weeks(NamedTuple):
    """The few rows of a tally that may be time-sensitive."""

    rows: Ints
    curves: Floats  # [row, hour]: timeliness
    from_shouts: Bools  # they show a pattern, whether or not a menu gives one too

    @classmethod
    def concatenate(cls, parts: Iterable["Weeks"]) -> "Weeks":
        """In order of row."""
        empty = np.empty(0, np.int64), np.empty((0, HOURS), np.float32), np.empty(0, np.bool_)
        rows, curves, from_shouts = map(np.concatenate, zip(empty, *parts, strict=True))
        order = rows.argsort(kind="stable")
        return cls(rows[order], curves[order], from_shouts[order])


def estimate_weeks(
    tally: Tally, rows: Ints, baseline: Floats, meal_scores: Floats, meal_times: Floats
) -> Weeks:
    """`meal_scores` go by the tally's rows."""
    is_counted = tally.mentions()[rows] >= LEAST_EVIDENCE
    unheard = rows[~is_counted]
    known = unheard[meal_scores[unheard].any(axis=1)]
    priors = (meal_scores[known] @ meal_times).astype(np.float32)
    weeks = [Weeks(known, priors, np.zeros(len(known), np.bool_))]
    if is_counted.any():
        weeks.append(_from_evidence(tally, rows[is_counted], baseline, meal_scores, meal_times))
    return Weeks.concatenate(weeks)


def _from_evidence(
    tally: Tally, rows: Ints, baseline: Floats, meal_scores: Floats, meal_times: Floats
) -> Weeks:
    evidence = capped_evidence(tally, rows)
    sensitive, *noise = sensitivity(evidence, baseline)
    known = np.asarray(meal_scores[rows].any(axis=1))
    curves = np.zeros_like(evidence.hours)
    if sensitive.any():
        curves[sensitive] = staged_curves(evidence.hours[sensitive], baseline, *noise)
    if known.any():
        priors = (meal_scores[rows[known]] @ meal_times).astype(np.float32)
        curves[known] = blended(priors, curves[known], evidence.hours[known].sum(axis=1), baseline)
    shaped = sensitive | known
    return Weeks(rows[shaped], curves[shaped], sensitive[shaped])
