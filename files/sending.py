"""Send rows to a cluster: to the shouts topic, or to the retractions topic to take them back."""

from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np

from timely_tips.files.intake import ShoutBatch
from timely_tips.files.ledger.ledger import Choice, Ledger
from timely_tips.files.transactions import Sending, Transactions
from timely_tips.model.arrays import Ints
from timely_tips.streams.kafka.admin import ensure_optional_topics
from timely_tips.streams.kafka.topics import Cluster


class ClusterDestination:
    """Implements `Destination`."""

    has_other_writers = True

    def __init__(
        self, cluster: Cluster, ledger: Ledger, create_topics: bool, dry_run: bool = False
    ) -> None:
        self.ledger = ledger
        self.transactions = Transactions(cluster, ledger, dry_run)
        self._cluster, self._create_topics, self._dry_run = cluster, create_topics, dry_run

    @cached_property
    def retractions_topic(self) -> str:
        """It is created when it is first needed."""
        topic = self._cluster.topics.retractions
        if not self._dry_run:
            ensure_optional_topics(self._cluster, [topic], self._create_topics)
        return topic

    def begin(self, first_fingerprint: int) -> None:
        self.transactions.begin(f"rows-{first_fingerprint:016x}")

    def take(self, decoded: ShoutBatch, choose: Callable[[], Choice]) -> Choice:
        choices = []

        def plan() -> Sending:
            choices.append(choice := choose())
            topic = (
                self._cluster.topics.shouts if choice.kind == "added" else self.retractions_topic
            )
            marks = [(choice.kind, choice.marks), ("added", choice.adopted)]
            return Sending(topic, _values(decoded, choice.rows), marks)

        self.transactions.send(plan)
        return choices[-1]

    def end(self) -> None:
        """Each batch was committed as it was taken."""

    def close(self) -> None:
        self.transactions.close()


def _values(decoded: ShoutBatch, rows: Ints) -> list[bytes]:
    """A line of JSON goes as it is if a worker needs none of our options to read it alike.

    Any other row goes as a plain shout, with the local time that was found for it.
    """
    columns, rules = decoded.result.columns, decoded.rules
    records = [decoded.batch.records[position] for position in columns.positions[rows].tolist()]
    is_line = np.array([isinstance(record, bytes) for record in records], np.bool_)
    # A change record would have the worker take back its old row, which is sent apart.
    needs_options = bool(rules.fields or rules.utc or rules.date_order or decoded.result.retracted)
    rewritten = np.flatnonzero(~is_line | columns.by_default_zone[rows] | needs_options)
    plain = decoded.result.select(rows[rewritten]).canonical(settled=True)
    for at, value in zip(rewritten.tolist(), plain, strict=True):
        records[at] = value
    return cast(list[bytes], records)
