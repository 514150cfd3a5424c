"""Find the files in a folder, a tar archive or a zip archive."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from timely_tips.files.readers.input_file import FileError, InputFile, open_input

_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}  # Excel's and LibreOffice's
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_TAR_MAGIC_AT = 257


def _stop(error: FileError) -> None:
    raise error


def files_in(path: Path | str, failed: Callable[[FileError], None] = _stop) -> Iterator[InputFile]:
    """The file itself, or each file that it holds. Read one through before asking for the next."""
    if Path(path).is_dir():
        for part in sorted(Path(path).rglob("*")):
            if part.is_file() and _holds_data(part.relative_to(path)):
                yield from files_in(part, failed)
        return
    try:
        with open_input(path) as opened:
            yield from _members(opened)
    except FileError as error:
        failed(error)


def _members(opened: InputFile) -> Iterator[InputFile]:
    if opened.head.startswith(b"PK\x03\x04"):
        return _zip_members(opened)
    if opened.head.startswith((b"ustar\x00", b"ustar  \x00"), _TAR_MAGIC_AT):
        return _tar_members(opened)
    if opened.head.startswith(_OLD_WORKBOOK):
        raise _workbook_error(opened)
    return iter([opened])


def _tar_members(opened: InputFile) -> Iterator[InputFile]:
    with opened.seekable() as file, opened.damage_reported(), tarfile.open(fileobj=file) as archive:
        for member in archive:
            if member.isfile() and _holds_data(PurePath(member.name)):
                name = f"{opened.name}/{member.name}"
                yield InputFile(name, archive.extractfile(member), member.size)


def _zip_members(opened: InputFile) -> Iterator[InputFile]:
    with opened.seekable() as file, opened.damage_reported(), zipfile.ZipFile(file) as archive:
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            raise _workbook_error(opened)
        for member in archive.infolist():
            if not member.is_dir() and _holds_data(PurePath(member.filename)):
                name = f"{opened.name}/{member.filename}"
                try:
                    content = archive.open(member)
                except RuntimeError:  # a password, or a rare kind of compression
                    raise FileError(f"{name} cannot be read here: unpack it first") from None
                yield InputFile(name, content)


def _holds_data(part: PurePath) -> bool:
    """Spark, Hadoop and macOS start the names of their own notes with _ or a dot."""
    return not any(name.startswith(("_", ".")) for name in part.parts)


def _workbook_error(opened: InputFile) -> FileError:
    return FileError(f"{opened.name} is a workbook: save it as CSV")
