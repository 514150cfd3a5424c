"""Wait for replies, with no consumer group."""

import random
from concurrent.futures import Future
from threading import Event, Thread

from kafka import TopicPartition

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import kafka_errors, open_admin, open_consumer

_POLL_MS = 200  # a reply ends the wait at once; this only bounds how long closing takes


class ReplyReader:
    """Follows one partition of a reply topic, which requests then name as `reply_partition`.

    Its place is fixed before the first request is sent, so no reply is too quick for it. Other
    callers' replies are told apart by their key, and never decoded.
    """

    def __init__(self, connection: Connection, topic: str, timeout_ms: int) -> None:
        with open_admin(connection, bootstrap_timeout_ms=timeout_ms) as admin:
            count = describe_topic(admin, topic).partitions
        # Forked processes share the seed of any generator but the system's.
        self.partition = random.SystemRandom().randrange(count)
        self._waiting: dict[bytes, Future[bytes]] = {}
        self._closing = Event()
        self._consumer = open_consumer(
            connection,
            bootstrap_timeout_ms=timeout_ms,
            isolation_level="read_uncommitted",
            auto_offset_reset="earliest",
        )
        try:
            with kafka_errors(f"read {topic}"):
                followed = TopicPartition(topic, self.partition)
                self._consumer.assign([followed])
                end = self._consumer.end_offsets([followed], timeout_ms)[followed]
                self._consumer.seek(followed, end)
        except BaseException:
            self._consumer.close()
            raise
        self._thread = Thread(target=self._follow, args=[topic], name="replies", daemon=True)
        self._thread.start()

    @property
    def is_open(self) -> bool:
        return not self._closing.is_set()

    def expect(self, key: bytes) -> Future[bytes]:
        reply = self._waiting[key] = Future[bytes]()
        return reply

    def forget(self, key: bytes) -> None:
        self._waiting.pop(key, None)

    def fail(self, key: bytes, error: Exception) -> None:
        if reply := self._waiting.pop(key, None):
            reply.set_exception(error)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _follow(self, topic: str) -> None:
        ending = TimelyTipsError("the client was closed")
        try:
            with kafka_errors(f"read {topic}"), self._consumer:
                while self.is_open:
                    for records in self._consumer.poll(_POLL_MS).values():
                        for record in records:
                            if reply := self._waiting.pop(record.key, None):
                                reply.set_result(record.value)
        except TimelyTipsError as error:
            ending = error
        finally:
            self._closing.set()
            for key in list(self._waiting):
                self.fail(key, ending)
