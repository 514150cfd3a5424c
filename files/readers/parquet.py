"""Parquet, a batch of rows at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from timely_tips.files.readers.batch import ROWS_PER_BATCH, Batch, Problem, batches_of
from timely_tips.files.readers.input_file import InputFile
from timely_tips.model.errors import TimelyTipsError


def read_parquet(opened: InputFile) -> Iterator[Batch]:
    with ExitStack() as stack:
        file: IO[bytes] = opened.file
        if not opened.is_seekable:  # Parquet keeps its index at the end
            file = stack.enter_context(tempfile.TemporaryFile())
            file.writelines(opened.chunks())
        try:
            parquet = pq.ParquetFile(file, coerce_int96_timestamp_unit="us")
            done = 0
            for batch in batches_of(_rows(parquet), "row", is_table=True):
                done += len(batch.values) + len(batch.problems)
                yield batch._replace(progress=done / parquet.metadata.num_rows)
        except (pa.ArrowException, OSError) as error:
            raise TimelyTipsError(f"the Parquet file cannot be read: {error}") from None


def _rows(parquet: pq.ParquetFile) -> Iterator[tuple[int, object]]:
    schema = pa.schema([field.with_type(_plain(field.type)) for field in parquet.schema_arrow])
    first = 1
    for stored in parquet.iter_batches(ROWS_PER_BATCH):
        yield from _convert(stored.cast(schema, safe=False), first)
        first += len(stored)


def _convert(rows: pa.RecordBatch, first: int) -> list[tuple[int, object]]:
    """A value that Python cannot hold, such as the year 10000, is narrowed down to its row."""
    try:
        return list(enumerate(rows.to_pylist(), first))
    except (ValueError, OverflowError) as error:
        if len(rows) == 1:
            return [(first, Problem(first, str(error)))]
        half = len(rows) // 2
        return _convert(rows[:half], first) + _convert(rows[half:], first + half)


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return pa.timestamp("us", kind.tz)
    return pa.string() if pa.types.is_binary(kind) else kind
