"""Bound the memory of a kafka-python consumer.

By itself it unpacks each compressed batch whole, and limits a poll by its number of records alone.
This reaches into the consumer, so kafka-python is pinned and a test fails if it moves.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aiokafka.errors import CorruptRecordException
from kafka import KafkaConsumer
from kafka.consumer.fetcher import Fetcher
from kafka.errors import CorruptRecordError, KafkaTimeoutError

from timely_tips.streams.kafka.batches import KafkaRecord, split_batches, unpack_pieces

# Chosen: a poll then gives about 500 records, as by default, and no more than this many pieces.
_GROUPS_A_POLL, _RECORDS_A_GROUP = 8, 64


class RecordGroup(NamedTuple):
    """Consecutive records from one piece, which the consumer takes for a single record."""

    offset: int
    records: list[KafkaRecord]


def poll_in_groups(consumer: KafkaConsumer) -> None:
    """From now on `poll` gives `RecordGroup`s, of committed records only."""
    consumer.config["max_poll_records"] = _GROUPS_A_POLL
    consumer._fetcher.PartitionRecords = _Groups


def let_go_after_timeouts(consumer: KafkaConsumer) -> None:
    """A poll that times out leaves its error in a reference cycle.

    The error's traceback would keep every caller's variables, such as fetched records and whole
    models, until the next garbage collection. A worker has few of those.
    """
    network = consumer._fetcher._net
    run = network.run

    def run_and_let_go(*arguments: Any) -> Any:
        try:
            return run(*arguments)
        except KafkaTimeoutError as error:
            raise KafkaTimeoutError(*error.args) from error.with_traceback(None)

    network.run = run_and_let_go


class _Groups(Fetcher.PartitionRecords):  # type: ignore[misc]
    def _unpack_records(self, _: Any, fetched: Any, *__: Any) -> Iterator[RecordGroup]:
        aborted = [(each.producer_id, each.first_offset) for each in self.aborted_transactions]
        for batch in fetched:  # the consumer tells by the epoch whether a new leader lost records
            self.leader_epoch = batch.leader_epoch if batch.magic >= 2 else -1
        try:
            batches = split_batches(bytes(fetched._buffer), aborted)
            end = max([self.fetch_offset, *(batch.end for batch in batches)])
            for piece in unpack_pieces(batches, self.fetch_offset, end):
                for start in range(0, len(piece.records), _RECORDS_A_GROUP):
                    records = piece.records[start : start + _RECORDS_A_GROUP]
                    self.next_fetch_offset = records[-1].offset + 1
                    yield RecordGroup(records[0].offset, records)
        except CorruptRecordException as error:
            raise CorruptRecordError(f"{self.topic_partition}: {error}") from None
        self.next_fetch_offset = end
        self.drain()
