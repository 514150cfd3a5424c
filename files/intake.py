"""Learn, publish or retract the shouts of files, each once. A destination does the writing."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from timely_tips.files.decoding import DecodedBatch, DecodedFile
from timely_tips.files.ledger.fingerprints import contents_of
from timely_tips.files.ledger.first_release import FirstReleaseRows
from timely_tips.files.ledger.ledger import Choice, FileRows, Ledger
from timely_tips.files.ledger.multiset import Multiset
from timely_tips.files.readers.batch import FileRecord
from timely_tips.files.readers.input_file import FileError
from timely_tips.model.counting.summary import Summary
from timely_tips.streams.decoders.checked import Checked

ShoutBatch = DecodedBatch[Checked]


class Destination(Protocol):
    """A folder or a cluster. It stores a choice's marks in the same write as its rows."""

    ledger: Ledger
    has_other_writers: bool  # so it may hold shouts that the ledger knows nothing of

    def begin(self, first_fingerprint: int) -> None:
        """Bring the ledger up to date, before a file's first rows."""

    def take(self, decoded: ShoutBatch, choose: Callable[[], Choice]) -> Choice:
        """Take the rows that `choose` picks, and note them in the ledger."""

    def end(self) -> None:
        """Return once all of a file's rows are stored."""


class Intake:
    def __init__(self, destination: Destination, retracts: bool, again: bool) -> None:
        self.summary = Summary()  # of the shouts that were taken, and the rows that were left out
        self.passed_over: Counter[str] = Counter()  # by the ledger's reasons
        self.deleted = 0  # shouts that a file's own change records took back
        self._destination, self._retracts, self._again = destination, retracts, again

    def take(self, file: DecodedFile[Checked]) -> Iterator[float | None]:
        """Take one file, telling how far through it this is."""
        new, old = Multiset(), Multiset()  # the contents of its rows so far
        first_release = FirstReleaseRows(self._destination.ledger.first_release)
        try:
            for decoded in file:
                checked = decoded.result
                self.summary += Summary(skipped=checked.summary.skipped, rejected=decoded.rejected)
                if len(checked.positions):
                    self._take_new(decoded, new, first_release)
                if checked.retracted and not self._retracts:
                    self._take_old(decoded, checked.retracted, old)
                yield decoded.batch.progress
        except FileError:
            self._destination.end()  # the rows before the fault are sound
            raise
        self._destination.end()

    def _take_new(self, decoded: ShoutBatch, earlier: Multiset, known: FirstReleaseRows) -> None:
        destination, contents = self._destination, contents_of(decoded.result)
        destination.begin(int(contents.hashes[0]))
        ledger, is_shared = destination.ledger, destination.has_other_writers
        rows = FileRows.of(contents, earlier, known.among(decoded))
        # Only where other writers may have retracted or added unseen can --again overrule all.
        overrules = self._again and is_shared
        if self._retracts:
            choose = partial(ledger.to_retract, rows, is_shared, retracted_too=overrules)
        else:
            choose = partial(ledger.to_add, rows, self._again, known_too=overrules)
        choice = destination.take(decoded, choose)
        self.passed_over.update(choice.passed_over)
        self.summary += Summary(
            shouts=len(choice.rows),
            without_hour=int(np.count_nonzero(~decoded.result.columns.hours_known[choice.rows])),
        )

    def _take_old(self, decoded: ShoutBatch, old_rows: Checked, earlier: Multiset) -> None:
        """The rows that Debezium's deletes and updates replaced. No record is theirs alone."""
        no_records: list[FileRecord] = [{}] * len(decoded.batch.records)
        batch = decoded.batch._replace(records=no_records)
        decoded = DecodedBatch(old_rows, batch, decoded.rules, rejected={})
        destination, contents = self._destination, contents_of(decoded.result)
        destination.begin(int(contents.hashes[0]))
        rows = FileRows.of(contents, earlier, np.zeros(len(contents.hashes), np.bool_))
        choose = partial(destination.ledger.to_retract, rows, destination.has_other_writers, False)
        self.deleted += len(destination.take(decoded, choose).rows)
