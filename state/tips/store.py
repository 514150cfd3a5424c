"""Tips and venues in RocksDB, where a venue's tips lie side by side.

The keys, and what they hold:

    t <venue id> <tip id>   the tip, as JSON; each id follows its length
    i <tip id>              the venue id under which that tip lies
    v <venue id>            the venue, as JSON
    n <kind>                how many there are
    x <kind> <name>         a note of the writer's, such as how far it has read
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self, cast

import msgspec
import rocksdict
from rocksdict import Rdict

from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.ranking.request import StoredTip, Tip, Venue
from timely_tips.state import rocks
from timely_tips.state.formats import Record
from timely_tips.state.tips.forks import keep_safe_across_forks
from timely_tips.state.tips.recent import RecentTips
from timely_tips.state.tips.records import TIPS, VENUES, StoredKind, decode_stored

DEFAULT_MEMORY_BYTES = 64 << 20

StoredItems = dict[bytes, StoredTip | Venue | None]  # by id; None deletes

_TIP, _VENUE_OF, _VENUE, _NUMBER, _NOTE = b"t", b"i", b"v", b"n", b"x"
_PREFIXES = {TIPS: (_TIP, _VENUE_OF), VENUES: (_VENUE,)}
_TIPS_AT_A_TIME = 1000

_encode = msgspec.json.Encoder().encode
_decode_tips = msgspec.json.Decoder(Tip).decode_lines
_decode_venue = msgspec.json.Decoder(Venue).decode


class BadRecord(NamedTuple):
    position: int
    error: InvalidInputError


class DamagedStoreError(TimelyTipsError):
    """RocksDB cannot read what it wrote."""


class TipStore:
    """Holds the last record of each id, if that is sound: what compaction leaves of a topic.

    One thread may write each kind while others read. A write is whole or absent, even after a
    crash, which may lose the writes since the last `flush`. Memory stays near `memory_bytes`.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder, TipStore(Path(folder)) as store:
    ...     _ = store.apply(TIPS, [(b"t1", b'{"venue_id": "v1", "text": "Try the pie"}')])
    ...     _ = store.apply(TIPS, [(b"t1", b'{"venue_id": "v2", "text": "Try the tart"}')])
    ...     [[tip.text for tip in store.tips(venue)] for venue in ("v1", "v2")]
    [[], ['Try the tart']]
    """

    def __init__(
        self, path: Path, memory_bytes: int = DEFAULT_MEMORY_BYTES, read_only: bool = False
    ) -> None:
        self.damage: DamagedStoreError | None = None  # once any thread has met some
        self._path = path
        self._writing = Lock()
        self._recent = RecentTips(memory_bytes // 2)
        try:
            self._db = _open(path, memory_bytes // 2, read_only)
        except Exception as error:
            # The traceback holds the database open, and so would keep its folder locked.
            raise self._failure(error.with_traceback(None)) from None
        keep_safe_across_forks(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def venue(self, venue_id: str) -> Venue | None:
        (stored,) = self._get([_VENUE + venue_id.encode()])
        return _decode_venue(stored) if stored else None

    def tips(self, venue_id: str) -> Iterable[Tip]:
        """As they were at one moment, in order of id, with shorter ids first: t9 before t10."""
        key = venue_id.encode()
        if (recent := self._recent.get(key)) is not None:
            return recent
        writes = self._recent.writes
        values = self._values_under(_TIP + _sized(key))
        batches = iter(lambda: b"\n".join(islice(values, _TIPS_AT_A_TIME)), b"")
        lines = next(batches, b"")
        first = tuple(_decode_tips(lines))
        if len(first) < _TIPS_AT_A_TIME:
            self._recent.keep(key, first, len(lines), writes)
            return first
        return chain(first, chain.from_iterable(map(_decode_tips, batches)))

    def venue_ids(self, limit: int) -> list[str]:
        """The first venues that have tips."""
        cursor, found = self._db.iter(), list[str]()
        cursor.seek(_TIP)
        while len(found) < limit and cursor.valid() and (key := cursor.key()).startswith(_TIP):
            venue_id = key[3 : 3 + int.from_bytes(key[1:3])]
            found.append(venue_id.decode())
            cursor.seek(_after(_TIP + _sized(venue_id)))
        return found

    def count(self, kind: StoredKind) -> int:
        return int(self._get([_NUMBER + kind.encode()])[0] or 0)

    def values(self, kind: StoredKind) -> Iterator[bytes]:
        """Everything of a kind, as JSON."""
        return self._values_under(_PREFIXES[kind][0])

    def absent(self, kind: StoredKind, records: Sequence[Record]) -> list[Record]:
        """The records whose ids are not held."""
        held = self._get([_PREFIXES[kind][-1] + key for key, _ in records])
        return [record for record, found in zip(records, held, strict=True) if found is None]

    def apply(self, kind: StoredKind, records: Sequence[Record]) -> list[BadRecord]:
        """Store records in one write. A bad record deletes its id, and is returned."""
        items, bad = sort_out(kind, records)
        self.put(kind, items)
        return bad

    def put(self, kind: StoredKind, items: StoredItems, notes: Iterable[Record] = ()) -> None:
        """Store what `sort_out` has decoded, and in the same write some notes."""
        number, changes, venue_ids = self.count(kind), list[Record](), set()
        held = self._get([_PREFIXES[kind][-1] + key for key in items])
        for (key, item), before in zip(items.items(), held, strict=True):
            number += (item is not None) - (before is not None)
            if kind == VENUES:
                changes.append((_VENUE + key, None if item is None else _encode(item)))
                continue
            if before is not None:
                changes += [(_TIP + _sized(before) + _sized(key), None), (_VENUE_OF + key, None)]
                venue_ids.add(before)
            if isinstance(item, StoredTip):
                venue_id = str(item.venue_id).encode()
                changes.append((_TIP + _sized(venue_id) + _sized(key), _encode(item)))
                changes.append((_VENUE_OF + key, venue_id))
                venue_ids.add(venue_id)
        changes.append((_NUMBER + kind.encode(), b"%d" % number))
        self._write([*changes, *((_note_key(kind, name), value) for name, value in notes)])
        self._recent.forget(venue_ids)

    def clear(self, kind: StoredKind) -> None:
        """Forget everything of a kind, with its notes."""
        batch = rocksdict.WriteBatch(raw_mode=True)
        for prefix in (*_PREFIXES[kind], _NUMBER + kind.encode(), _note_key(kind, b"")):
            batch.delete_range(prefix, _after(prefix))
        self.flush()  # a logged write must not overtake the unlogged ones before it
        self._db.write(batch)
        self._recent.forget_all()

    def notes(self, kind: StoredKind, prefix: bytes) -> Iterator[bytes]:
        """The notes whose names start so, in order of name."""
        return self._values_under(_note_key(kind, prefix))

    def write_notes(self, kind: StoredKind, notes: Iterable[Record]) -> None:
        self._write([(_note_key(kind, name), value) for name, value in notes])

    def flush(self) -> None:
        try:
            self._db.flush()
        except Exception as error:
            raise self._failure(error) from None

    def close(self) -> None:
        self._db.close()

    def _write(self, records: list[Record]) -> None:
        try:
            with self._writing:
                rocks.write(self._db, records, logged=False)
        except Exception as error:
            raise self._failure(error) from None

    def _get(self, keys: list[bytes]) -> list[bytes | None]:
        try:
            return cast(list[bytes | None], self._db.get(keys))  # type: ignore[arg-type]
        except Exception as error:
            raise self._failure(error) from None

    def _values_under(self, prefix: bytes) -> Iterator[bytes]:
        bounds = rocksdict.ReadOptions()
        bounds.set_iterate_upper_bound(_after(prefix))
        try:
            cursor = self._db.iter(bounds)
            cursor.seek(prefix)
            while value := cursor.value():
                yield value
                cursor.next()
            cursor.status()
        except Exception as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> TimelyTipsError:
        """rocksdict's errors all have one class, so only their words tell them apart."""
        if not rocks.is_damage(error):
            return TimelyTipsError(f"Cannot use {self._path}: {error}")
        self.damage = DamagedStoreError(f"{self._path} is damaged ({error})")
        return self.damage


