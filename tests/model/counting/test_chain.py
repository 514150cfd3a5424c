from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.counting.chain import TIERS, SegmentId, aligned_ranges, farthest_chain

OFFSETS = st.builds(lambda a, b, c: a + (b << 10) + (c << 24), *[st.integers(0, 1100)] * 3)


def segments(*ranges):
    return [SegmentId("s", start, end, "w") for start, end in ranges]


@seeded(300)
@given(OFFSETS, OFFSETS)
def test_ranges_tile_and_cross_edges_only_from_edge_to_edge(one, other):
    start, end = sorted((one, other))
    ranges = list(aligned_ranges(start, end))
    assert ranges == list(pairwise([start, *(stop for _, stop in ranges)]))
    assert sum(b - a for a, b in ranges) == end - start
    assert len(ranges) <= 2 * len(TIERS) + 1
    for a, b in ranges:
        for size in TIERS:
            assert a // size == (b - 1) // size or a % size == b % size == 0


def test_the_chain_reaches_farthest_in_fewest_links_and_stops_at_a_hole():
    known = segments((0, 4), (4, 8), (0, 8), (8, 9), (8, 11), (9, 12), (13, 20))
    assert farthest_chain(known) == segments((0, 8), (8, 9), (9, 12))
    assert farthest_chain(known, origin=13) == segments((13, 20))
    assert farthest_chain(segments((1, 2))) == []
