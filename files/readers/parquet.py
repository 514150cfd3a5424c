"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from timely_tips.files.readers.batch import ROWS_PER_BATCH, Batch, FileRecord, batches_of
from timely_tips.files.readers.input_file import InputFile
from timely_tips.model.errors import TimelyTipsError


def read_parquet(opened: InputFile) -> Iterator[Batch]:
    with opened.seekable() as file:  # Parquet keeps its index at the end
        try:
            parquet = pq.ParquetFile(file, coerce_int96_timestamp_unit="us")
            done = 0
            for batch in batches_of(_rows(parquet), "row", is_table=True):
                done += len(batch.records) + len(batch.problems)
                yield batch._replace(progress=done / parquet.metadata.num_rows)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise TimelyTipsError(f"the Parquet file cannot be read: {error}") from None


def _rows(parquet: pq.ParquetFile) -> Iterator[tuple[int, FileRecord | str]]:
    # INT96 names no zone. Spark and Hive, which write it, store UTC.
    in_utc = {column.path for column in parquet.schema if column.physical_type == "INT96"}
    schema = pa.schema([_plain(field, field.name, in_utc) for field in parquet.schema_arrow])
    first = 1
    for stored in parquet.iter_batches(ROWS_PER_BATCH):
        yield from _converted(stored.cast(schema, safe=False), first)
        first += len(stored)


def _converted(rows: pa.RecordBatch, first: int) -> list[tuple[int, FileRecord | str]]:
    """A value that Python cannot hold, such as the year 10000, is narrowed down to its row."""
    try:
        return list(enumerate(rows.to_pylist(maps_as_pydicts="lossy"), first))
    except (ValueError, OverflowError) as error:
        if len(rows) == 1:
            return [(first, str(error))]
        half = len(rows) // 2
        return _converted(rows[:half], first) + _converted(rows[half:], first + half)


def _plain(field: pa.Field, path: str, in_utc: set[str]) -> pa.Field:
    """The field with a type that Python can hold: microseconds, and text for bytes."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct([_plain(part, f"{path}.{part.name}", in_utc) for part in kind])
    elif pa.types.is_timestamp(kind) and (kind.unit == "ns" or path in in_utc):
        kind = pa.timestamp("us", kind.tz or ("UTC" if path in in_utc else None))
    elif pa.types.is_binary(kind):
        kind = pa.string()
    return field.with_type(kind)