def sort_out(kind: StoredKind, records: Iterable[Record]) -> tuple[StoredItems, list[BadRecord]]:
    """What each id is left with, and the bad records.

    A bad record deletes its id. Compaction will remove the sound one before it, and a copy that
    kept that would differ from a copy made later.
    """
    items, bad = StoredItems(), []
    for position, (key, value) in enumerate(records):
        try:
            items[key] = None if value is None else decode_stored(kind, key, value)
        except InvalidInputError as error:
            items[key] = None
            bad.append(BadRecord(position, error))
    return items, bad


def _note_key(kind: StoredKind, name: bytes) -> bytes:
    return b"%s%s %s" % (_NOTE, kind.encode(), name)


def _sized(name: bytes) -> bytes:
    return len(name).to_bytes(2) + name


def _after(prefix: bytes) -> bytes:
    """The first key past all that start with `prefix`."""
    head = prefix.rstrip(b"\xff")
    return head[:-1] + bytes([head[-1] + 1])


def _open(path: Path, memory_bytes: int, read_only: bool) -> Rdict:
    access = rocksdict.AccessType.read_only if read_only else rocksdict.AccessType.read_write
    db = Rdict(str(path), _options(memory_bytes), access_type=access())
    rocks.check(db, _NUMBER)
    return db


def _options(memory_bytes: int) -> rocksdict.Options:
    """`memory_bytes` is split between writes and a cache of blocks, indexes and filters."""
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(True)
    options.set_write_buffer_size(memory_bytes // 2)
    options.set_max_write_buffer_number(2)
    options.set_max_open_files(-1)  # a reader holds on to files that a writer compacts away
    options.set_keep_log_file_num(2)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    table = rocksdict.BlockBasedOptions()
    table.set_block_cache(rocksdict.Cache(memory_bytes // 2))
    table.set_bloom_filter(10, False)  # most tips that arrive are new, and so not found
    table.set_cache_index_and_filter_blocks(True)
    table.set_index_type(rocksdict.BlockBasedIndexType.two_level_index_search())
    table.set_partition_filters(True)
    options.set_block_based_table_factory(table)
    return options
