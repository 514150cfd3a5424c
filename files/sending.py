"""Send the new, sound rows of files to the shouts topic."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

from timely_tips.files.bad_rows import BadRows
from timely_tips.files.progress import file_name
from timely_tips.files.publisher import FilePublisher
from timely_tips.files.readers.batch import Batch
from timely_tips.files.zones import with_local_time
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.decoders.checks import ShoutRules, check_shouts
from timely_tips.streams.kafka.topics import Cluster


class FileSender:
    def __init__(self, cluster: Cluster, rules: ShoutRules, again: bool, bad_rows: BadRows) -> None:
        self.summary = Summary()  # its shouts are those that were sent
        self.known = 0  # shouts that had been sent before
        self._cluster, self._rules, self._again = cluster, rules, again
        self._bad_rows = bad_rows

    def send(self, name: str, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Send a file, giving back each batch once it is committed."""
        publisher, is_usable = None, False
        with ExitStack() as stack:
            for batch in batches:
                # With no default zone, the rows that need it show as having no hour.
                checked = check_shouts(batch.values, self._rules._replace(timezone=None))
                rejects = [(batch.lines[row], why) for row, _, why in checked.rejects]
                for line, why in sorted([*batch.problems, *rejects]):
                    self._bad_rows.report(f"{name} {batch.unit}", line, why)
                unreadable = {"unreadable": len(batch.problems)} if batch.problems else {}
                rejected = checked.summary.rejected | unreadable
                self.summary += Summary(skipped=checked.summary.skipped, rejected=rejected)
                is_usable = is_usable or len(rejects) < len(batch.values)

                if batch.values and not publisher:
                    kin = file_name(batch.values[0])
                    publisher = stack.enter_context(FilePublisher(self._cluster, kin, self._again))
                if publisher:
                    unsent = {*checked.skips, *(reject.position for reject in checked.rejects)}
                    sound = [value for row, value in enumerate(batch.values) if row not in unsent]
                    self._send_new(publisher, sound, checked.hours_known.tolist())
                yield batch
        if not is_usable:
            raise TimelyTipsError(f"{name} has no usable row")

    def _send_new(
        self, publisher: FilePublisher, sound: list[bytes], hours_known: Sequence[bool]
    ) -> None:
        new = publisher.progress.new_rows(sound)
        self.known += len(sound) - (len(new.values) if new else 0)
        if new is None:
            return
        values = new.values.copy()
        hourless = [index for index, row in enumerate(new.positions) if not hours_known[row]]
        if zone := self._rules.timezone:
            for index in hourless:
                values[index] = with_local_time(values[index], zone)
        publisher.send(new, values)
        unchanged = sum(values[index] is new.values[index] for index in hourless)
        self.summary += Summary(shouts=len(values), without_hour=unchanged)
