from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.counting.chain import SegmentId
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.segments.packing import pack, unpack
from timely_tips.state.segments.records import decode_chunk, segment_records

CELLS = st.dictionaries(st.integers(0, 2**31 - 1), st.integers(0, 2**32 - 1), max_size=12)
ROWS = st.dictionaries(st.integers(0, 2**63 - 1), st.tuples(st.text(), CELLS), max_size=6)


def tally_from(rows):
    numbers = []
    for phrase, (spelling, cells) in sorted(rows.items()):
        text = spelling.encode()
        numbers += [phrase, len(cells) << 32 | len(text)]
        numbers += np.frombuffer(text + bytes(-len(text) % 8), np.int64).tolist()
        numbers += [slot << 32 | count for slot, count in sorted(cells.items())]
    return Tally(np.array(numbers, np.int64))


@seeded()
@given(ROWS, ROWS)
def test_rows_come_back_as_they_were_even_when_laid_end_to_end(first, second):
    first, second = tally_from(first), tally_from(second)
    assert unpack(pack(first) + pack(second)).data.tolist() == [*first.data, *second.data]


@given(ROWS, st.integers(0, 200), st.binary(max_size=20))
def test_other_bytes_are_refused_or_give_whole_rows(rows, at, noise):
    packed = pack(tally_from(rows))
    mangled, tally = packed[:at] + noise + packed[at + 1 :], Tally()
    with suppress(ValueError):
        tally = unpack(mangled)
    assert tally.bounds[-1] == len(tally.data) <= len(mangled)


def test_a_chunk_with_a_changed_byte_is_refused():
    tally = tally_from({1024: ("lunch", {16: 2})})
    (_, chunk), _ = segment_records(SegmentId("file", 0, 2, "a"), [tally], Summary())
    assert decode_chunk(chunk).spellings() == ["lunch"]
    with pytest.raises(TimelyTipsError, match="damaged"):
        decode_chunk(chunk.replace(b"lunch", b"lynch"))


def test_the_largest_counts_of_a_segment_fit_in_a_kafka_record():
    cells = {slot << 19: 1 << 25 for slot in range(4096)}
    tally = tally_from(dict.fromkeys(range(40), ("", cells)))
    records = segment_records(SegmentId("file", 0, 1 << 25, "a"), [tally], Summary())
    assert 500_000 < max(len(value) for _, value in records) < 1_000_000
