"""Write versions to the model topic, and delete all but the last two snapshots."""

from contextlib import closing
from datetime import UTC, datetime

import msgspec

from timely_tips.state.formats import Record
from timely_tips.state.models.log import COMMIT_KEY, Commit, ModelPiece, decode_commit, new_piece
from timely_tips.state.totals.totals import Progress, summary_of
from timely_tips.streams.kafka.log import LogReader, LogWriter
from timely_tips.streams.kafka.topics import Cluster


class OtherPublisherError(Exception):
    """Someone else has written to the model topic, so this publisher's view of it is stale."""


class ModelPublisher:
    def __init__(self, cluster: Cluster) -> None:
        """Take the topic over: learn its last version number, and what it holds."""
        self._number = 0
        self._current: set[bytes] = set()  # keys of the newest snapshot and its deltas
        self._previous: set[bytes] = set()
        self._pieces: tuple[ModelPiece, ...] = ()
        self._first_offset = 0
        with closing(LogReader(cluster.connection, cluster.topics.model)) as reader:
            reader.seek({0: 0})
            self._end = reader.ends()[0]
            for _, entries in reader.read_to({0: self._end}):
                for offset, key, value in entries:
                    self._inherit(key, value)
                    self._end = max(self._end, offset + 1)
        self._epoch = self._end
        self._writer = LogWriter(cluster.connection, cluster.topics.model)

    def add_snapshot(self, snapshot: bytes) -> None:
        self._write([(key, None) for key in self._previous])
        self._previous, self._current = self._current, set()
        self._pieces, self._first_offset = (), self._end
        self.add_delta(snapshot)

    def add_delta(self, delta: bytes) -> None:
        piece, records = new_piece(delta)
        self._write(records)
        self._current.update(piece.record_keys())
        self._pieces += (piece,)
        self._number += 1

    def commit(self, progress: dict[str, Progress], lists_digest: str = "") -> Commit:
        """Make what was added a version. With nothing added, this says that it is still fresh."""
        commit = Commit(
            number=self._number,
            refreshed_at=datetime.now(UTC),
            summary=summary_of(progress),
            ends={name: source.end for name, source in progress.items()},
            pieces=self._pieces,
            first_offset=self._first_offset,
            epoch=self._epoch,
            lists=lists_digest,
        )
        self._write([(COMMIT_KEY, msgspec.json.encode(commit))])
        return commit

    def close(self) -> None:
        self._writer.close()

    def _inherit(self, key: bytes, value: bytes | None) -> None:
        if value is None:
            self._current.discard(key)
        elif key == COMMIT_KEY:
            self._number = max(self._number, decode_commit(value).number)
        else:
            self._current.add(key)

    def _write(self, records: list[Record]) -> None:
        offsets = self._writer.write(0, records)
        if offsets and offsets[-1] != self._end + len(records) - 1:
            raise OtherPublisherError
        self._end += len(records)
