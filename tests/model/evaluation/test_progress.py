"""What the refresher reports of each version."""

import numpy as np

from support.counting import tally_of
from support.weeks import background, daily, shouts
from timely_tips.model.counting.counts import Changes, CountsInMemory
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.published.stored import DELTA, SNAPSHOT, decode
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.evaluation.progress import ProgressiveValidation, VerdictChanges

MORNING, EVENING = daily(7, 8, 9), daily(18, 19, 20)


def test_the_gain_falls_when_the_clock_goes_wrong():
    tally = background() + tally_of(shouts("zorp", 500, MORNING))
    validation = ProgressiveValidation()
    snapshot = Estimator(EstimationSettings()).snapshot(CountsInMemory(tally))
    validation.use(decode(SNAPSHOT, snapshot))
    validation.score([tally_of(shouts("zorp", 200, MORNING) + shouts("{}", 1800))])
    assert 150 < validation.gain < 250  # a tenth of the shouts, at about two nats each
    validation.score([tally_of(shouts("zorp", 400, EVENING) + shouts("{}", 3600))])
    assert validation.gain < 0


def test_flipped_verdicts_are_counted_once():
    estimator, changes = Estimator(EstimationSettings()), VerdictChanges()
    tally = background() + tally_of(shouts("zorp", 200, MORNING))

    def flipped_by_a_snapshot():
        snapshot = decode(SNAPSHOT, estimator.snapshot(CountsInMemory(tally)))
        return changes.flipped_by(snapshot, is_whole=True)

    assert flipped_by_a_snapshot() == 4
    for batch, flipped in (
        (shouts("zorp", 100, MORNING), 0),
        (shouts("pancakes", 300, EVENING), 2),
    ):
        tally += (added := tally_of(batch))
        delta = estimator.delta(CountsInMemory(tally), Changes([added], np.empty(0, np.int64)))
        assert flipped <= changes.flipped_by(decode(DELTA, delta), is_whole=False) <= 2 * flipped
    assert flipped_by_a_snapshot() == 0
