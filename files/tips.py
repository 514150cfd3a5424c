"""Read files of tips and venues, to rank or to store."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from timely_tips.files.columns import FileOptions
from timely_tips.files.decoding import DecodedFile
from timely_tips.files.readers.batch import FileRecord, column_key
from timely_tips.files.readers.input_file import name_of
from timely_tips.files.readers.rows import Row, read_rows
from timely_tips.files.reading import FileReader
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.ranking.request import MAX_TIPS
from timely_tips.state.formats import Record
from timely_tips.state.tips.records import TIPS, StoredKind, stored_record
from timely_tips.streams.decoders.decoder import Decoder, Items
from timely_tips.streams.decoders.fields.shapes import Kind
from timely_tips.streams.decoders.outcomes import Reject


def read_tips(
    path: Path, options: FileOptions, venue_id: str | None = None
) -> tuple[list[dict[str, Any]], list[str]]:
    """A file's rows as a request's tips, and notes on the fields taken and the rows left out."""
    placed: list[tuple[int, int, dict[str, Any]]] = []
    notes: list[str] = []
    reading = FileReader(options.rules, options.encoding, notes.append)

    def take(file: DecodedFile[Items]) -> None:
        for decoded in file:
            for position, tip in zip(decoded.result.positions, decoded.result.items, strict=True):
                is_wanted = venue_id in (None, str(tip.pop("venue_id", None)))
                if is_wanted and tip["text"].strip():  # a row of totals has no text
                    placed.append((reading.files_read, decoded.batch.lines[position], tip))
            if len(placed) > MAX_TIPS:
                cure = "" if venue_id else " Choose one venue with --venue-id."
                raise TimelyTipsError(f"{name_of(path)} has over {MAX_TIPS:,} tips.{cure}")

    reading.read(path, "tip", Decoder.tips, take)
    if reading.failures:
        raise TimelyTipsError("\n".join([*notes, *reading.failures]))
    if not placed:
        raise TimelyTipsError(
            f"{name_of(path)} has no tips" + f" of venue {venue_id}" * bool(venue_id)
        )
    tips, on_line = [], Counter[int]()
    for _, line, tip in sorted(placed, key=lambda entry: entry[:2]):
        on_line[line] += 1
        tips.append({"id": f"{line}.{on_line[line]}".removesuffix(".1")} | tip)
    return tips, notes


def read_labels(path: Path | str, options: FileOptions) -> Iterator[Row]:
    """Labelled tips, with --where applied, and each column that --field names under that name."""
    decoder = Decoder(options.rules._replace(fields=()))
    for row in read_rows(path, options.text_columns, options.encoding):
        if row.problem or not (options.where and decoder.tips([row.fields]).skips):
            named = {field: row.fields.get(column_key(name)) for field, name in options.fields}
            yield row._replace(fields=row.fields | named)


class ItemFiles:
    """Turns files of tips or of venues into the records that store them. A later row wins."""

    def __init__(self, kind: StoredKind, reading: FileReader) -> None:
        self.stored = 0
        self.left_out = Summary()
        self._kind, self._reading = kind, reading

    def store(self, path: str, write: Callable[[Iterator[list[Record]]], None]) -> None:
        kind: Kind = "tip" if self._kind == TIPS else "venue"
        self._reading.read(path, kind, self._decode, lambda file: write(self._records(file)))

    def _decode(self, decoder: Decoder, records: Sequence[FileRecord]) -> "_Stored":
        found = decoder.tips(records) if self._kind == TIPS else decoder.venues(records)
        stored = _Stored([], [], list(found.rejects), len(found.skips))
        for position, item in zip(found.positions, found.items, strict=True):
            try:
                stored.records.append(stored_record(self._kind, _with_id(item)))
                stored.positions.append(position)
            except InvalidInputError as error:
                stored.rejects.append(Reject(position, error.reason, str(error)))
        return stored

    def _records(self, file: DecodedFile["_Stored"]) -> Iterator[list[Record]]:
        for decoded in file:
            skipped = {"private or filtered": decoded.result.skips} if decoded.result.skips else {}
            self.left_out += Summary(skipped=skipped, rejected=decoded.rejected)
            self.stored += len(decoded.result.records)
            yield decoded.result.records


class _Stored(NamedTuple):
    records: list[Record]
    positions: list[int]
    rejects: list[Reject]
    skips: int


def _with_id(item: dict[str, Any]) -> dict[str, Any]:
    """A tip with no id gets one from its content, so that storing it again changes nothing."""
    if "id" in item:
        return item
    content = "\0".join(str(item.get(field, "")) for field in ("venue_id", "author_id", "text"))
    return item | {"id": xxh3_64_hexdigest(content.encode("utf-8", "replace"))}
