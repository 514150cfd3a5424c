from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.files.ledger import multiset
from timely_tips.files.ledger.fingerprints import Contents, contents_of
from timely_tips.files.ledger.ledger import FileRows, Ledger, ledger_records
from timely_tips.files.ledger.multiset import Multiset
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules


class Folder:
    """Each run starts from the stored records, in a jumbled order, and may die after any batch."""

    def __init__(self):
        self.records, self.counts = {}, Counter()

    def run(self, command, rows, batch=3, batches=99):
        ledger, earlier = Ledger(checks_clocks=True), Multiset()
        for key in sorted(self.records):
            ledger.load(key, self.records[key])
        for first in range(0, len(rows), batch)[:batches]:
            some = rows[first : first + batch]
            contents = Contents(np.array(list(some.encode()), np.uint64), np.zeros(len(some), "i1"))
            found = FileRows.of(contents, earlier, np.zeros(len(some), np.bool_))
            if command == "retract":
                choice = ledger.to_retract(found, False, False)
                self.counts.subtract(some[row] for row in choice.rows)
            else:
                choice = ledger.to_add(found, command == "learn again", False)
                self.counts.update(some[row] for row in choice.rows)
            ledger.note(choice.kind, choice.marks)
            self.records.update(ledger_records(choice.kind, choice.marks))


FILES = st.text("abc", max_size=9)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(FILES, st.integers(1, 4), st.integers(0, 4)), max_size=6))
def test_any_files_add_up_to_their_union_wherever_runs_die(runs):
    folder, union = Folder(), Counter()
    for rows, batch, batches in runs:
        folder.run("learn", rows, batch, batches)
    for rows, batch, _ in runs:
        folder.run("learn", rows, batch)
        union |= Counter(rows)
    assert folder.counts == union


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["learn", "learn again", "retract"]), FILES), max_size=8))
def test_a_row_is_counted_or_not_as_the_commands_say(runs):
    folder, held, retracted = Folder(), set(), set()
    for command, rows in runs:
        folder.run(command, rows)
        copies = {(row, rows[:at].count(row)) for at, row in enumerate(rows)}
        if command == "retract":
            held, retracted = held - copies, retracted | held & copies
        else:
            held |= copies - retracted if command == "learn" else copies
        assert folder.counts == Counter(row for row, _ in held)


def test_a_multiset_counts_alike_once_it_is_on_disk(monkeypatch):
    monkeypatch.setattr(multiset, "_MOST_IN_MEMORY", 100)
    rng, hashes, seen = np.random.default_rng(0), Multiset(), Counter()
    pool = rng.integers(0, 2**64, 700, np.uint64)
    for size in rng.integers(0, 90, 60):
        some, expected = rng.choice(pool, size), []
        for one in some.tolist():
            expected.append(seen[one])
            seen[one] += 1
        assert hashes.add_numbered(some).tolist() == expected


def test_stored_fingerprints_never_change():
    rows = [
        {"text": "pie", "created_at": "2025-03-04T08:12:00-05:00", "user_id": 7},
        {"text": " pie", "created_at": 1741093920500, "user_id": "7", "country": "JP"},
        {"text": "pie", "created_at": "2025-03-04", "lat": 40.7001, "lon": -74},
    ]
    contents = contents_of(Decoder(ShoutRules()).check(rows))
    assert contents.hashes.tolist() == [17000060127405516412] * 2 + [10474929624330738381]
    assert contents.clocks.tolist() == [-5, 9, 100]
