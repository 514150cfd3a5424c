"""A backup is a zip file of the records of every chain, as they are stored.

Restored segments keep their sources' names. History that is already there is then the same
facts twice, and counts once.
"""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec

from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.folder.fingerprints import FINGERPRINT_PREFIX
from timely_tips.state.folder.layout import replacing
from timely_tips.state.formats import Versioned, check_version
from timely_tips.state.rocks import records_under
from timely_tips.state.segments.store import SegmentStore

_HEADER = "timely-tips-backup.json"


class BackupHeader(Versioned, frozen=True):
    summary: Summary


def write_backup(path: Path, stores: Sequence[SegmentStore]) -> Summary:
    farthest: dict[str, SegmentStore] = {}
    for store in stores:
        for source in store.sources():
            if source not in farthest or store.end(source) > farthest[source].end(source):
                farthest[source] = store
    summary = Summary()
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for source, store in farthest.items():
            summary += store.counted([source])
            for segment in store.chain(source):
                for key, value in store.records(segment):
                    archive.writestr(quote(key, safe=""), value)
        # So that `learn` still knows the files in a restored folder.
        for store in stores:
            for key, value in records_under(store.db, FINGERPRINT_PREFIX):
                archive.writestr(quote(key, safe=""), value)
        archive.writestr(_HEADER, msgspec.json.encode(BackupHeader(summary=summary)))
    return summary


def check_backup(path: Path) -> Summary:
    """Read a backup through, so that a damaged one is refused before any of it is used."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = archive.read(_HEADER)
            check_version(header, str(path))
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"bad checksum in {damaged}")
    except (zipfile.BadZipFile, KeyError) as error:
        raise TimelyTipsError(f"{path} is not a whole timely-tips backup: {error}") from None
    return msgspec.json.decode(header, type=BackupHeader).summary


def backup_records(path: Path) -> Iterator[tuple[bytes, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name != _HEADER:
                yield unquote_to_bytes(name), archive.read(name)
