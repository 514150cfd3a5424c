"""The default estimator of a phrase's week."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.blend import blended
from timely_tips.model.estimation.evidence import capped_evidence
from timely_tips.model.estimation.sensitivity import LEAST_EVIDENCE, sensitivity
from timely_tips.model.estimation.shrinkage import staged_curves


class Weeks(NamedTuple):
    curves: Floats  # [phrase, hour]: timeliness; all 0 unless the phrase is time-sensitive
    from_shouts: Bools  # they show a pattern, whether or not a menu gives one too


def estimate_weeks(rows: Tally, baseline: Floats, meal_scores: Floats, meal_times: Floats) -> Weeks:
    curves, from_shouts = np.zeros((len(rows), HOURS), np.float32), np.zeros(len(rows), np.bool_)
    known = np.asarray(meal_scores.any(axis=1))
    curves[known] = meal_scores[known] @ meal_times
    counted = rows.mentions() >= LEAST_EVIDENCE
    if not counted.any():
        return Weeks(curves, from_shouts)

    evidence = capped_evidence(rows, counted)
    sensitive, *noise = sensitivity(evidence, baseline)
    learned = np.zeros_like(evidence.hours)
    learned[sensitive] = staged_curves(
        evidence.hours[sensitive], baseline, *(each[sensitive] for each in noise)
    )
    both, mentions = known[counted], evidence.hours.sum(axis=1)
    learned[both] = blended(curves[known & counted], learned[both], mentions[both], baseline)
    curves[counted], from_shouts[counted] = learned, sensitive
    return Weeks(curves, from_shouts)
