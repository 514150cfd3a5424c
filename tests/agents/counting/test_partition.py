"""A partition that gives both shouts and retractions, counted through crashes."""

import random

import numpy as np
import pytest

from support.recount import change_of, simple_shouts
from timely_tips.agents.counting.partition import Partition
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.records import retraction_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

SOURCE = "shouts@id/0"


@pytest.mark.parametrize("first", [0, 5_000_123], ids=["new", "far along"])
def test_each_change_counts_once_wherever_a_crash_falls(tmp_path, first):
    rng = random.Random(first)
    rows = simple_shouts(600)
    others = simple_shouts(50, seed=1)
    kinds = rng.choices("cud", [20, 1, 1], k=len(rows))
    values = [
        change_of(
            before=None if kind == "c" else row, after=None if kind == "d" else rng.choice(others)
        )
        for kind, row in zip(kinds, rows, strict=True)
    ]
    store, decoder = SegmentStore(open_rocks(tmp_path)), Decoder(ShoutRules())
    crashes = 0
    while (counted := store.resume_offset(SOURCE)) < first + len(values):
        start = max(counted, first)
        end = min(start + rng.randint(1, 90), first + len(values))
        partition = Partition(store, SOURCE, counted, start, decoder, AdmissionSketch(1 << 10))
        partition.buffer.add(np.arange(start, end), values[start - first : end - first], end)
        for segment in (
            s for taken in partition.take(end) for s in partition.segments(taken, False)
        ):
            store.apply(segment)
            if rng.random() < 0.4:
                crashes += 1
                break
    assert crashes > 10
    assert store.summary(store.chain(SOURCE)).shouts == len(kinds) - kinds.count("d")
    retracted = store.summary(store.chain(retraction_source(SOURCE)))
    assert retracted.shouts == len(kinds) - kinds.count("c")


@pytest.mark.parametrize("lost", [0, 1, -1], ids=["first", "second", "last"])
def test_retractions_that_a_table_has_lost_are_counted_again(tmp_path, lost):
    store, decoder = SegmentStore(open_rocks(tmp_path)), Decoder(ShoutRules())
    values = [change_of(before=row) for row in simple_shouts(100)]

    def count_to(end):
        start = store.resume_offset(SOURCE)
        partition = Partition(store, SOURCE, start, start, decoder, AdmissionSketch(1 << 10))
        partition.buffer.add(np.arange(start, end), values[start:end], end)
        for taken in partition.take(end):
            for segment in partition.segments(taken, False):
                store.apply(segment)
        for step in partition.main.tidy():
            store.apply(step)

    for end in range(2, 66, 2):
        count_to(end)
    assert len(store.chain(SOURCE)) == 2  # merged, so the merges have to know what they need
    opposite = retraction_source(SOURCE)
    store.apply(store.tombstones([store.chain(opposite)[lost]]))
    count_to(100)
    assert store.end(SOURCE) == 100
    assert store.summary(store.chain(opposite)).shouts == 100
