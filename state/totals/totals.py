"""All that has been counted, less all that has been retracted."""

from collections.abc import Callable, Iterator, Mapping

from rocksdict import Rdict

from timely_tips.model.arrays import Ints
from timely_tips.model.counting.counts import Changes, Mentioned
from timely_tips.model.counting.retraction import without
from timely_tips.model.counting.summary import Summary
from timely_tips.model.counting.tally import Tally
from timely_tips.model.sorted_ids import distinct
from timely_tips.state.segments.records import is_retraction, net_summary
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.chain_sums import ChainSums, Progress, RebuildNeededError

__all__ = ["Progress", "RebuildNeededError", "Totals", "summary_of"]


def summary_of(sources: Mapping[str, Progress]) -> Summary:
    return net_summary({source: progress.summary for source, progress in sources.items()})


class Totals:
    """Implements `Counts`. No count is ever negative.

    The two sums are kept apart and subtracted when read, so it does not matter whether a shout
    or its retraction arrives first.
    """

    def __init__(
        self, db: Rdict, buffer_bytes: int, on_progress: Callable[[], object] = lambda: None
    ) -> None:
        """`on_progress` is called often during whatever takes long with a long history."""
        self._counted = ChainSums(db, buffer_bytes, on_progress)
        self._retracted = ChainSums(db, buffer_bytes // 4, on_progress, b"retracted ")

    def follow(self, store: SegmentStore, source: str) -> None:
        """Catch up with the farthest chain of a source."""
        self._sums_of(source).follow(store, source)

    def progress(self) -> dict[str, Progress]:
        return self._counted.progress() | self._retracted.progress()

    def settled_end(self, source: str) -> int:
        return self._sums_of(source).settled_end(source)

    def stored_end(self, source: str) -> int:
        return self._sums_of(source).stored_end(source)

    def take_changes(self) -> Changes | None:
        """The changes since the last call, or None if they were too many to hold."""
        counted, retracted = self._counted.take_changes(), self._retracted.take_changes()
        if counted is None or retracted is None:
            return None
        fallen = [counted.reduced, retracted.reduced, *(tally.ids for tally in retracted.added)]
        return Changes(counted.added, distinct(fallen))

    def has_many_changes(self) -> bool:
        """Whether they should be taken now, before they are too many."""
        return self._counted.has_many_changes() or self._retracted.has_many_changes()

    def merge_a_little(self) -> bool:
        """Make later reads quicker and the store smaller. Say whether there was anything to do."""
        return self._counted.merge_a_little() or self._retracted.merge_a_little()

    def mentioned(self) -> Iterator[Mentioned]:
        retracted = Mentioned.joined([*self._retracted.mentioned()])
        for piece in self._counted.mentioned():
            if len(piece.ids):
                yield piece.less(retracted.between(piece.ids[0], piece.ids[-1]))

    def select(self, ids: Ints) -> Tally:
        return without(self._counted.select(ids), self._retracted.select(ids))

    def _sums_of(self, source: str) -> ChainSums:
        return self._retracted if is_retraction(source) else self._counted
