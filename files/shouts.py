"""Read a file of shouts as the JSON values that a producer would have sent."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from timely_tips.files.columns import FileOptions, as_message
from timely_tips.files.readers.batch import Batch, Problem, encode
from timely_tips.files.readers.json_formats import UNREADABLE
from timely_tips.files.readers.rows import name_of, read_batches
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.streams.decoders.times import date_order_shown, standard_time

__all__ = ["Batch", "FileOptions", "read_shouts"]

_SAMPLE_ROWS = 16

_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


def read_shouts(path: Path | str, options: FileOptions | None = None) -> Iterator[Batch]:
    """Batches of values for `decode_shouts`, which judges them. A file with none is an error."""
    options = options or FileOptions()
    converter = _Converter(name_of(path), options)
    columns = (*options.text_columns, *options.time_columns)
    is_empty, problem = True, ""
    for stored in read_batches(path, columns, options.encoding):
        batch = converter.convert(stored)
        is_empty = is_empty and not batch.values
        if batch.problems and not problem:
            problem = "; {} {}: {}".format(batch.unit, *batch.problems[0])
        yield batch
    if is_empty:
        raise TimelyTipsError(f"{name_of(path)} has no usable row{problem}")


class _Converter:
    """Gives rows the contract's names and time forms. It remembers the file's date order."""

    def __init__(self, name: str, options: FileOptions) -> None:
        self._name = name
        self._options = options
        self._order = options.date_order
        self._has_columns = False

    def convert(self, batch: Batch) -> Batch:
        if not batch.is_table and self._options == FileOptions(encoding=self._options.encoding):
            step = len(batch.values) // _SAMPLE_ROWS + 1
            sample = batch._replace(values=batch.values[::step], lines=batch.lines[::step])
            with suppress(TimelyTipsError):  # the whole batch may settle what the sample cannot
                if self._convert(sample).values == sample.values:
                    return batch
        return self._convert(batch)

    def _convert(self, batch: Batch) -> Batch:
        rows = [_object_in(value) for value in batch.values]
        messages = [as_message(row, self._options, batch.is_table) for row in rows]
        self._require_columns(rows, messages)
        self._order = self._order or date_order_shown(
            message.get(_time_field(message)) for message in messages
        )
        values, lines, problems, ambiguous = [], [], list(batch.problems), []
        for line, value, row, message in zip(
            batch.lines, batch.values, rows, messages, strict=True
        ):
            try:
                timed = self._with_standard_time(message)
                values.append(value if timed is row or not row else encode(timed))
                lines.append(line)
            except InvalidInputError as error:
                problems.append(Problem(line, str(error)))
                if error.reason == "ambiguous_date":
                    ambiguous.append(f"{self._name} {batch.unit} {line}: {error}")
        if len(ambiguous) > 1:  # one is a bad row; more are how this file writes dates
            raise TimelyTipsError(ambiguous[0])
        return batch._replace(values=values, lines=lines, problems=sorted(problems))

    def _with_standard_time(self, message: dict[str, Any]) -> dict[str, Any]:
        field = _time_field(message)
        stamp = message.get(field)
        standard = standard_time(stamp, self._order, self._options.utc)
        return message if standard == stamp else message | {field: standard}

    def _require_columns(self, rows: list[dict[str, Any]], messages: list[dict[str, Any]]) -> None:
        if self._has_columns or not any(rows):
            return
        fields = {field for message in messages for field in message}
        if "createdAt" not in fields:
            for field, kind in (("text", "text"), ("created_at", "time")):
                if field not in fields:
                    names = ", ".join(repr(name[:40]) for name in [*next(filter(None, rows))][:20])
                    raise TimelyTipsError(
                        f"{self._name} has no usable row: found no {kind} in the columns {names}. "
                        f"Name the right one with --{kind}-column"
                    )
        self._has_columns = True


def _object_in(value: bytes) -> dict[str, Any]:
    try:
        return _decode_object(value)
    except UNREADABLE:
        return {}  # the value is passed on, and the decoder says what is wrong with it


def _time_field(message: dict[str, Any]) -> str:
    return "created_at" if "created_at" in message else "createdAt"
