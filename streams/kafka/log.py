"""Read and write the service's own topics, whose records are few and large, with no group."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from time import monotonic
from typing import Any

from kafka import TopicPartition

from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_consumer, open_producer

Entry = tuple[int, bytes, bytes | None]  # offset, key and value

_PATIENCE_SECONDS = 60


class LogReader:
    def __init__(self, connection: Connection, topic: str, least_bytes: int = 1) -> None:
        """The broker waits a moment for `least_bytes`, which makes for fewer fetches."""
        self.topic = topic
        self._next_offsets: dict[int, int] = {}
        self._is_bounded = False
        self._consumer = open_consumer(
            connection,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            fetch_max_wait_ms=200,
            fetch_min_bytes=least_bytes,
            fetch_max_bytes=16 << 20,
            max_partition_fetch_bytes=4 << 20,
        )

    def firsts(self) -> dict[int, int]:
        return self._offsets(self._consumer.beginning_offsets)

    def ends(self) -> dict[int, int]:
        """The offset after the last record of each partition; none if there is no such topic."""
        return self._offsets(self._consumer.end_offsets)

    def seek(self, offsets: Mapping[int, int]) -> None:
        if not self._is_bounded:
            from timely_tips.streams.kafka import bounded  # `status` is spared aiokafka

            bounded.poll_in_groups(self._consumer)
            bounded.let_go_after_timeouts(self._consumer)
            self._is_bounded = True
        self._next_offsets = dict(offsets)
        self._consumer.assign([TopicPartition(self.topic, number) for number in offsets])
        for number, offset in offsets.items():
            self._consumer.seek(TopicPartition(self.topic, number), offset)

    def poll(self, seconds: float) -> dict[int, list[Entry]]:
        fetched = {
            tp.partition: [(r.offset, r.key or b"", r.value) for g in groups for r in g.records]
            for tp, groups in self._consumer.poll(timeout_ms=int(seconds * 1000)).items()
        }
        self._next_offsets |= {number: entries[-1][0] + 1 for number, entries in fetched.items()}
        return fetched

    def is_behind(self) -> bool:
        """Whether the broker's last answers told of more records than have been read."""
        ends = {tp: self._consumer.highwater(tp) or 0 for tp in self._consumer.assignment()}
        # `position` knows of deleted records, but each call of it visits every partition.
        return any(
            self._next_offsets[tp.partition] < end and self._consumer.position(tp) < end
            for tp, end in ends.items()
        )

    def read_to(self, ends: Mapping[int, int]) -> Iterator[tuple[int, list[Entry]]]:
        """Read on until every partition has reached an offset."""
        heard_at = monotonic()
        while any(
            self._consumer.position(TopicPartition(self.topic, number)) < end
            for number, end in ends.items()
        ):
            if fetched := self.poll(0.2):
                yield from fetched.items()
                heard_at = monotonic()
            elif monotonic() - heard_at > _PATIENCE_SECONDS:
                raise ConnectionError(f"Kafka sent nothing of {self.topic} for a minute")

    def close(self) -> None:
        self._consumer.close()

    def _offsets(self, ask: Callable[[list[Any]], dict[Any, int]]) -> dict[int, int]:
        numbers = self._consumer.partitions_for_topic(self.topic) or ()
        offsets = ask([TopicPartition(self.topic, number) for number in numbers])
        return {partition.partition: offset for partition, offset in offsets.items()}


class LogWriter:
    def __init__(self, connection: Connection, topic: str) -> None:
        self.topic = topic
        self._producer = open_producer(connection)

    def write(self, partition: int, records: Iterable[tuple[bytes, bytes | None]]) -> list[int]:
        """Return the records' offsets, once every replica in step has them."""
        sent = [
            self._producer.send(self.topic, key=key, value=value, partition=partition)
            for key, value in records
        ]
        return [future.get(timeout=_PATIENCE_SECONDS).offset for future in sent]

    def close(self) -> None:
        self._producer.close(timeout=1)
