"""Send the rows of files exactly once.

Each batch is one transaction with the record of which rows it held. Workers read only committed
records, so whenever a publisher dies, the rows and the record agree.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Self

import msgspec
from kafka import TopicPartition, errors

from timely_tips.files.progress import FileProgress, NewRows
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.bulk import send_in_transaction
from timely_tips.streams.kafka.connect import (
    close_producer,
    kafka_errors,
    open_admin,
    open_consumer,
    open_producer,
)
from timely_tips.streams.kafka.topics import Cluster

# A killed publisher's open transaction holds up the shouts topic's readers for this long.
_TRANSACTION_SECONDS = 20
_PATIENCE_SECONDS = 2 * _TRANSACTION_SECONDS
_FENCED = (errors.ProducerFencedError, errors.InvalidProducerEpochError)


class _Ledger(dict[str, bytes]):
    """Our part of the `published` topic, which remembers what has yet to be written there."""

    def __init__(self) -> None:
        super().__init__()
        self.unsent: dict[str, bytes] = {}

    def __setitem__(self, key: str, value: bytes) -> None:
        super().__setitem__(key, value)
        self.unsent[key] = value


class FilePublisher:
    """Publishes the file that `progress.file_name` calls `name`. `again` forgets its past."""

    def __init__(self, cluster: Cluster, name: str, again: bool = False) -> None:
        self._cluster, self._name = cluster, name
        with open_admin(cluster.connection) as admin:
            topic_id, self._partitions = describe_topic(admin, cluster.topics.shouts)
        self._scope = f"{cluster.topics.shouts}/{topic_id}/"  # a recreated topic has had nothing
        self._ledger = _Ledger()
        self._producer = open_producer(
            cluster.connection,
            transactional_id=f"{cluster.topics.prefix}.publish.{name}",
            transaction_timeout_ms=_TRANSACTION_SECONDS * 1000,
            compression_type="lz4",
            batch_size=512 << 10,
            linger_ms=1000,  # the commit sends what is left
            retry_backoff_ms=10,
        )
        try:
            # This ends any earlier publisher of the file, so the ledger is then final.
            self._patiently(self._producer.init_transactions)
            self._read_ledger()
            stored = b"{}" if again else self._ledger.get(name, b"{}")
            self._ends = msgspec.json.decode(stored, type=dict[str, int])
        except BaseException:
            close_producer(self._producer)
            raise
        self.progress = FileProgress(name, self._ledger, lambda source: self._ends.get(source, 0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._ledger.unsent:  # interrupted: release the readers now
            with suppress(TimelyTipsError):
                self._patiently(self._producer.abort_transaction, seconds=2)
        close_producer(self._producer)

    def send(self, rows: NewRows, values: Sequence[bytes]) -> None:
        """Commit `values`, the messages that stand for these new rows."""
        self._ends[rows.source] = rows.end
        self._ledger[self._name] = msgspec.json.encode(self._ends)
        topics, send, count = self._cluster.topics, self._producer.send, self._partitions
        with self._explained():
            self._producer.begin_transaction()
            for key, value in self._ledger.unsent.items():
                send(topics.published, value, (self._scope + key).encode(), partition=0)
            for first in range(min(count, len(values))):
                partition = TopicPartition(topics.shouts, (rows.start + first) % count)
                send_in_transaction(self._producer, partition, values[first::count])
        self._patiently(self._producer.commit_transaction)
        self._ledger.unsent.clear()

    def _read_ledger(self) -> None:
        """Read past every write so far, waiting out other publishers' open transactions."""
        ledger = TopicPartition(self._cluster.topics.published, 0)
        ours = (self._scope + self._name).encode()
        connection = self._cluster.connection
        with kafka_errors(f"read {ledger.topic}"):
            with open_consumer(connection, isolation_level="read_uncommitted") as consumer:
                end = consumer.end_offsets([ledger])[ledger]
            with open_consumer(connection, fetch_max_wait_ms=50) as consumer:
                consumer.assign([ledger])
                consumer.seek_to_beginning()
                deadline = time.monotonic() + _PATIENCE_SECONDS
                while (consumer.position(ledger, 10_000) or 0) < end:
                    if time.monotonic() > deadline:
                        raise errors.KafkaTimeoutError("a transaction on it is still open")
                    for record in consumer.poll(50).get(ledger, ()):
                        deadline = time.monotonic() + _PATIENCE_SECONDS
                        if (record.key or b"").startswith(ours) and record.value:
                            key = record.key.decode().removeprefix(self._scope)
                            self._ledger[key] = record.value
        self._ledger.unsent.clear()

    def _patiently(self, step: Callable[[], None], seconds: float = _PATIENCE_SECONDS) -> None:
        """Run a step of a transaction. On its own, it would wait for a lost broker for ever."""
        outcome: Future[None] = Future()

        def run() -> None:
            try:
                step()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        Thread(target=run, daemon=True).start()
        with self._explained():
            try:
                outcome.result(seconds)
            except TimeoutError:
                raise errors.KafkaTimeoutError(f"no answer in {seconds} s") from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with kafka_errors(f"publish to {self._cluster.topics.shouts}"):
                yield
        except TimelyTipsError as error:
            is_fenced = isinstance(error.__cause__, _FENCED)
            cause = "another `publish` took over this file, or this one stalled"
            raise TimelyTipsError(
                f"{cause if is_fenced else error}. Running it again sends only what is missing"
            ) from error
