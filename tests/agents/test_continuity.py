"""Where counting resumes, given what a partition still holds."""

from types import SimpleNamespace

import pytest
from faust.types import TP

from support.kafka import fresh_cluster
from timely_tips.agents.continuity import Continuity
from timely_tips.model.errors import HaltError


def resume_at(counted, first, end, accept_gaps=False):
    settings = SimpleNamespace(cluster=fresh_cluster("kafka:9092"), accept_gaps=accept_gaps)
    continuity = Continuity(settings, SimpleNamespace(id_of=str))
    return continuity.resume_at(TP("shouts", 0), counted, first, end)


@pytest.mark.parametrize(
    ("counted", "first", "end", "expected"), [(0, 40, 90, 40), (40, 40, 90, 40), (90, 40, 90, 90)]
)
def test_the_edges_of_a_partition_are_no_gap(counted, first, end, expected):
    assert resume_at(counted, first, end) == expected


def test_a_truncated_partition_halts_even_if_gaps_are_accepted():
    with pytest.raises(HaltError, match=r"Kafka has lost records.*--shouts-topic"):
        resume_at(91, 40, 90, accept_gaps=True)
