"""Pass a file's records through the decoder that topics use, and judge the file as a whole."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from tempfile import SpooledTemporaryFile
from typing import IO, Generic, NamedTuple, Protocol, TypeVar

from timely_tips.files.bad_rows import BAD_ROWS_SHOWN, BadRows
from timely_tips.files.readers.batch import NOT_TEXT, Batch, FileRecord, Problem
from timely_tips.files.readers.input_file import FileError, InputFile, NoRowsError
from timely_tips.files.readers.rows import read_batches
from timely_tips.files.row_shape import shape_for
from timely_tips.model.errors import HaltError
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.fields.shapes import Kind
from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.rules import ShoutRules

_AMBIGUOUS = "ambiguous_date"
_HELD_IN_MEMORY_BYTES = 8 << 20


class DecodedRecords(Protocol):
    """What the decoder made of some records."""

    @property
    def positions(self) -> Sized: ...

    @property
    def rejects(self) -> Sequence[Reject]: ...


Result = TypeVar("Result", bound=DecodedRecords)


class DecodedBatch(NamedTuple, Generic[Result]):
    result: Result
    batch: Batch
    rules: ShoutRules  # with the date order that the file proved, if these rows needed it
    rejected: dict[str, int]  # by reason


class DecodedFile(Generic[Result]):
    """A row's fate is the same wherever it stands in the file.

    Only the order of day and month belongs to the whole file. A row with a date such as
    03/04/2025 waits for the end, and is read as the file's dates such as 25/03/2025 prove.
    """

    def __init__(
        self,
        opened: InputFile,
        rules: ShoutRules,
        encoding: str | None,
        kind: Kind,
        decode: Callable[[Decoder, Sequence[FileRecord]], Result],
        bad_rows: BadRows,
    ) -> None:
        self._opened, self._rules, self._encoding = opened, rules, encoding
        self._kind, self._decode, self._bad_rows = kind, decode, bad_rows
        self._decoder = Decoder(rules)
        self._has_sound_row = self._has_skips = False
        self._first_records: list[FileRecord] = []
        self._complaints: list[str] = []  # kept until the file proves to hold rows of this kind

    @property
    def fields_taken(self) -> Mapping[str, Sequence[str]]:
        return self._decoder.taken

    def __iter__(self) -> Iterator[DecodedBatch[Result]]:
        with SpooledTemporaryFile(_HELD_IN_MEMORY_BYTES) as held:
            ambiguous = 0
            for batch in read_batches(
                self._opened, shape_for(self._rules, self._kind), self._encoding
            ):
                self._first_records = self._first_records or batch.records
                result = self._decode(self._decoder, batch.records)
                waiting = [at for at, reason, _ in result.rejects if reason == _AMBIGUOUS]
                if waiting:
                    ambiguous += len(waiting)
                    pickle.dump(_part_of(batch, waiting), held)
                others = [reject for reject in result.rejects if reject.reason != _AMBIGUOUS]
                yield self._judged(result, others, batch, self._rules)
            if ambiguous:
                yield from self._settled(held, ambiguous)
        if not self._has_sound_row:
            self._require_a_match()

    def _settled(self, held: IO[bytes], rows: int) -> Iterator[DecodedBatch[Result]]:
        orders, rules = self._decoder.date_orders, self._rules
        if len(orders) == 1:
            rules = rules._replace(date_order=min(orders))
        decoder, end = Decoder(rules), held.tell()
        held.seek(0)
        while held.tell() < end:
            batch: Batch = pickle.load(held)
            result = self._decode(decoder, batch.records)
            if not rules.date_order and rows > 1:  # one is a bad row; more are the file's habit
                first = result.rejects[0]
                raise FileError(self._placed(batch, batch.lines[first.position], first.message))
            yield self._judged(result, result.rejects, batch, rules)

    def _judged(
        self, result: Result, rejects: Sequence[Reject], batch: Batch, rules: ShoutRules
    ) -> DecodedBatch[Result]:
        self._has_sound_row |= len(result.positions) > 0
        self._has_skips |= len(result.positions) + len(result.rejects) < len(batch.records)
        problems = [_problem(batch, reject) for reject in rejects] + batch.problems
        self._complaints += [self._placed(batch, *problem) for problem in sorted(problems)]
        del self._complaints[BAD_ROWS_SHOWN + 1 :]
        if self._has_sound_row:
            self._complain()
        rejected = Counter(reject.reason for reject in rejects)
        rejected += Counter(unreadable=len(batch.problems))
        return DecodedBatch(result, batch, rules, dict(rejected))

    def _require_a_match(self) -> None:
        """For a file with no sound row: say whether its fields were not found, or were all bad."""
        name = self._opened.name
        try:
            self._decoder.require_match(self._first_records, self._kind)
        except HaltError as error:
            raise NoRowsError(f"{name} has no usable row: {error}") from None
        if not self._first_records:
            raise NoRowsError("; ".join([f"{name} has no usable row", *self._complaints[:1]]))
        self._complain()
        if not self._has_skips:
            raise FileError(f"{name} has no usable row")

    def _complain(self) -> None:
        for complaint in self._complaints:
            self._bad_rows.report(complaint)
        self._complaints.clear()

    def _placed(self, batch: Batch, line: int, message: str) -> str:
        return f"{self._opened.name} {batch.unit} {line}: {message}"


def _part_of(batch: Batch, positions: Sequence[int]) -> Batch:
    records, lines = [batch.records[at] for at in positions], [batch.lines[at] for at in positions]
    return batch._replace(records=records, lines=lines, problems=[], progress=None)


def _problem(batch: Batch, reject: Reject) -> Problem:
    line, record = batch.lines[reject.position], batch.records[reject.position]
    is_text = not isinstance(record, bytes) or record.decode(errors="ignore").encode() == record
    return Problem(line, reject.message if is_text else NOT_TEXT)
