"""A data folder: where things are in it, its lock, and its model.

lock                                            held by the one process that writes
segments/  model  gate  blocklist  menu.json    written by `learn` and `restore`
tips/                                           written by `learn --tips` and `--venues`
profile.json  weights.json  quality.json        written by `config`, as are the two lists
cluster.json  count/  refresh/                  written by a worker
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.state.models.log import Commit, decode_commit


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The lock ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise TimelyTipsError(
                f"{folder} is in use by another timely-tips process (id {lock.read()}). "
                "Wait for it to end, or give this one a --data folder of its own."
            ) from None
        lock.truncate(0)
        print(os.getpid(), end="", file=lock, flush=True)
        yield


def count_tables(folder: Path) -> list[Path]:
    """The RocksDB tables that hold segments: one from `learn`, or one a partition."""
    return sorted([*folder.glob("segments"), *folder.glob("count/*.db")])


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file so that readers see the old content or the new, even after a power cut."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_model(folder: Path, commit: Commit, snapshot: bytes) -> None:
    with replacing(folder / "model") as file:
        file.writelines([msgspec.json.encode(commit), b"\n", snapshot])


def read_commit(folder: Path) -> Commit | None:
    if not (folder / "model").exists():
        return None
    with (folder / "model").open("rb") as file:
        return _commit_line(folder, file.readline())


def load_model(folder: Path) -> ModelVersion:
    if not (folder / "model").exists():
        raise no_model_error(folder)
    with (folder / "model").open("rb") as file:
        return _commit_line(folder, file.readline()).version(Model.from_snapshot(file.read()))


def no_model_error(folder: Path) -> TimelyTipsError:
    if (folder / "cluster.json").exists():
        return TimelyTipsError(
            f"{folder} is a worker's folder. Its model is on Kafka: use --broker."
        )
    return TimelyTipsError(
        f"{folder} holds no model. Make one: timely-tips learn FILE --data {folder}"
    )


def _commit_line(folder: Path, line: bytes) -> Commit:
    try:
        return decode_commit(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise TimelyTipsError(
            f"{folder / 'model'} is damaged. Delete it, then run: timely-tips learn --data {folder}"
        ) from None
