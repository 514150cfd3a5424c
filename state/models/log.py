"""The model topic: snapshots and deltas in chunks, and the commit that makes them a version.

key     piece <name> <chunk number>, or commit
"""

import secrets
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec

from timely_tips.model.counting.summary import Summary
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.state.formats import Record, Versioned, check_version

COMMIT_KEY = b"commit"
_CHUNK_BYTES = 900_000


class ModelPiece(msgspec.Struct, frozen=True, array_like=True):
    """A snapshot or a delta."""

    name: str
    chunks: int

    def record_keys(self) -> list[bytes]:
        return [f"piece {self.name} {number}".encode() for number in range(self.chunks)]


class Commit(Versioned, frozen=True):
    number: int
    refreshed_at: datetime
    summary: Summary
    ends: dict[str, int] = msgspec.field(default_factory=dict)  # how far each source is counted
    pieces: tuple[ModelPiece, ...] = ()  # a snapshot, then its deltas
    first_offset: int = 0  # where the snapshot starts on the topic
    # The topic's end when the writer took over, so a deposed writer's commits are told apart.
    epoch: int = 0
    lists: str = ""  # a digest of the menu and blocklist that it was estimated with

    def version(self, model: Model) -> ModelVersion:
        return ModelVersion(model, self.number, self.refreshed_at, self.summary, self.lists)


def decode_commit(value: bytes) -> Commit:
    check_version(value, "The model")
    return msgspec.json.decode(value, type=Commit)


def new_piece(content: bytes) -> tuple[ModelPiece, list[Record]]:
    starts = range(0, len(content), _CHUNK_BYTES)
    piece = ModelPiece(secrets.token_hex(6), len(starts))
    chunks = (content[start : start + _CHUNK_BYTES] for start in starts)
    return piece, list(zip(piece.record_keys(), chunks, strict=True))


class ModelAssembler:
    """Builds versions from the topic's records. A version appears whole, or not at all."""

    def __init__(self) -> None:
        self.commit: Commit | None = None
        self.version: ModelVersion | None = None
        self._chunks: dict[bytes, bytes] = {}

    def read(self, records: Sequence[Record]) -> None:
        commits = []
        for key, value in records:
            if key == COMMIT_KEY:
                commits += [decode_commit(value)] if value else []
            elif value:
                self._chunks[key] = value
        for commit in sorted(commits, key=lambda commit: commit.epoch)[::-1]:
            if self._adopt(commit):
                break
        for key, value in records:
            if value is None:
                self._chunks.pop(key, None)

    def _adopt(self, commit: Commit) -> bool:
        if self.commit and commit.epoch < self.commit.epoch:
            return False
        held = self.commit.pieces if self.commit else ()
        model = self.version.model if self.version and commit.pieces[: len(held)] == held else None
        wanted = commit.pieces[len(held) :] if model is not None else commit.pieces
        if not all(key in self._chunks for piece in wanted for key in piece.record_keys()):
            return False
        for content in self._take(wanted):
            model = Model.from_snapshot(content) if model is None else model.with_delta(content)
        assert model is not None, "a commit starts with a snapshot"
        self.commit, self.version = commit, commit.version(model)
        return True

    def _take(self, pieces: Sequence[ModelPiece]) -> Iterator[bytes]:
        for piece in pieces:
            yield b"".join(map(self._chunks.pop, piece.record_keys()))
