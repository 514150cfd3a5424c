"""Retracted shouts leave the totals and the backups, whatever the order of arrival."""

import random

import pytest

from support.decoding import decode_shouts
from support.recount import simple_shouts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.counting.retraction import without
from timely_tips.model.counting.slots import format_1_slots
from timely_tips.model.counting.tally import Tally
from timely_tips.model.text.phrases import lengths_of
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.erasure import erased_records
from timely_tips.state.segments.records import retraction_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.totals import Totals, summary_of
from timely_tips.streams.decoders.rules import ShoutRules

SECRET = b'{"text": "tea with quizzlewick", "created_at": "2026-03-06T08:10-05:00", "lang": "en"}'
SHOUTS, RETRACTIONS = "shouts@id/0", retraction_source("retractions@id/0")


def store_of(folder, records_by_source):
    store = SegmentStore(open_rocks(folder))
    for source, records in records_by_source.items():
        decoded = decode_shouts(records, ShoutRules())
        builder = SegmentBuilder(store, source, AdmissionSketch(1 << 16))
        store.apply(builder.seal(0, BLOCK, decoded.shouts, decoded.summary))
    return store


def totals_of(db, store, buffer_bytes=1 << 20):
    totals = Totals(db, buffer_bytes)
    for source in store.sources():
        totals.follow(store, source)
    return totals


def cells_of(tally):
    ranges = zip(tally.ids.tolist(), *tally.cell_ranges, strict=True)
    return {phrase: tally.data[start:end].tolist() for phrase, start, end in ranges}


@pytest.mark.parametrize("buffer_bytes", [1 << 24, 64], ids=["in memory", "in pages"])
def test_what_is_left_equals_a_recount(tmp_path, buffer_bytes):
    shouts = [*simple_shouts(400), SECRET]
    random.Random(0).shuffle(shouts)
    kept, taken = shouts[:250], shouts[250:]
    store = store_of(tmp_path / "segments", {RETRACTIONS: taken, SHOUTS: shouts})
    totals = totals_of(open_rocks(tmp_path / "totals"), store, buffer_bytes)

    everything = count(decode_shouts(shouts, ShoutRules()).shouts, None).ids
    words = everything[lengths_of(everything) <= 1]
    expected = count(decode_shouts(kept, ShoutRules()).shouts, None)
    assert cells_of(totals.select(words)) == cells_of(expected.select(words))
    longer = totals.select(everything[lengths_of(everything) > 1])
    assert longer.mentions().tolist() == expected.select(longer.ids).mentions().tolist()
    left = Mentioned.joined([*totals.mentioned()]).at_least(1)
    assert left.ids.tolist() == totals.select(everything).ids.tolist()
    summary = summary_of(totals.progress())
    assert (summary.shouts, summary.retracted) == (len(kept), len(taken))


def test_no_count_goes_below_zero(tmp_path):
    store = store_of(tmp_path / "segments", {SHOUTS: [SECRET], RETRACTIONS: [SECRET] * 3})
    totals = totals_of(open_rocks(tmp_path / "totals"), store)
    assert not len(totals.select(totals.take_changes().reduced))
    assert summary_of(totals.progress()).shouts == 0


def test_a_copy_keeps_every_count_but_not_the_words_that_are_gone(tmp_path):
    other = SECRET.replace(b"quizzlewick", b"crumpets")
    store = store_of(tmp_path / "segments", {SHOUTS: [SECRET, other], RETRACTIONS: [SECRET]})
    records = list(erased_records(dict.fromkeys(store.sources(), store)))
    stored = b"".join(value for _, value in records)
    assert b"crumpets" in stored and b"tea" in stored and b"quizzlewick" not in stored

    # Said again by someone else, the word comes back with its spelling.
    copy = store_of(tmp_path / "copy", {"later@id/0": [SECRET]})
    copy.apply(records)
    totals = totals_of(open_rocks(tmp_path / "totals"), copy)
    rows = totals.select(totals.take_changes().reduced)
    mentions = dict(zip(rows.spellings(), rows.mentions().tolist(), strict=True))
    assert (mentions["quizzlewick"], mentions["tea"]) == (1, 2)


@pytest.mark.parametrize("fold", range(16))
def test_a_retraction_finds_a_format_1_count_in_any_fold(fold):
    retracted = count(decode_shouts([SECRET], ShoutRules()).shouts, None)
    rows, slots, counts = retracted.cells()
    old = Tally.of_cells(retracted.ids[rows], format_1_slots(slots) ^ fold, 3 * counts)
    assert set(without(old, retracted).cells()[2].tolist()) == {2}
