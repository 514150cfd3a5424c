"""Send shouts and score tips over Kafka, from any number of threads and processes."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from itertools import islice
from threading import Lock
from typing import Any, Self, Unpack
from weakref import WeakSet

import msgspec
from kafka import KafkaProducer
from kafka.errors import KafkaError, KafkaTimeoutError

from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.ranking.reply import ErrorReply, Reply
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import (
    close_producer,
    kafka_errors,
    open_admin,
    open_producer,
)
from timely_tips.streams.kafka.replies import ReplyReader
from timely_tips.streams.kafka.topics import DEFAULT_PREFIX, MAX_RECORD_BYTES, Topics
from timely_tips.streams.messages.request_building import (
    RequestFields,
    TipsGiven,
    build_request,
    plain,
)

_SHOUTS_IN_FLIGHT = 2000


class TimedOutError(TimelyTipsError, TimeoutError):
    """Kafka or a scorer did not answer in time."""


class Client:
    """Connects on first use, and again after a fork. `timeout` is in seconds.

    `broker` is `HOST:PORT,...`, or a `Connection` for TLS and SASL. `reply_to` names an existing
    `<prefix>.replies.*` topic to use in place of the shared one.
    """

    _producer: KafkaProducer | None
    _reader: ReplyReader | None
    _ready: set[str]  # topics that the producer may write to

    def __init__(
        self,
        broker: str | Connection,
        prefix: str = DEFAULT_PREFIX,
        *,
        shouts_topic: str | None = None,
        reply_to: str | None = None,
        timeout: float = 10,
    ) -> None:
        self._connection = Connection(broker) if isinstance(broker, str) else broker
        self._topics = Topics(prefix, shouts_topic)
        self._reply_to = reply_to or self._topics.replies
        if not f"{self._reply_to}.".startswith(f"{self._topics.replies}."):
            raise TimelyTipsError(f"reply_to must start with {self._topics.replies}.")
        self._timeout = timeout
        self._start_afresh()
        _clients.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def publish(
        self,
        shouts: Mapping[str, Any] | Iterable[Mapping[str, Any]],
        *,
        timeout: float | None = None,
    ) -> int:
        """Send one shout or check-in, or many. Returns how many, once Kafka has them all.

        After a timeout they may yet arrive, so sending them again may count them twice.
        """
        timeout = self._timeout if timeout is None else timeout
        topic, total = self._topics.shouts, 0
        remaining = iter([shouts] if isinstance(shouts, Mapping) else shouts)
        while values := [_encode(shout) for shout in islice(remaining, _SHOUTS_IN_FLIGHT)]:
            deadline = time.monotonic() + timeout
            producer = self._producer_for(topic, deadline)
            with self._writing_to(topic, producer):
                for sent in [producer.send(topic, value) for value in values]:
                    sent.get(max(deadline - time.monotonic(), 0))
            total += len(values)
        return total

    def score(
        self,
        tips: TipsGiven | None = None,
        *,
        timeout: float | None = None,
        **fields: Unpack[RequestFields],
    ) -> Reply:
        """Rank tips. The arguments are a request's fields; a tip's id defaults to its position.

        An error reply raises `InvalidInputError`, whose `reason` is the reply's code.
        """
        reply = self._exchange(tips, fields, self._timeout if timeout is None else timeout)
        try:
            return msgspec.json.decode(reply, type=Reply)
        except msgspec.ValidationError:
            error = msgspec.json.decode(reply, type=ErrorReply).error
        if error.code == "expired":
            raise TimedOutError(error.message)
        raise InvalidInputError(error.code, error.message)

    def close(self) -> None:
        """Release the connections. A later call opens new ones."""
        with self._lock:
            producer, reader = self._producer, self._reader
            self._producer, self._reader, self._ready = None, None, set()
        if producer:
            close_producer(producer)
        if reader:
            reader.close()

    def _exchange(self, tips: TipsGiven | None, fields: RequestFields, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        reader = self._reply_reader(deadline)
        producer = self._producer_for(self._topics.requests, deadline)
        key = uuid.uuid4().hex
        envelope = {
            "id": key,
            "reply_to": self._reply_to,
            "reply_partition": reader.partition,
            "timeout_ms": _milliseconds_until(deadline),
        }
        value = _fitting(build_request(envelope, tips, **fields))
        reply = reader.expect(key.encode())
        try:
            with self._writing_to(self._topics.requests, producer):
                producer.send(self._topics.requests, value).add_errback(reader.fail, key.encode())
                return reply.result(deadline - time.monotonic())
        except TimeoutError:
            raise TimedOutError(
                f"no reply in {timeout:g} s: is a worker with the score role running "
                f"under the prefix {self._topics.prefix}?"
            ) from None
        finally:
            reader.forget(key.encode())

    def _reply_reader(self, deadline: float) -> ReplyReader:
        with self._locked(deadline):
            if not (self._reader and self._reader.is_open):
                timeout_ms = _milliseconds_until(deadline)
                self._reader = ReplyReader(self._connection, self._reply_to, timeout_ms)
            return self._reader

    def _producer_for(self, topic: str, deadline: float) -> KafkaProducer:
        with self._locked(deadline):
            if topic not in self._ready:  # a producer would wait in silence for a missing topic
                timeout_ms = _milliseconds_until(deadline)
                with open_admin(self._connection, bootstrap_timeout_ms=timeout_ms) as admin:
                    describe_topic(admin, topic)
                self._producer = self._producer or open_producer(
                    self._connection,
                    bootstrap_timeout_ms=timeout_ms,
                    max_block_ms=self._timeout * 1000,
                    batch_size=256 << 10,
                )
                self._ready.add(topic)
            return self._producer

    @contextmanager
    def _locked(self, deadline: float) -> Iterator[None]:
        if not self._lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
            raise TimedOutError(f"still connecting to Kafka at {self._connection.brokers}")
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def _writing_to(self, topic: str, producer: KafkaProducer) -> Iterator[None]:
        with kafka_errors(f"write to {topic}"):
            try:
                yield
            except KafkaTimeoutError:
                raise TimedOutError(f"Kafka did not confirm a write to {topic} in time") from None
            except KafkaError:
                # Some errors leave a producer refusing all further work, so start a new one.
                with self._lock:
                    if self._producer is producer:
                        self._producer, self._ready = None, set()
                close_producer(producer)
                raise

    def _start_afresh(self) -> None:
        self._lock = Lock()
        self._producer, self._reader, self._ready = None, None, set()


def _milliseconds_until(deadline: float) -> int:
    return max(round((deadline - time.monotonic()) * 1000), 1)


def _encode(shout: Mapping[str, Any]) -> bytes:
    if not isinstance(shout, Mapping):
        raise InvalidInputError("invalid_shout", "a shout is a mapping with text and created_at")
    try:
        return _fitting(msgspec.json.encode(_with_zones(shout), enc_hook=_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError("invalid_request", f"this cannot be JSON: {error}") from None


def _with_zones(value: object) -> object:
    """msgspec would write London's winter time as UTC, which has no local hour."""
    if isinstance(value, Mapping):
        return {name: _with_zones(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_zones, value))
    return plain(value) if isinstance(value, date) else value


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # numpy's numbers
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _fitting(value: bytes) -> bytes:
    if len(value) > MAX_RECORD_BYTES:
        limit = f"{len(value):,} bytes; a Kafka record holds {MAX_RECORD_BYTES:,}"
        raise InvalidInputError("too_large", limit)
    return value


def _after_fork() -> None:
    """Leave the parent's connections alone: closing them here would disturb the parent."""
    for client in _clients:
        if client._producer:
            client._producer._closed = True  # or it would close itself when this process exits
        _inherited.append((client._producer, client._reader))
        client._start_afresh()


_clients: WeakSet[Client] = WeakSet()
_inherited: list[object] = []
os.register_at_fork(after_in_child=_after_fork)
