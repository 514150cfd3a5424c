"""Where counting resumes, given what a partition still holds."""

import pytest

from support.recount import simple_shouts
from timely_tips.agents.counting.continuity import Continuity
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.errors import HaltError
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules


@pytest.fixture
def store(tmp_path):
    db = open_rocks(tmp_path / "table")
    yield SegmentStore(db)
    db.close()


def resume(store, firsts, end=90, topic_id="a", accept_gaps=False, retracts=False):
    continuity = Continuity("shouts", topic_id, accept_gaps, accept_compaction=False)
    resumption = continuity.resume(store, 0, firsts, end, retracts)
    store.apply(resumption.notes)
    return resumption


def count_20(store, source):
    decoded = Decoder(ShoutRules()).decode(simple_shouts(20))
    builder = SegmentBuilder(store, source, AdmissionSketch(1 << 10))
    store.apply(builder.seal(0, 20, decoded.shouts, decoded.summary))


def test_only_the_very_first_start_may_begin_above_offset_0(store):
    assert resume(store, [40, 7]).start == 40
    with pytest.raises(HaltError, match="offsets 0 to 49 of shouts partition 0"):
        resume(store, [50, 7])
    assert resume(store, [50, 7], accept_gaps=True).start == 50


def test_no_retraction_may_be_passed_over(store):
    with pytest.raises(HaltError, match="Retention deleted"):
        resume(store, [40], retracts=True)


def test_a_partition_that_was_added_later_must_be_whole(store):
    resume(store, [0, 7])
    with pytest.raises(HaltError, match="offsets 0 to 4 of shouts partition 2"):
        resume(store, [0, 7, 5])
    resume(store, [0, 7, 0])
    resume(store, [0, 7, 5])  # by now its own counter keeps watch


def test_the_edges_of_a_partition_are_no_gap_and_a_truncated_one_always_halts(store):
    count_20(store, resume(store, [0]).source)
    assert resume(store, [20], end=20).start == 20
    with pytest.raises(HaltError, match=r"Kafka has lost records.*--shouts-topic"):
        resume(store, [0], end=19, accept_gaps=True)


def test_a_topic_that_gains_an_id_is_the_same_until_it_is_recreated(store):
    count_20(store, resume(store, [0], topic_id="").source)
    assert [resume(store, [0], topic_id=each).start for each in ("a", "", "a")] == [20] * 3
    store.apply([(b"topic shouts", None)])  # a backup holds segments, and no notes
    assert resume(store, [0], topic_id="a").start == 20
    with pytest.raises(HaltError, match="created again"):
        resume(store, [0], topic_id="b")
    assert resume(store, [0], topic_id="b", accept_gaps=True)[:3] == ("shouts@b/0", 0, 0)
