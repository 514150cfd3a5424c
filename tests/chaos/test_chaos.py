"""Exact counts and whole models under faults. `make chaos` runs 200 of them."""

import os
import time
from collections import Counter

import pytest

from support.faults import Havoc
from support.kafka import produce, require_kafka

FAULTS = int(os.environ.get("CHAOS_FAULTS", 0))
SEED = int(os.environ.get("CHAOS_SEED", 1))
SHORT_RUN = [
    "die after seal",
    "die during merge",
    "add partitions",
    "die between chains",
    "freeze before seal",
    "die before commit",
    "corrupt folder",
    "refuse changelog writes",
    "restart broker",
    "recover from a compacted log",
]


def test_no_shout_is_lost_or_doubled_and_no_model_is_torn(tmp_path):
    require_kafka()
    with Havoc(tmp_path, SEED) as havoc:
        kinds = list(havoc.faults)
        plan = [kinds[number % len(kinds)] for number in range(FAULTS)]
        havoc.rng.shuffle(plan)
        for fault in plan or SHORT_RUN:
            print(time.strftime("%X"), fault, flush=True)
            havoc.inject(fault)
        print(havoc.verdict(), Counter(plan or SHORT_RUN))


def test_the_harness_catches_a_worker_that_resumes_at_the_group_offset(tmp_path):
    require_kafka()
    with Havoc(tmp_path, SEED, protected=False) as havoc:
        havoc.await_progress()
        havoc.crash("die after sealing shouts")  # any other seal may leave nothing to double
        # What is read twice is stored only with a partition's next shout.
        shout = havoc.witness.traffic.novel[-1]
        for partition in range(havoc.partitions):
            produce(havoc.cluster, havoc.cluster.topics.shouts, [shout], partition)
        with pytest.raises(AssertionError, match="lost or doubled"):
            havoc.witness.verdict()
