"""Add tallies that are too large to hold, from their chunks."""

from collections.abc import Iterable, Iterator

from timely_tips.model.counting.tally import Tally, total


def merged(streams: Iterable[Iterator[Tally]]) -> Iterator[Tally]:
    """The sum of streams of chunks, each in order of id, holding one chunk of each at a time."""
    held = {stream: Tally() for stream in streams}
    while True:
        for stream, chunk in list(held.items()):
            if not len(chunk):
                held[stream] = next(stream, chunk)
        held = {stream: chunk for stream, chunk in held.items() if len(chunk)}
        if not held:
            return
        last_id = min(int(chunk.ids[-1]) for chunk in held.values())
        halves = {stream: chunk.cut_after(last_id) for stream, chunk in held.items()}
        held = {stream: rest for stream, (_, rest) in halves.items()}
        yield total(first for first, _ in halves.values())
