"""Refuse to count on when shouts may have been lost, until someone has said that this is known.

Beside its segments, a partition's table holds notes on each topic that is counted into it:

    topic NAME       the topic's id. Written last, so it also says that counting has begun
    partitions NAME  how many the topic had; only in partition 0

A topic that was counted before brokers gave ids keeps the empty id in its sources' names. Which
id it has since been given is noted as an empty segment, so that backups know it too.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple, cast

from timely_tips.model.counting.chain import SegmentId
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import HaltError
from timely_tips.state.formats import Record
from timely_tips.state.segments.records import retraction_source, segment_records, topic_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.kafka.batches import Piece

log = logging.getLogger(__name__)

_COMPACTION_CURES = (
    "Set cleanup.policy=delete on it. If it is a change-data topic, where only a row's latest "
    "state matters, always run: timely-tips worker --accept-compaction ..."
)


class Resumption(NamedTuple):
    source: str
    counted: int  # where the chain ends
    start: int  # where reading starts; there is no record between the two
    notes: list[Record]  # to write once the chain has reached `start`


class Continuity:
    def __init__(
        self, topic: str, topic_id: str, accept_gaps: bool, accept_compaction: bool
    ) -> None:
        self.topic, self._topic_id = topic, topic_id
        self._accept_gaps, self._accept_compaction = accept_gaps, accept_compaction

    def check_policy(self, cleanup_policy: str) -> None:
        if "compact" in cleanup_policy and not self._accept_compaction:
            raise HaltError(
                f"{self.topic} is compacted, so Kafka may delete a shout before it is counted, "
                f"if a later one has the same key. {_COMPACTION_CURES}"
            )

    def resume(
        self,
        store: SegmentStore,
        partition: int,
        firsts: Sequence[int],
        end: int,
        retracts: bool = False,
    ) -> Resumption:
        """Where to go on, given the first offset of each partition and the end of this one.

        A deployment's very first start takes the shouts from wherever retention has left them.
        Of a topic that `retracts`, no record may be passed over even then.
        """
        known = self._note(store, "topic")
        topic_id = self._topic_id or known or ""  # a broker that is not yet upgraded gives none
        if known and known != topic_id:
            self._gap(f"{self.topic} was deleted and created again, with any uncounted records.")
        alias = SegmentId("alias:" + topic_source(self.topic, topic_id, partition), 0, 1, "upgrade")
        is_unnamed = known == "" or store.is_whole(alias)
        source = topic_source(self.topic, "" if is_unnamed else topic_id, partition)
        source = retraction_source(source) if retracts else source
        counted, first = store.resume_offset(source), firsts[partition]
        if counted > end:
            raise HaltError(
                f"{self.topic} partition {partition} ends at offset {end}, but is counted up to "
                f"{counted}: Kafka has lost records, and new ones would be passed over. To keep "
                "the counts, go on with a new topic: timely-tips worker --shouts-topic NEW ..."
            )
        if known is not None or retracts or store.summary(store.chain(source)) != Summary():
            self._check_retention(partition, counted, first)
        notes = {}
        if partition == 0:
            # To its own counter, a partition that was added later looks like a first start.
            for added in range(int(self._note(store, "partitions") or len(firsts)), len(firsts)):
                self._check_retention(added, 0, firsts[added])
            notes["partitions"] = str(len(firsts))
        notes["topic"] = topic_id
        changed = list(segment_records(alias, [], Summary())) if known == "" != topic_id else []
        changed += [
            (self._key(name), value.encode())
            for name, value in notes.items()
            if value != self._note(store, name)
        ]
        return Resumption(source, counted, max(counted, first), changed)

    def explain_missing(self, partition: int, piece: Piece, first: int) -> None:
        """Account for the offsets that a piece lacks, given the first that the partition has."""
        reached = piece.records[0].offset if piece.records else piece.end
        expired = max(min(first, reached) - piece.start, 0)
        self._check_retention(partition, piece.start, piece.start + expired)
        if piece.missing > expired and not self._accept_compaction:
            self._gap(
                f"Compaction deleted {piece.missing - expired:,} records of {self.topic} partition "
                f"{partition} uncounted, from offset {piece.start} on. {_COMPACTION_CURES}"
            )

    def _check_retention(self, partition: int, counted: int, first: int) -> None:
        if counted < first:
            self._gap(
                f"Retention deleted offsets {counted} to {first - 1} of {self.topic} partition "
                f"{partition} uncounted."
            )

    def _gap(self, cause: str) -> None:
        if not self._accept_gaps:
            raise HaltError(
                f"{cause} To keep the counts and go on without those records, run once: "
                "timely-tips worker --accept-gaps ..."
            )
        log.warning("%s Going on, as --accept-gaps allows.", cause)

    def _key(self, name: str) -> bytes:
        return f"{name} {self.topic}".encode()

    def _note(self, store: SegmentStore, name: str) -> str | None:
        value = cast(bytes | None, store.db.get(self._key(name)))
        return None if value is None else value.decode()
