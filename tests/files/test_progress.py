from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.files.progress import FileProgress, file_name
from timely_tips.model.errors import TimelyTipsError


class Reader:
    """Takes rows as `learn` does: fingerprints first, then the rows, perhaps not all of them."""

    def __init__(self):
        self.store, self.ends = {}, Counter()

    def take(self, rows, batch=3, at_most=10**9):
        rows = [str(row).encode() for row in rows]
        progress = FileProgress(file_name(rows[0]), self.store, self.ends.__getitem__)
        taken = []
        for first in range(0, len(rows), batch):
            if new := progress.new_rows(rows[first : first + batch]):
                assert new.start == self.ends[new.source]
                assert new.values == [rows[first + position] for position in new.positions]
                kept = new.values[: at_most - len(taken)]
                self.ends[new.source] += len(kept)
                taken += kept
                if len(taken) == at_most:
                    break
        return [row.decode() for row in taken]


@pytest.mark.parametrize(
    ("second", "new"),
    [
        ("abcdde", ""),
        ("abc", ""),
        ("abcddeea", "ea"),
        ("abxyz", "xyz"),
        ("abXdde", "X"),  # a mended row
        ("abdde", ""),  # a deleted row
        ("abXddde", "Xd"),
        ("bcd", "bcd"),  # another file, since it starts otherwise
    ],
)
def test_a_second_file_adds_only_its_own_rows(second, new):
    reader = Reader()
    assert reader.take("abcdde") == list("abcdde")
    assert reader.take(second) == list(new)
    assert reader.take(second) == reader.take("abcdde") == []


def test_a_long_file_resumes_anywhere():
    reader, rows = Reader(), [str(number) for number in range(30_000)]
    parts = [reader.take(rows, 5000, at_most) for at_most in (8192, 1, 9000, 10**9)]
    assert [row for part in parts for row in part] == rows


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.text("abc", max_size=9), st.integers(1, 4), st.integers(1, 9))))
def test_files_that_start_alike_add_up_to_their_union(runs):
    reader, taken, most = Reader(), Counter(), Counter()
    for rows, batch, at_most in runs:
        taken.update(reader.take("^" + rows, batch, at_most))
    for rows, batch, _ in runs:
        taken.update(reader.take("^" + rows, batch))
        most |= Counter("^" + rows)
    assert taken == most
    assert not any(reader.take("^" + rows) for rows, _, _ in runs)


def test_lost_fingerprints_are_an_error_and_not_a_second_count():
    reader = Reader()
    reader.take("abc")
    reader.store.clear()
    with pytest.raises(TimelyTipsError, match="read before"):
        reader.take("abc")
