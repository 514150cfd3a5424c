"""A backup is a zip file: the records of every chain, the settings, and the tips and venues.

Restored segments keep their sources' names and offsets. So a segment that the destination
already covers adds nothing to its chain, and restoring twice counts nothing twice.
"""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote_to_bytes

import msgspec

from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.folder.fingerprints import FINGERPRINT_PREFIX
from timely_tips.state.folder.layout import replacing
from timely_tips.state.formats import Record, Versioned, check_version
from timely_tips.state.rocks import records_under
from timely_tips.state.segments.erasure import erased_records
from timely_tips.state.segments.records import SEGMENT_PREFIX, net_summary, parse_key
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.settings.values import SETTING_NAMES, StoredSettings
from timely_tips.state.tips.records import KINDS, StoredKind
from timely_tips.state.tips.store import TipStore

# A record's entry is its quoted key, which holds no slash.
_HEADER = "timely-tips-backup.json"
_SETTING_ENTRY, _STORED_ENTRY = "settings/{}", "stored/{}.jsonl"
_LINES_AT_A_TIME = 5000


class BackupHeader(Versioned, frozen=True):
    summary: Summary


class _Identified(msgspec.Struct):
    id: str | int


def write_backup(
    path: Path, stores: Sequence[SegmentStore], settings: StoredSettings, tips: TipStore | None
) -> Summary:
    farthest: dict[str, SegmentStore] = {}
    for store in stores:
        for source in store.sources():
            if source not in farthest or store.end(source) > farthest[source].end(source):
                farthest[source] = store
    summary = net_summary({name: s.summary(s.chain(name)) for name, s in farthest.items()})
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for key, value in erased_records(farthest):
            archive.writestr(quote(key, safe=""), value, zipfile.ZIP_STORED)  # packed already
        # So that `learn` still knows the files in a restored folder.
        for store in stores:
            for key, value in records_under(store.db, FINGERPRINT_PREFIX):
                archive.writestr(quote(key, safe=""), value, zipfile.ZIP_STORED)
        for name, value in settings.values.items():
            archive.writestr(_SETTING_ENTRY.format(name), value)
        for kind in KINDS:
            if tips and tips.count(kind):
                with archive.open(_STORED_ENTRY.format(kind), "w", force_zip64=True) as entry:
                    entry.writelines(value + b"\n" for value in tips.values(kind))
        archive.writestr(_HEADER, msgspec.json.encode(BackupHeader(summary=summary)))
    return summary


class Backup:
    """Opening one reads it through, so that a damaged one is refused before any of it is used."""

    def __init__(self, path: Path) -> None:
        try:
            self._archive = zipfile.ZipFile(path)
            header = self._archive.read(_HEADER)
            check_version(header, str(path))
            if damaged := self._archive.testzip():
                raise zipfile.BadZipFile(f"bad checksum in {damaged}")
        except (zipfile.BadZipFile, KeyError, zlib.error, EOFError) as error:
            raise TimelyTipsError(f"{path} is not a whole timely-tips backup: {error}") from None
        self.summary = msgspec.json.decode(header, type=BackupHeader).summary
        self._entries = dict.fromkeys(self._archive.namelist())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def segments_missing_from(self, store: SegmentStore) -> Iterator[tuple[bytes, bytes]]:
        """The records of the chains that go farther here than in `store`."""
        segments = {name: parse_key(key)[0] for name, key in self._keys(SEGMENT_PREFIX)}
        ends = {source: store.end(source) for source in store.sources()}
        longer = {each.source for each in segments.values() if each.end > ends.get(each.source, 0)}
        held = {link for source in longer & ends.keys() for link in store.chain(source)}
        for name, segment in segments.items():
            if segment.source in longer and segment not in held:
                yield unquote_to_bytes(name), self._archive.read(name)

    def fingerprints(self) -> Iterator[tuple[bytes, bytes]]:
        for name, key in self._keys(FINGERPRINT_PREFIX):
            yield key, self._archive.read(name)

    def settings(self) -> StoredSettings:
        entries = {name: _SETTING_ENTRY.format(name) for name in SETTING_NAMES}
        return StoredSettings(
            {name: self._archive.read(e) for name, e in entries.items() if e in self._entries}
        )

    def kinds(self) -> list[StoredKind]:
        """Whether it has tips, venues, or both."""
        return [kind for kind in KINDS if _STORED_ENTRY.format(kind) in self._entries]

    def stored(self, kind: StoredKind) -> Iterator[list[Record]]:
        """The tips or venues, a batch at a time."""
        identify = msgspec.json.Decoder(_Identified).decode
        with self._archive.open(_STORED_ENTRY.format(kind)) as entry:
            while lines := list(islice(entry, _LINES_AT_A_TIME)):
                yield [(str(identify(line).id).encode(), line.rstrip()) for line in lines]

    def _keys(self, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for name in self._entries:
            if (key := unquote_to_bytes(name)).startswith(prefix):
                yield name, key
