"""Write and look for the optional compacted topics: settings, tips and venues."""

from collections import deque
from collections.abc import Iterable
from math import inf
from time import monotonic
from typing import Any

from kafka import KafkaAdminClient

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.admin import TopicInfo, find_topic, is_denial
from timely_tips.streams.kafka.connect import close_producer, kafka_errors, open_producer

_IN_FLIGHT = 5000
_PATIENCE_SECONDS = 60
_LOOK_SECONDS = 1
_LOOK_SECONDS_IF_DENIED = 5  # chosen: a broker logs every denial, and settings may take 10 s


def write_keyed(
    connection: Connection, topic: str, records: Iterable[tuple[bytes, bytes | None]]
) -> int:
    """Send records in order, and return how many once Kafka has them all."""
    producer = open_producer(connection, batch_size=256 << 10, linger_ms=20)
    total, unconfirmed = 0, deque[Any]()
    try:
        with kafka_errors(f"write to {topic}"):
            for key, value in records:
                unconfirmed.append(producer.send(topic, key=key, value=value))
                total += 1
                if len(unconfirmed) > _IN_FLIGHT:
                    unconfirmed.popleft().get(_PATIENCE_SECONDS)
            for sent in unconfirmed:
                sent.get(_PATIENCE_SECONDS)
    finally:
        close_producer(producer)
    return total


class OptionalTopic:
    """Whether a topic is there. Kafka does not say so to a user with no ACL for it."""

    def __init__(self, admin: KafkaAdminClient, name: str) -> None:
        self.name = name
        self.found: TopicInfo | None = None
        self.is_denied = False
        self._admin = admin
        self._looked_at = -inf

    def is_due(self) -> bool:
        pause = _LOOK_SECONDS_IF_DENIED if self.is_denied else _LOOK_SECONDS
        return monotonic() - self._looked_at >= pause

    def look(self) -> TopicInfo | None:
        self._looked_at = monotonic()
        try:
            self.found, self.is_denied = find_topic(self._admin, self.name), False
        except TimelyTipsError as error:
            if not is_denial(error):
                raise
            self.found, self.is_denied = None, True
        return self.found


def is_outage(error: Exception) -> bool:
    """Whether trying again may help, as when a broker restarts."""
    return isinstance(error, ConnectionError) or any(
        getattr(cause, "retriable", False) for cause in (error, error.__cause__)
    )
