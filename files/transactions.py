"""Send rows to Kafka exactly once, however many commands run and wherever they die.

Each batch is one transaction with the ledger's record of its rows, on the `published` topic.
Workers read only committed records, so the rows and the ledger always agree. A transaction writes
to the ledger first, and then reads it up to that point: of two commands that chose the same row,
the later one finds out, aborts and chooses again.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread
from typing import Any, NamedTuple

from kafka import TopicPartition, errors

from timely_tips.files.ledger.first_release import fingerprints_in
from timely_tips.files.ledger.ledger import LEDGER_PREFIX, Kind, Ledger, Marks, ledger_records
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.admin import describe_topic, find_topic
from timely_tips.streams.kafka.bulk import send_in_transaction
from timely_tips.streams.kafka.connect import (
    close_producer,
    kafka_errors,
    open_admin,
    open_consumer,
    open_producer,
)
from timely_tips.streams.kafka.topics import Cluster

# A killed command's open transaction holds up the topics' readers for this long.
_TRANSACTION_SECONDS = 20
_PATIENCE_SECONDS = 2 * _TRANSACTION_SECONDS
_FENCED = (errors.ProducerFencedError, errors.InvalidProducerEpochError)


class Sending(NamedTuple):
    topic: str
    values: Sequence[bytes]
    marks: Sequence[tuple[Kind, Marks]]


class Transactions:
    """Keeps `ledger` in step with the `published` topic. A dry run reads it and writes nothing."""

    def __init__(self, cluster: Cluster, ledger: Ledger, dry_run: bool = False) -> None:
        self._cluster, self._ledger, self._dry_run = cluster, ledger, dry_run
        self._log = TopicPartition(cluster.topics.published, 0)
        self._clients = ExitStack()
        self._producer: Any = None
        self._consumer: Any = None
        self._has_begun = self._is_open = False
        self._partitions: dict[str, int] = {}
        self._sent = 0
        self._loaded: set[str] = set()
        with open_admin(cluster.connection) as admin:
            topic_id = describe_topic(admin, cluster.topics.shouts).id
            self._has_log = bool(find_topic(admin, self._log.topic))
        self._scope = f"{cluster.topics.shouts}/{topic_id}/"  # a recreated topic has had nothing
        # Before a broker's upgrade to Kafka 2.8, the same topic had no id.
        self._scopes = (self._scope.encode(), f"{cluster.topics.shouts}//".encode())

    def begin(self, name: str) -> None:
        """Read the ledger. A run under the `name` of a dead one ends its transaction at once."""
        if self._has_begun or not self._has_log:
            return
        self._has_begun, connection = True, self._cluster.connection
        if not self._dry_run:
            self._producer = open_producer(
                connection,
                transactional_id=f"{self._cluster.topics.prefix}.publish.{name}",
                transaction_timeout_ms=_TRANSACTION_SECONDS * 1000,
                compression_type="lz4",
                batch_size=512 << 10,
                linger_ms=1000,  # flushing and committing send what is left
                retry_backoff_ms=10,
            )
            self._clients.callback(close_producer, self._producer)
            self._patiently(self._producer.init_transactions)
        with self._explained():
            with open_consumer(connection, isolation_level="read_uncommitted") as consumer:
                end = consumer.end_offsets([self._log])[self._log]
            self._consumer = open_consumer(connection, fetch_max_wait_ms=50)
            self._clients.enter_context(self._consumer)
            self._consumer.assign([self._log])
            self._consumer.seek_to_beginning()
            self._read_to(end)

    def send(self, plan: Callable[[], Sending]) -> None:
        """Commit what `plan` makes of the ledger. It is asked again if the ledger has moved on."""
        sending = plan()
        while not self._dry_run and (sending.values or _records(sending)):
            records = _records(sending)
            with self._explained():
                self._producer.begin_transaction()
                self._is_open = True
                has_news = bool(records) and self._read_to(self._write_ledger(records))
                if has_news and _records(sending := plan()) != records:
                    self._end(self._producer.abort_transaction)
                    continue
                self._write_values(sending)
            self._end(self._producer.commit_transaction)
            break
        for key, value in _records(sending).items():
            self._load(key, value)

    def close(self) -> None:
        if self._is_open:  # interrupted: release the readers now
            with suppress(TimelyTipsError):
                self._patiently(self._producer.abort_transaction, seconds=2)
        self._clients.close()

    def _write_ledger(self, records: dict[str, bytes]) -> int:
        """Return the offset of the first."""
        sent = [
            self._producer.send(self._log.topic, value, (self._scope + key).encode(), partition=0)
            for key, value in records.items()
        ]
        self._producer.flush(_PATIENCE_SECONDS)
        return int(sent[0].get(_PATIENCE_SECONDS).offset)

    def _write_values(self, sending: Sending) -> None:
        topic, values = sending.topic, sending.values
        if values and topic not in self._partitions:
            self._partitions[topic] = len(self._producer.partitions_for(topic))
        count = self._partitions.get(topic, 0)
        for first in range(min(count, len(values))):
            partition = TopicPartition(topic, (self._sent + first) % count)
            send_in_transaction(self._producer, partition, values[first::count])
        self._sent += len(values)

    def _read_to(self, end: int) -> bool:
        """Read the ledger, waiting out others' open transactions. Return whether it had news."""
        known = len(self._loaded)
        first_release = {}  # it rewrote a block as the block grew, so only the last counts
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (self._consumer.position(self._log, 10_000) or 0) < end:
            if time.monotonic() > deadline:
                raise errors.KafkaTimeoutError(f"a transaction on {self._log.topic} is still open")
            for record in self._consumer.poll(10).get(self._log, ()):
                deadline = time.monotonic() + _PATIENCE_SECONDS
                if (record.key or b"").startswith(self._scopes) and record.value:
                    key = record.key.decode().split("/", 2)[2]
                    if key.startswith(LEDGER_PREFIX):
                        self._load(key, record.value)
                    elif "/" in key:
                        first_release[key] = record.value
        while first_release:
            self._ledger.first_release.add(fingerprints_in(first_release.popitem()[1]))
        return len(self._loaded) > known

    def _load(self, key: str, value: bytes) -> None:
        if key not in self._loaded:
            self._loaded.add(key)
            self._ledger.load(key, value)

    def _end(self, step: Callable[[], None]) -> None:
        self._patiently(step)
        self._is_open = False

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
            with kafka_errors("publish the rows"):
                yield
        except TimelyTipsError as error:
            if not isinstance(error.__cause__, errors.KafkaError):
                raise
            is_fenced = isinstance(error.__cause__, _FENCED)
            cause = "another command took over these rows, or this one stalled"
            raise TimelyTipsError(
                f"{cause if is_fenced else error}. Running it again sends only what is missing"
            ) from error


def _records(sending: Sending) -> dict[str, bytes]:
    return dict(record for kind, marks in sending.marks for record in ledger_records(kind, marks))
