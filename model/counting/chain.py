"""Segments and chains: why every record counts exactly once, with no transactions.

A segment is the counts of one range of a source's offsets. It is a true fact whoever wrote it and
whenever, so duplicates and late writes do no harm. A source's state is the unbroken chain of
segments from offset 0 that reaches farthest, and counting resumes at its end.

Segments are merged into aligned blocks. One that crosses the edge of a block also starts and ends
on such edges, so a chain with a joint inside a block has joints at both its edges. A merge by a
writer that has lost its partition therefore never cuts the chain of the writer that has it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# The most records that are counted at once.
BLOCK = 1 << 15
# Block sizes. The stored format depends on them.
TIERS = (1 << 5, 1 << 10, BLOCK, 1 << 20, 1 << 25)
_LINKS_LEFT_UNMERGED = 8  # so few are not worth rewriting; the next tier takes them in


class SegmentId(NamedTuple):
    source: str  # one partition of one incarnation of a topic, or one file
    start: int
    end: int  # not included
    writer: str  # keeps apart the chunks of two attempts at one range


def aligned_ranges(start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a range into the fewest that may be segments.

    >>> list(aligned_ranges(30, 70))
    [(30, 32), (32, 64), (64, 70)]
    """
    while start < end:
        stop = end
        for size in TIERS:
            next_edge = start - start % size + size
            if start % size:
                stop = min(stop, next_edge)
            elif stop >= next_edge:
                stop -= stop % size
        yield start, stop
        start = stop


def roundest_end(start: int, end: int) -> int:
    """The last edge, of the largest blocks that have one in a range. Failing that, its end.

    >>> roundest_end(0, 5000), roundest_end(1024, 1100), roundest_end(1, 7)
    (4096, 1088, 7)
    """
    edges = (end - end % size for size in reversed(TIERS))
    return next((edge for edge in edges if edge > start), end)


def is_block(segment: SegmentId) -> bool:
    size = segment.end - segment.start
    return size in TIERS and segment.start % size == 0


def is_inside(inner: SegmentId, outer: SegmentId) -> bool:
    """Whether one range lies in another and is not all of it."""
    same_range = (inner.start, inner.end) == (outer.start, outer.end)
    return outer.start <= inner.start and inner.end <= outer.end and not same_range


def farthest_chain(segments: Iterable[SegmentId], origin: int = 0) -> list[SegmentId]:
    """Of one source's segments, the chain from `origin` that reaches farthest in fewest links."""
    links = {origin: 0}
    last_link: dict[int, SegmentId] = {}
    for segment in sorted(segments):
        if segment.start in links and links[segment.start] + 1 < links.get(segment.end, 1 << 62):
            links[segment.end] = links[segment.start] + 1
            last_link[segment.end] = segment
    chain = []
    position = max(links)
    while position != origin:
        chain.append(last_link[position])
        position = chain[-1].start
    return chain[::-1]


def next_merge(chain: Sequence[SegmentId]) -> list[SegmentId]:
    """The links that fill the smallest finished block that is in many pieces, if any."""
    if not chain:
        return []
    for size in TIERS:
        blocks: dict[int, list[SegmentId]] = {}
        for link in chain:
            if link.start - link.start % size + size <= chain[-1].end:
                blocks.setdefault(link.start // size, []).append(link)
        for links in blocks.values():
            if len(links) > _LINKS_LEFT_UNMERGED:
                return links
    return []
