"""Take back what reached the shouts topic in a span of time, by copying it to the retractions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from kafka import TopicPartition, errors
from xxhash import xxh3_64_intdigest

from timely_tips.files.ledger.fingerprints import Contents, contents_of
from timely_tips.files.ledger.ledger import Choice
from timely_tips.files.sending import ClusterDestination
from timely_tips.files.transactions import Sending
from timely_tips.model.counting.summary import Summary
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.kafka.connect import kafka_errors, open_consumer
from timely_tips.streams.kafka.topics import Cluster

_RECORDS_AT_ONCE = 8000
_PATIENCE_SECONDS = 60


class ArrivalSpan(NamedTuple):
    since: datetime  # included
    until: datetime  # not included


class SpanRetraction:
    def __init__(
        self, cluster: Cluster, destination: ClusterDestination, rules: ShoutRules, again: bool
    ) -> None:
        self.summary = Summary()  # its shouts are the records that were taken back
        self.passed_over: Counter[str] = Counter()
        self.unread = 0  # records that were passed on, although they could not be read here
        self.is_cut_short = False  # the span's first records may have expired
        self._cluster, self._destination, self._again = cluster, destination, again
        self._decoder = Decoder(rules._replace(where_waived_for_plain=False))

    def retract(self, span: ArrivalSpan) -> None:
        self._destination.transactions.begin(f"span-{span.since.timestamp():.0f}")
        for records in self._arrivals(span):
            self._retract(records)

    def _retract(self, records: Sequence[Any]) -> None:
        checked = self._decoder.check([record.value for record in records])
        # Workers may read what we cannot, by their own --field or --schema-registry. If they
        # rejected a record, they reject its copy too.
        unread = [] if self._decoder.rules.where else [r.position for r in checked.rejects]
        deletes = checked.retracted.positions.tolist() if checked.retracted else []
        positions = np.array(sorted({*checked.positions.tolist(), *deletes, *unread}), np.int64)
        wanted = [records[position] for position in positions]
        places = np.array([_place_of(record) for record in wanted], np.uint64)
        # A record that holds no new shout is known by its place alone.
        contents = Contents(places.copy(), np.zeros(len(places), np.int8))
        sound = positions.searchsorted(checked.positions)
        contents.hashes[sound], contents.clocks[sound] = contents_of(checked)
        choices: list[Choice] = []

        def plan() -> Sending:
            ledger = self._destination.ledger
            choice, arrivals = ledger.to_retract_arrivals(places, contents, self._again)
            choices.append(choice)
            values = [wanted[row].value for row in choice.rows]
            marks = [("arrived", arrivals), (choice.kind, choice.marks)]
            return Sending(self._destination.retractions_topic, values, marks)

        self._destination.transactions.send(plan)
        passed_on = int(np.isin(positions[choices[-1].rows], unread).sum())
        self.unread += passed_on
        self.passed_over.update(choices[-1].passed_over)
        skipped = Counter(checked.summary.skipped)
        skipped.pop("deleted", None)
        self.summary += Summary(
            shouts=len(choices[-1].rows) - passed_on,
            skipped=dict(skipped),
            rejected={} if unread else checked.summary.rejected,
        )

    def _arrivals(self, span: ArrivalSpan) -> Iterator[list[Any]]:
        """Timestamps need not be in order, so each partition is read on to its present end."""
        topic, connection = self._cluster.topics.shouts, self._cluster.connection
        since, until = (round(moment.timestamp() * 1000) for moment in span)
        with kafka_errors(f"read {topic}"):
            with open_consumer(connection, isolation_level="read_uncommitted") as consumer:
                partitions = [
                    TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)
                ]
                ends, firsts = (
                    consumer.end_offsets(partitions),
                    consumer.beginning_offsets(partitions),
                )
                found = consumer.offsets_for_times(dict.fromkeys(partitions, since))
            starts = {part: found[part].offset for part in partitions if found[part]}
            self.is_cut_short = any(
                0 < firsts[part] == starts.get(part, ends[part]) for part in partitions
            )
            if not starts:
                return
            with open_consumer(connection, auto_offset_reset="earliest") as consumer:
                consumer.assign(list(starts))
                for partition, offset in starts.items():
                    consumer.seek(partition, offset)
                for fetched in _read_to(consumer, {part: ends[part] for part in starts}):
                    if records := [one for one in fetched if since <= one.timestamp < until]:
                        yield records


def _read_to(consumer: Any, ends: dict[TopicPartition, int]) -> Iterator[list[Any]]:
    heard_at = monotonic()
    while any(consumer.position(partition) < end for partition, end in ends.items()):
        if fetched := consumer.poll(200, max_records=_RECORDS_AT_ONCE):
            yield [one for part, some in fetched.items() for one in some if one.offset < ends[part]]
            heard_at = monotonic()
        elif monotonic() - heard_at > _PATIENCE_SECONDS:
            raise errors.KafkaTimeoutError("nothing came for a minute. Is a transaction open?")


def _place_of(record: Any) -> int:
    return xxh3_64_intdigest(b"%d %d" % (record.partition, record.offset))
