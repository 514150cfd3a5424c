"""Avro container files, as Kafka Connect's sinks write them. Each holds its own schema."""

from collections.abc import Iterator

from timely_tips.files.readers.batch import Batch, batches_of
from timely_tips.files.readers.input_file import InputFile
from timely_tips.files.readers.json_document import as_record
from timely_tips.model.errors import TimelyTipsError


def read_avro(opened: InputFile) -> Iterator[Batch]:
    try:
        import fastavro
    except ImportError:
        raise TimelyTipsError("this is Avro. Run: pip install 'timely-tips[avro]'") from None
    with opened.seekable() as file:
        try:
            yield from batches_of(enumerate(map(as_record, fastavro.reader(file)), 1), "row")
        except Exception as error:  # damaged bytes make the library raise all kinds
            raise TimelyTipsError(f"the Avro file cannot be read: {error!r}") from None
