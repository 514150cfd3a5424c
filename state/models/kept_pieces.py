"""The refresher's copy of the last snapshot and its deltas, which it needs only to merge them."""

from collections.abc import Iterator
from os import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile

from timely_tips.model.estimation.published import stored


class KeptPieces:
    def __init__(self, folder: Path) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self.sizes: list[int] = []

    def start_from(self, snapshot: bytes) -> None:
        self._file.truncate(0)
        self.sizes = []
        self.add(snapshot)

    def add(self, piece: bytes) -> None:
        self._file.seek(0, SEEK_END)
        self.sizes.append(self._file.write(piece))

    def newest_first(self) -> Iterator[stored.ModelPiece]:
        start = sum(self.sizes)
        for size in reversed(self.sizes):
            start = self._file.seek(start - size)
            yield stored.decode(stored.DELTA if start else stored.SNAPSHOT, self._file.read(size))

    def close(self) -> None:
        self._file.close()
