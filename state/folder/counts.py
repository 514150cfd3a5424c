"""Open the counts in a folder, and refuse them if they are damaged."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from rocksdict import Rdict

from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state import rocks
from timely_tips.state.folder.fingerprints import FINGERPRINT_PREFIX
from timely_tips.state.folder.layout import count_tables, locked, read_commit
from timely_tips.state.segments.store import SegmentStore

# RocksDB keeps larger values in separate blob files. Blocks of row fingerprints are smaller, and
# must stay out: they are never deleted, so they would keep those files alive.
_LEAST_BLOB_BYTES = 1 << 17


@contextmanager
def counts_in(folder: Path) -> Iterator[list[SegmentStore]]:
    """Each table as it is now, for reading."""
    with ExitStack() as stack:
        try:
            stores = _read(folder, stack)
        except TimelyTipsError:  # a writer may have replaced a file just as it was being opened
            stores = _read(folder, stack)
        yield stores


@contextmanager
def learning_in(folder: Path) -> Iterator[SegmentStore]:
    """The table of a folder that learns with no broker, for its one writer."""
    if (folder / "cluster.json").exists():
        raise TimelyTipsError(f"{folder} is a worker's folder. Use another, or use --broker.")
    with failed_writes_reported(folder), locked(folder), ExitStack() as stack:
        if read_commit(folder):
            # Check for damage read-only first. Opening a damaged table for writing would delete
            # the files that it has lost track of.
            with counts_in(folder):
                pass
        with _damage_reported(folder, is_writer=True):
            db = rocks.open_rocks(folder / "segments", _LEAST_BLOB_BYTES)
            store = _checked(stack.enter_context(closing(db)))
        yield store


@contextmanager
def failed_writes_reported(folder: Path) -> Iterator[None]:
    """Every write to a folder is all or nothing, so a failed one leaves it as it was."""
    try:
        yield
    except BrokenPipeError:
        raise
    except Exception as error:
        first: BaseException = error
        while first.__context__ and _is_from_disk(first.__context__):
            first = first.__context__  # closing a database fails too, and tells less
        if not _is_from_disk(error):
            raise
        cause = getattr(first, "strerror", None) or str(first).rpartition(": ")[2]
        raise TimelyTipsError(
            f"Cannot write to {folder}, or to a temporary file: {cause}. Nothing that was learned "
            "is lost. Once that is mended, the same command goes on where this one stopped."
        ) from error


def _is_from_disk(error: BaseException) -> bool:
    """rocksdict raises plain exceptions, with RocksDB's words."""
    return isinstance(error, OSError) or (type(error) is Exception and "IO error" in str(error))


def _read(folder: Path, stack: ExitStack) -> list[SegmentStore]:
    # Read before the tables: a writer only adds to them, so they must hold at least this much.
    commit = read_commit(folder)
    with _damage_reported(folder):
        tables = map(rocks.read_rocks, count_tables(folder))
        stores = [_checked(stack.enter_context(table)) for table in tables]
        held = sum(_ever_counted(store.counted(store.sources())) for store in stores)
        if commit and held < _ever_counted(commit.summary):
            raise LookupError(f"{held:,} of {_ever_counted(commit.summary):,} shouts are left")
    return stores


def _ever_counted(summary: Summary) -> int:
    """A number that only grows, even when shouts are taken back."""
    return summary.shouts + summary.retracted


def _checked(db: Rdict) -> SegmentStore:
    rocks.check(db, FINGERPRINT_PREFIX)
    return SegmentStore(db)  # which reads all the other records


@contextmanager
def _damage_reported(folder: Path, is_writer: bool = False) -> Iterator[None]:
    try:
        yield
    except TimelyTipsError:
        raise
    except Exception as error:
        if not rocks.is_damage(error):
            if is_writer and _is_from_disk(error):
                raise
            raise TimelyTipsError(f"Cannot open {folder}: {error}") from None
        raise TimelyTipsError(
            f"{folder} is damaged ({error}). Learn or restore into an empty folder."
        ) from None
