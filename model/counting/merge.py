"""Add tallies that are too large to hold, from their chunks."""

from collections.abc import Iterable, Iterator

from timely_tips.model.counting.tally import Tally, total


def merged(streams: Iterable[Iterator[Tally]]) -> Iterator[Tally]:
    """The sum of streams of chunks, each in order of id, holding one chunk of each at a time."""
    readers = list(map(_Reader, streams))
    while readers := [reader for reader in readers if reader.has_rows()]:
        last_id = min(int(reader.chunk.ids[-1]) for reader in readers)
        yield total(reader.read_to(last_id) for reader in readers)


class _Reader:
    def __init__(self, chunks: Iterator[Tally]) -> None:
        self._chunks = chunks
        self.chunk, self._row = Tally(), 0

    def has_rows(self) -> bool:
        if self._row == len(self.chunk):
            self.chunk, self._row = next(self._chunks, Tally()), 0
        return len(self.chunk) > 0

    def read_to(self, last_id: int) -> Tally:
        first, self._row = self._row, int(self.chunk.ids.searchsorted(last_id, "right"))
        return self.chunk.span(first, self._row)
