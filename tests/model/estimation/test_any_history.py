"""Whatever the order of shouts, retractions, deltas, refits and merges, the model is the counts."""

import random

import numpy as np
import pytest

from support.counting import tally_of
from support.weeks import daily, shouts
from timely_tips.model.counting.counts import Changes, CountsInMemory, CountsWithBreaks
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation import reading_list
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.privacy import LEAST_VOICES, usage_of
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.estimation.published.merging import merged
from timely_tips.model.estimation.published.records import pack_records, raw_counts_in
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.sorted_ids import distinct
from timely_tips.model.text.language_codes import ENGLISH

TEXTS = ["zorp", "blick zorp", "blick zorp frub", "frub", "pancakes", "ice cream", "ice", "wug"]


class History:
    def __init__(self, rng, settings):
        self.rng, self.settings = rng, settings
        self.tally, self.batches, self.added, self.fallen = Tally(), [], [], []
        self.ever_counted = Tally()
        for _ in range(rng.choice([0, 3, 10])):
            self.add()
        self.estimator, self.added = Estimator(settings), []
        self.pieces = [self.estimator.snapshot(self)]
        self.model = LearnedModel.from_snapshot(self.pieces[0])

    def mentioned(self):
        return CountsInMemory(self.tally).mentioned()

    def select(self, ids):
        return self.tally.select(ids)

    def add(self):
        choice = self.rng.choice
        batch = tally_of(
            shouts(
                choice(TEXTS),
                choice([1, 3, 8, 40, 300]),
                daily(self.rng.randrange(24)),
                choice(["many", "many", None, "one"]),
                choice(["en", "en", "es"]),
                choice([(2024,), (2023, 2024, 2025)]),
                **choice([{}, {"country": "US"}, {"country": "AU"}]),
            )
        )
        self.tally += batch
        self.ever_counted += batch
        self.batches.append(batch)
        self.added.append(batch)

    def retract(self):
        if self.batches:
            batch = self.batches.pop(self.rng.randrange(len(self.batches)))
            self.tally -= batch
            self.fallen.append(batch.ids)

    def delta(self, is_hurried=False):
        changes, self.added, self.fallen = Changes(self.added, distinct(self.fallen)), [], []
        self.pieces.append(self.estimator.delta(self, changes, is_hurried))
        self.model = self.model.with_delta(self.pieces[-1])
        self.check()

    def hurried_delta(self):
        self.delta(is_hurried=True)

    def refit(self):
        def meanwhile():
            self.rng.choice([self.add, self.retract, self.delta, self.hurried_delta])()

        self.estimator.refit(CountsWithBreaks(self, meanwhile))

    def merge(self):
        kinds = [stored.SNAPSHOT] + [stored.DELTA] * len(self.pieces)
        pieces = list(map(stored.decode, kinds, self.pieces))
        self.pieces = [stored.encode(stored.SNAPSHOT, merged(pieces[::-1]))]
        before, self.model = self.model, LearnedModel.from_snapshot(self.pieces[0])
        ids = np.append(self.ever_counted.ids, 1 << 40 | ENGLISH)  # and one that nobody has said
        for old, new in ((before.hours, self.model.hours), (before.weeks, self.model.weeks)):
            assert all(map(np.array_equal, old.whole(ids, 0), new.whole(ids, 0)))
        assert np.array_equal(before.compounds, self.model.compounds)

    def settle(self):
        self.delta()
        for _ in range(200):
            if not self.estimator.phrases_waiting:
                return
            self.delta()
        pytest.fail("phrases never stop waiting")

    def held_by(self, model):
        return self.ever_counted.ids[model.mentions(self.ever_counted.ids) > 0]

    def check(self):
        ids = self.held_by(self.model)
        rows = self.select(ids)
        assert np.array_equal(rows.ids, ids), "a retracted phrase is published"
        assert (usage_of(rows).voices >= LEAST_VOICES).all()
        records, sizes = pack_records(rows)
        for phrase, record in zip(ids, np.split(records, sizes.cumsum()), strict=False):
            assert self.model.raw_counts(phrase) == raw_counts_in([record.tobytes()])
            assert not set(self.model.spelling(phrase).split()) & set(self.settings.blocklist)


@pytest.mark.parametrize("seed", range(20))
def test_published_counts_are_exact_and_a_refit_ends_as_a_snapshot(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", rng.choice([50, 400, 8_000_000]))
    monkeypatch.setattr(reading_list, "_MOST_UNREAD", rng.choice([3, 500_000]))
    settings = EstimationSettings(
        max_phrases=rng.choice([1, 4, 10, 1000]),
        estimator=rng.choice(["default", "default", "poster"]),
        blocklist=rng.choice([(), ("wug", "pancakes")]),
    )
    history = History(rng, settings)
    steps = {"add": 6, "retract": 3, "delta": 4, "hurried_delta": 2, "refit": 1, "merge": 1}
    for step in rng.choices([*steps], steps.values(), k=50):
        getattr(history, step)()
    history.settle()
    history.estimator.refit(history)
    history.settle()
    fresh = LearnedModel.from_snapshot(Estimator(settings).snapshot(history))
    assert np.array_equal(history.held_by(history.model), history.held_by(fresh))
