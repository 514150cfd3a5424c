"""Keep the words of retracted shouts out of copies of the counts.

A phrase with no count left loses its spelling. Its id, a hash, and its cells stay on both sides
of the subtraction, so a copy still agrees with the segments that it was made from.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.retraction import without
from timely_tips.model.counting.tally import Tally, total
from timely_tips.state.segments.records import (
    MANIFEST,
    decode_chunk,
    encode_chunk,
    is_retraction,
    parse_key,
)
from timely_tips.state.segments.store import SegmentStore

Chains = Mapping[str, SegmentStore]  # for each source, the store that holds its chain


def erased_records(chains: Chains) -> Iterator[tuple[bytes, bytes]]:
    """The records of these chains, without the spellings of wholly retracted phrases."""
    erased = _wholly_retracted(chains)
    for source, store in chains.items():
        for segment in store.chain(source):
            for key, value in store.records(segment):
                if len(erased) and parse_key(key)[1] != MANIFEST:
                    yield key, encode_chunk(decode_chunk(value).without_spellings(erased))
                else:
                    yield key, value


def _wholly_retracted(chains: Chains) -> Ints:
    retracted = total(_chunks(chains, is_retraction))
    if not len(retracted):
        return retracted.ids
    # Common words have long rows, so cells are summed only where the totals leave a doubt.
    mentions = np.zeros(len(retracted), np.int64)
    for chunk in _chunks(chains, _holds_shouts):
        held = chunk.select(retracted.ids)
        mentions[retracted.ids.searchsorted(held.ids)] += held.mentions()
    doubtful = retracted.ids[mentions <= retracted.mentions()]
    counted = total(chunk.select(doubtful) for chunk in _chunks(chains, _holds_shouts))
    return np.setdiff1d(doubtful, without(counted, retracted).ids, assume_unique=True)


def _holds_shouts(source: str) -> bool:
    return not is_retraction(source)


def _chunks(chains: Chains, is_wanted: Callable[[str], bool]) -> Iterator[Tally]:
    for source in filter(is_wanted, chains):
        for segment in chains[source].chain(source):
            yield from chains[source].chunks(segment)
