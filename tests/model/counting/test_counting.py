import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from support.counting import tally_of
from support.decoding import decode_shouts
from support.properties import seeded
from support.recount import recount, simple_shouts, word_counts
from timely_tips.model.counting.admission import ADMIT_AT, AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.merge import merged
from timely_tips.model.counting.tally import Tally, rejoined, total
from timely_tips.model.text.phrases import LENGTH_SHIFT, NO_PHRASE, phrase_ids
from timely_tips.streams.decoders.rules import ShoutRules

SHOUTS = simple_shouts(400)
TWO_WORDS = 2 << LENGTH_SHIFT


def counted(values, sketch=None):
    return count(decode_shouts(values, ShoutRules()).shouts, sketch or AdmissionSketch(1 << 16))


def mentions(texts):
    tally = tally_of([{"text": text, "created_at": "2026-03-06", "lang": "en"} for text in texts])
    return dict(zip(tally.spellings(), tally.mentions().tolist(), strict=True))


def test_a_shout_counts_once_for_each_phrase_and_once_for_the_baseline():
    texts = ["Hot dogs, hot dogs", "hot dog!", "HOT DOGS", "cold beer", "!!!"]
    assert mentions(texts) == {"": 5, "hot": 3, "dogs": 3, "hot dogs": 3, "cold": 1, "beer": 1}


def test_nothing_counts_to_nothing():
    assert len(counted([])) == len(total([])) == 0


@seeded(30)
@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_words_are_exact_in_any_order_and_batching(rng, batches):
    values = rng.sample(SHOUTS, 100)
    tally = total(counted(values[start::batches]) for start in range(batches))
    assert word_counts(tally) == recount(values)


def test_on_a_trickle_a_phrase_loses_only_its_first_mentions():
    sketch = AdmissionSketch(1 << 16)
    shout = b'{"text": "night out", "created_at": "2026-03-06", "lang": "en"}'
    tally = total(counted([shout], sketch) for _ in range(10))
    assert tally.select(phrase_ids(["night out"], [1])).mentions() == [10 - (ADMIT_AT - 1)]


def test_a_full_gate_forgets_rare_phrases_and_keeps_common_ones():
    sketch, rng = AdmissionSketch(1 << 12), np.random.default_rng(0)
    common, let_in = 12345 << 16 | TWO_WORDS, []
    for batch in range(200):
        ids = rng.integers(1 << 62, size=100) | TWO_WORDS
        ids[: 1 if batch else ADMIT_AT] = common
        sketch.thin_out(ids)
        assert ids[0] == common
        let_in += (ids[ADMIT_AT:] != NO_PHRASE).tolist()
    assert np.mean(let_in) < 0.05


@seeded(20)
@given(st.integers(12, 3000))
def test_chunks_add_up_to_the_whole(size):
    parts = [counted(SHOUTS[start::3]) for start in range(3)]
    whole = total(parts).data.tolist()
    assert all(len(chunk.data) <= size for chunk in parts[0].split(size))
    end_to_end = np.concatenate([chunk.data for chunk in total(parts).split(size)])
    assert rejoined(Tally(end_to_end)).data.tolist() == whole
    assert total(merged(part.split(size) for part in parts)).data.tolist() == whole


def test_select_passes_over_absent_ids():
    tally = counted(SHOUTS)
    wanted = np.sort(np.r_[tally.ids[::7], tally.ids[::5] + 1, 2**63 - 1])
    assert tally.select(wanted).ids.tolist() == tally.ids[::7].tolist()
    assert len(Tally().select(wanted)) == 0


def test_a_batch_of_long_shouts_is_counted_in_parts(monkeypatch):
    monkeypatch.setattr("timely_tips.model.counting.count._MOST_BYTES", 500)
    assert word_counts(counted(SHOUTS)) == recount(SHOUTS)
