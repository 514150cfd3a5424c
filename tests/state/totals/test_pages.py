"""Pages in RocksDB against the same tally in memory."""

import shutil
from contextlib import closing

import numpy as np
import pytest

from support.decoding import decode_shouts
from support.recount import simple_shouts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.counting.tally import total
from timely_tips.state.rocks import check, open_rocks, records_under, write
from timely_tips.state.totals import pages as pages_module
from timely_tips.state.totals.pages import Pages
from timely_tips.streams.decoders.rules import ShoutRules

MOST_RUNS = 6


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(pages_module, "_PAGE_NUMBERS", 64)
    monkeypatch.setattr(pages_module, "_PIECE_NUMBERS", 1000)
    monkeypatch.setattr(pages_module, "_MOST_RUNS", MOST_RUNS)
    monkeypatch.setattr(pages_module, "_STEP_NUMBERS", 100)
    with closing(open_rocks(tmp_path)) as db:
        yield db


def tallies(number):
    sketch = AdmissionSketch(1 << 16)
    batches = (simple_shouts(150, seed) for seed in range(number))
    return [count(decode_shouts(batch, ShoutRules()).shouts, sketch) for batch in batches]


def test_runs_add_up_through_merges_and_restarts(db):
    pages, (in_memory, *parts) = Pages(db, []), tallies(12)
    for done, part in enumerate(parts, 1):
        pages.add([part])
        while pages.has_too_many_runs():
            assert pages.merge_a_little()
        pages = Pages(db, pages.runs)
        assert len(pages.runs) <= MOST_RUNS

        whole = total(parts[:done])
        for ids in (whole.ids, np.sort(np.r_[whole.ids[::9], whole.ids[::7] + 1, 2**63 - 1])):
            found, expected = total(pages.select(ids)), whole.select(ids)
            assert np.array_equal(found.ids, expected.ids)
            assert np.array_equal(found.cells(), expected.cells())
        mentioned = Mentioned.joined(list(pages.mentioned([in_memory])))
        assert np.array_equal(mentioned, Mentioned.of(whole + in_memory))


def test_a_merge_goes_on_between_other_work_and_survives_a_crash(db, tmp_path_factory, monkeypatch):
    db.set_options({"disable_auto_compactions": "true"})  # so that its files can be copied
    monkeypatch.setattr(pages_module, "_PAGES_A_READ", 0)
    pages, (first, last) = Pages(db, []), tallies(2)
    for _ in range(5):
        pages.add([first])
    assert pages.merge_a_little()
    for _ in range(5):  # enough for a second merge, which goes first
        pages.add([last])
    pages.drop_unused()
    whole = total([first, last] * 5)
    assert pages.merge_a_little()
    write(db, [(b"a logged write", b"")])

    crashed = shutil.copytree(db.path(), tmp_path_factory.mktemp("crash") / "db")
    with closing(open_rocks(crashed)) as copy:
        check(copy)
        assert np.array_equal(
            total(Pages(copy, pages.runs).select(whole.ids)).cells(), whole.cells()
        )

    assert len(pages.runs) == 10
    while pages.merge_a_little():
        assert np.array_equal(total(pages.select(whole.ids)).cells(), whole.cells())
    assert len(pages.runs) == 2


def contents_of(db):
    """Everything but the count of writes, which only rises."""
    return [record for record in records_under(db, b"") if not record[0].startswith(b"write")]


def test_a_run_that_was_never_stored_leaves_nothing_behind(db):
    pages, (kept, lost) = Pages(db, []), tallies(2)
    pages.add([kept])
    runs, records = list(pages.runs), contents_of(db)
    pages.add([lost])
    Pages(db, runs)
    assert contents_of(db) == records
