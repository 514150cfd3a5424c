"""Where a learned folder keeps the fingerprints of the rows that it has counted."""

from collections.abc import Iterator
from typing import cast

from timely_tips.state.rocks import records_under
from timely_tips.state.segments.store import SegmentStore

FINGERPRINT_PREFIX = b"rows "

_BLOCK_ROWS, _ROW_BYTES = 8192, 8  # in format 1


def stored_as(key: str) -> bytes:
    return FINGERPRINT_PREFIX + key.encode()


def stored_under(store: SegmentStore, prefix: str) -> Iterator[tuple[str, bytes]]:
    for key, value in records_under(store.db, stored_as(prefix)):
        yield key.removeprefix(FINGERPRINT_PREFIX).decode(), value


def first_release_blocks(store: SegmentStore) -> Iterator[bytes]:
    """The fingerprints of the rows that format 1 counted.

    It wrote a file's fingerprints before its counts, so any beyond the counted rows are left out.
    The source `file-NAME-N-FIRST` has its blocks under `file-NAME-N/0`, `file-NAME-N/1` and so on.
    """
    for source in store.sources():
        if source.startswith("file-"):
            name, rows = source.rpartition("-")[0], store.end(source)
            for first in range(0, rows, _BLOCK_ROWS):
                block = store.db.get(stored_as(f"{name}/{first // _BLOCK_ROWS}"))
                yield cast(bytes, block or b"")[: (rows - first) * _ROW_BYTES]
