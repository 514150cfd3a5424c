"""Read the files that a command was given. One that fails costs no other."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from timely_tips.files.bad_rows import BadRows
from timely_tips.files.decoding import DecodedFile, Result
from timely_tips.files.readers.batch import FileRecord
from timely_tips.files.readers.containers import files_in
from timely_tips.files.readers.input_file import FileError, NoRowsError, name_of
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.fields.shapes import Kind
from timely_tips.streams.decoders.rules import ShoutRules


class FileReader:
    def __init__(
        self, rules: ShoutRules, encoding: str | None, note: Callable[[str], None]
    ) -> None:
        self.failures: list[str] = []
        self.files_read = 0  # to their ends
        self._rules = rules._replace(where_waived_for_plain=False)
        self._encoding, self._note = encoding, note
        self._bad_rows = BadRows(note)

    def read(
        self,
        path: Path | str,
        kind: Kind,
        decode: Callable[[Decoder, Sequence[FileRecord]], Result],
        take: Callable[[DecodedFile[Result]], None],
    ) -> None:
        """Give `take` the file at `path`, or each file in it, and say which fields were taken."""
        fields: dict[str, set[str]] = {}
        rowless: list[str] = []
        read_before, failed_before = self.files_read, len(self.failures)
        for opened in files_in(path, lambda error: self.failures.append(str(error))):
            file = DecodedFile(opened, self._rules, self._encoding, kind, decode, self._bad_rows)
            try:
                take(file)
                self.files_read += 1
            except NoRowsError as error:
                rowless.append(str(error))
                continue
            except FileError as error:
                self.failures.append(str(error))
            for field, paths in file.fields_taken.items():
                fields.setdefault(field, set()).update(paths)
        if self.files_read > read_before:
            # An archive also holds notes and pictures, and Spark leaves empty parts.
            for message in rowless:
                self._bad_rows.report(f"Passed over: {message}")
        elif rowless or len(self.failures) == failed_before:
            self.failures += rowless[:5] or [f"{name_of(path)} holds no file"]
        if fields and self.files_read > read_before:
            taken = (
                f"{field} from {_listed(paths)}"
                for field, paths in sorted(fields.items(), key=_text_first)
            )
            self._note(f"{name_of(path)}: took {', '.join(taken)}.")


def _text_first(item: tuple[str, object]) -> tuple[bool, bool]:
    return item[0] != "text", item[0] != "created_at"


def _listed(paths: Iterable[str]) -> str:
    return " or ".join(f"`{path[:60]}`" for path in sorted(paths)[:4])
