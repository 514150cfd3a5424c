"""Notice that the records are not what the worker's options expect."""

import logging
from collections.abc import Sequence
from math import inf
from time import monotonic

import msgspec

from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import HaltError
from timely_tips.state.formats import Record
from timely_tips.state.segments.store import SegmentStore
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

log = logging.getLogger(__name__)

# All chosen. With no field map, a few bad records are more likely strays than a wrong topic.
_STRAYS = 20
_SHOUTS_TO_JUDGE = 50
_REPEAT_SECONDS = 600
_FIELDS_KEY = b"fields"


class FieldMapCheck:
    """Stops a worker whose field map has never matched, before it rejects a whole topic.

    A map that has once matched is trusted for good, so that no run of bad records stops a worker.
    """

    def __init__(self, decoder: Decoder, rules: ShoutRules, accept_gaps: bool) -> None:
        self._decoder, self._accept_gaps = decoder, accept_gaps
        has_map = bool(rules.fields or rules.where)
        self._map = msgspec.json.encode([rules.fields, rules.where]) if has_map else None
        self._has_matched = False
        self._unmatched = 0
        self._complaint = ""

    def recall(self, store: SegmentStore, source: str) -> None:
        if store.db.get(_FIELDS_KEY) == self._map and store.summary(store.chain(source)).shouts:
            self._has_matched = True

    def see(self, values: Sequence[bytes | None]) -> None:
        try:
            self._has_matched = self._has_matched or self._decoder.require_match(values)
        except HaltError as error:
            self._unmatched, self._complaint = self._unmatched + len(values), str(error)

    def notes(self, store: SegmentStore) -> list[Record]:
        """What to store before counting, so that a later start trusts the map. May halt."""
        if self._has_matched:
            return [] if store.db.get(_FIELDS_KEY) == self._map else [(_FIELDS_KEY, self._map)]
        if self._unmatched >= (1 if self._map else _STRAYS) and not self._accept_gaps:
            raise HaltError(
                f"{self._complaint}\nTo pass over these records instead, run once: "
                "timely-tips worker --accept-gaps ..."
            )
        return []


class Advice:
    """Logs, now and then, what a producer or an operator could mend."""

    def __init__(self) -> None:
        self._recent = Summary()
        self._given_at: dict[str, float] = {}

    def consider(self, summary: Summary) -> None:
        if summary.skipped.get("old_row_missing"):
            self._give(
                "A Debezium delete or update lacks the old row, so its shout cannot be taken back. "
                "In Postgres: ALTER TABLE ... REPLICA IDENTITY FULL"
            )
        self._recent += summary
        shouts, without_hour = self._recent.shouts, self._recent.without_hour
        if shouts >= _SHOUTS_TO_JUDGE:
            self._recent = Summary()
            if without_hour > shouts / 2:
                self._give(
                    "%d of the last %d shouts have no local hour, so they count for seasons only. "
                    "Send each with a local time, a zone or a place, or set --timezone",
                    without_hour,
                    shouts,
                )

    def _give(self, advice: str, *figures: int) -> None:
        if monotonic() - self._given_at.get(advice, -inf) > _REPEAT_SECONDS:
            self._given_at[advice] = monotonic()
            log.warning(advice, *figures)
