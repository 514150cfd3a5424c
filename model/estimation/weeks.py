"""The default estimator of a phrase's week, and what any such estimator returns."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.blend import blended, say_of_shouts
from timely_tips.model.estimation.evidence import capped_evidence
from timely_tips.model.estimation.sensitivity import sensitivity
from timely_tips.model.estimation.shrinkage import staged_curves


class Weeks(NamedTuple):
    curves: Floats  # [phrase, hour]: timeliness; all 0 unless the phrase is time-sensitive
    from_shouts: Bools  # and not mainly from a menu


def estimate_weeks(rows: Tally, baseline: Floats, meal_scores: Floats, meal_times: Floats) -> Weeks:
    evidence = capped_evidence(rows)
    sensitive, *noise = sensitivity(evidence, baseline)
    curves = np.zeros((len(rows), HOURS), np.float32)
    curves[sensitive] = staged_curves(
        evidence.hours[sensitive], baseline, *(each[sensitive] for each in noise)
    )
    known = meal_scores.any(axis=1)
    prior, learned = meal_scores[known] @ meal_times.astype(np.float32), curves[known]
    say = say_of_shouts(prior, learned, evidence.hours[known].sum(axis=1), baseline)
    curves[known] = blended(prior, learned, say)
    return Weeks(curves, sensitive)
