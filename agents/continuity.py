"""Refuse to count on when shouts may have been lost, until someone has said that this is known."""

import logging

from faust.types import TP

from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.topic_watch import TopicWatch
from timely_tips.model.errors import HaltError
from timely_tips.state.formats import Record
from timely_tips.state.segments.store import SegmentStore

log = logging.getLogger(__name__)


class Continuity:
    def __init__(self, settings: WorkerSettings, watch: TopicWatch) -> None:
        self._topic = settings.cluster.topics.shouts
        self._topic_id = watch.id_of(self._topic).encode()
        self._accept_gaps = settings.accept_gaps

    def same_topic(self, store: SegmentStore) -> list[Record]:
        """Check that the shouts topic is the one counted so far. Returns what notes a new one."""
        key = b"topic " + self._topic.encode()
        known = store.db.get(key)
        if known is not None and known != self._topic_id:
            self._gap(f"{self._topic} was deleted and created again, with any uncounted shouts.")
        return [] if known == self._topic_id else [(key, self._topic_id)]

    def resume_at(self, tp: TP, counted: int, first: int, end: int) -> int:
        """Where to read, given the offsets that the partition still has."""
        where = f"{tp.topic} partition {tp.partition}"
        if counted > end:
            raise HaltError(
                f"{where} ends at offset {end}, but is counted up to {counted}: Kafka has lost "
                "records, and new shouts would be passed over. To keep the counts, go on with a "
                "new topic: timely-tips worker --shouts-topic NEW ..."
            )
        if 0 < counted < first:
            self._gap(f"Retention deleted offsets {counted} to {first - 1} of {where} uncounted.")
        return max(counted, first)

    def _gap(self, cause: str) -> None:
        if not self._accept_gaps:
            raise HaltError(
                f"{cause} To keep the counts and go on without those shouts, run once: "
                "timely-tips worker --accept-gaps ..."
            )
        log.warning("%s Going on, as --accept-gaps allows.", cause)
