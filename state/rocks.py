"""RocksDB, set up for large values that are written once."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import rocksdict
from rocksdict import Rdict

from timely_tips.state.formats import Record

_LEAST_BLOB_BYTES = 1024
_LARGE_WRITE_BYTES = 1 << 20
# RocksDB takes a cut in its MANIFEST for a crash: it forgets the last flush, and still replays the
# writes after it. So each write replaces the mark of the one before, and a gap leaves two marks.
_WRITES, _MARK = b"writes", b"write "
# If it forgets every flush, one mark is left. So a mark also names a key that is written only once.
_FIRST = b"first write"
_NOT_DAMAGE = (
    "LOCK",
    "No space",
    "Disk quota",
    "File too large",
    "Input/output error",
    "Permission denied",
    "Read-only",
    "Too many open files",
)


def rocks_options(least_blob_bytes: int = _LEAST_BLOB_BYTES) -> rocksdict.Options:
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(True)
    # There is a database for each partition, so each keeps little in memory.
    options.set_write_buffer_size(4 << 20)
    options.set_max_write_buffer_number(2)
    options.set_max_open_files(64)
    options.set_keep_log_file_num(2)
    options.set_advise_random_on_open(False)  # merges read values in order, so read ahead
    options.set_compression_type(rocksdict.DBCompressionType.none())  # values come packed
    # Values in files of their own are not rewritten each time that keys are compacted. Those that
    # are written together are deleted together, which frees their file. RocksDB's garbage
    # collector would instead copy a quarter of the database at every compaction.
    options.set_enable_blob_files(True)
    options.set_min_blob_size(least_blob_bytes)
    table = rocksdict.BlockBasedOptions()
    table.set_block_cache(rocksdict.Cache(1 << 20))
    options.set_block_based_table_factory(table)
    return options


def open_rocks(path: Path, least_blob_bytes: int = _LEAST_BLOB_BYTES) -> Rdict:
    """Values that are never deleted should be smaller than a blob, or they hold on to its file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return Rdict(str(path), rocks_options(least_blob_bytes))


def read_rocks(path: Path) -> Rdict:
    """The database as it is now, even while another process writes to it."""
    options = rocks_options()
    options.set_max_open_files(-1)  # holds on to files that the writer compacts away
    return Rdict(str(path), options, access_type=rocksdict.AccessType.read_only())


def records_under(db: Rdict, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Unlike `db.items()`, this raises if the database is damaged, and does not just end."""
    cursor = db.iter()
    cursor.seek(prefix)
    while cursor.valid() and cursor.key().startswith(prefix):
        yield cursor.key(), cursor.value()
        cursor.next()
    cursor.status()


def write(db: Rdict, records: Iterable[Record], logged: bool = True) -> None:
    """Write all of the records or none. If not `logged`, they are safe only after a flush."""
    batch = rocksdict.WriteBatch(raw_mode=True)
    for key, value in records:
        if value is None:
            batch.delete(key)
        else:
            batch.put(key, value)
    last = int(db.get(_WRITES) or 0)
    batch.delete(b"%s%d" % (_MARK, last))
    batch.put(b"%s%d" % (_MARK, last + 1), _FIRST)
    if db.get(_FIRST) is None:
        batch.put(_FIRST, b"")
    batch.put(_WRITES, b"%d" % (last + 1))
    # A large write would soon be flushed anyway, and logging it first doubles its cost.
    is_large = batch.size_in_bytes() > _LARGE_WRITE_BYTES
    options = rocksdict.WriteOptions()
    options.disable_wal = is_large or not logged  # type: ignore[method-assign, assignment]
    db.write(batch, options)
    if is_large and logged:
        db.flush()


def free_deleted(db: Rdict) -> None:
    """Give back the files of deleted values. With so few keys, RocksDB would take long to."""
    db.compact_range(None, None)


def check(db: Rdict, prefix: bytes = b"") -> None:
    """Raise if a write is missing, or if a record under the prefix cannot be read."""
    named = [key for _, key in records_under(db, _MARK)]  # format 1's marks name nothing
    if len(named) > 1 or any(key and db.get(key) is None for key in named):
        raise LookupError("some writes are missing")
    deque(records_under(db, prefix), maxlen=0)


def is_damage(error: Exception) -> bool:
    """Of an error in opening or checking a database. rocksdict's all have one class."""
    return not any(cause in str(error) for cause in _NOT_DAMAGE)


def discard_if_damaged(path: Path) -> str | None:
    """Read a database through. If that fails, delete it and return the complaint."""
    try:
        with open_rocks(path) as db:
            check(db)
    except Exception as error:
        if not is_damage(error):
            raise
        shutil.rmtree(path)
        return str(error)
    return None
