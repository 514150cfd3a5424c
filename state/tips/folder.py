"""The tips and venues of a folder that `learn` fills."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from timely_tips.model.ranking.request import Tip, Venue
from timely_tips.state.tips.store import DamagedStoreError, TipStore


@contextmanager
def storing_in(folder: Path) -> Iterator[TipStore]:
    """For the holder of the folder's lock."""
    with TipStore(folder / "tips") as store:
        yield store
        store.flush()


def stored_in(folder: Path) -> TipStore | None:
    """The store as it is now, for reading. A folder with no tips or venues has none."""
    if not (folder / "tips" / "CURRENT").exists():
        return None
    try:
        return TipStore(folder / "tips", read_only=True)
    except DamagedStoreError:  # a writer may have replaced a file just as it was being opened
        return TipStore(folder / "tips", read_only=True)


class FolderTips:
    """Reads the store as it was at the last `update`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: set[Path] = set()
        self._store: TipStore | None = None
        self.update()

    def update(self) -> None:
        # Whatever a writer keeps goes into new files. Readers of the old store let it go in time.
        if (files := set(self._folder.glob("tips/*"))) != self._files:
            self._store, self._files = stored_in(self._folder), files

    def venue(self, venue_id: str) -> Venue | None:
        return self._store.venue(venue_id) if self._store else None

    def tips(self, venue_id: str) -> Iterable[Tip]:
        return self._store.tips(venue_id) if self._store else ()

    def venue_ids(self, limit: int) -> list[str]:
        return self._store.venue_ids(limit) if self._store else []
