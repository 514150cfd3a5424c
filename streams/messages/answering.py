"""Answer scoring requests: JSON in, JSON out. Topics, HTTP, files and the library all come here."""

import logging
from typing import NamedTuple

import msgspec

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.ranker import Ranker, Ranking
from timely_tips.model.ranking.reply import Error, ErrorCode, ErrorReply, ModelInfo, Reply
from timely_tips.model.ranking.request import DEFAULT_TIMEOUT_MS, Request, Variant, Venue
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venues import VenueStore
from timely_tips.model.ranking.visit import NO_LOCAL_TIME, visit_at
from timely_tips.streams.messages.request_decoding import (
    Envelope,
    Unreadable,
    decode_request,
    envelope_of,
)

logger = logging.getLogger(__name__)

_NOWHERE = Venue()
_CODES: dict[str, ErrorCode] = {"too_large": "too_large", "no_timezone": "no_timezone"}
_TOPIC_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    id: str | int | None  # None if the request has none that can be read
    reply: bytes
    reply_to: str | None  # None is the default topic
    reply_partition: int | None
    error: ErrorCode | None
    verdicts: dict[str, int]
    drops: dict[str, int]  # by reason
    variant: Variant | None = None

    @property
    def key(self) -> bytes | None:
        """The reply's Kafka key."""
        return None if self.id is None else str(self.id).encode()


class Answerer:
    """Safe to share between threads. Times are Unix times in seconds."""

    def __init__(self, settings: ScoringSettings, store: VenueStore | None = None) -> None:
        self._store = store
        self._ranker = Ranker(settings)
        self._timezone = settings.timezone

    def answer(
        self,
        payload: bytes | None,
        version: ModelVersion,
        now: float,
        sent_at: float | None = None,
        replies_topic: str | None = None,
    ) -> Answer:
        """Never raises: whatever goes wrong becomes an error reply."""
        try:
            if self.expired(payload, now, sent_at):
                message = "the request waited for longer than its timeout_ms"
                return _refusal(envelope_of(payload), replies_topic, "expired", message)
            request, unreadable = decode_request(payload)
            if not _may_reply_to(request.reply_to, replies_topic):
                message = f"`reply_to` must be {replies_topic} or {replies_topic}.*"
                raise InvalidInputError("invalid_request", message)
            reply, ranking = self._ranked(request, unreadable, version, now)
            return Answer(
                request.id,
                _encode(reply),
                request.reply_to or None,
                request.reply_partition,
                None,
                ranking.verdicts,
                ranking.drops,
                request.variant,
            )
        except InvalidInputError as error:
            code = _CODES.get(error.reason, "invalid_request")
            return _refusal(envelope_of(payload), replies_topic, code, str(error))
        except Exception:
            logger.exception("A request could not be answered")
            message = "scoring failed; the scorer's log has the cause"
            return _refusal(envelope_of(payload), replies_topic, "internal", message)

    def reply(
        self, request: Request, unreadable: Unreadable, version: ModelVersion, now: float
    ) -> Reply:
        """Rank a decoded request. Raises `InvalidInputError` if its time or place is unusable."""
        return self._ranked(request, unreadable, version, now)[0]

    def _ranked(
        self, request: Request, unreadable: Unreadable, version: ModelVersion, now: float
    ) -> tuple[Reply, Ranking]:
        if request.tips is None:
            raise InvalidInputError("invalid_request", "Object missing required field `tips`")
        bad_tips = unreadable.tips.get(0, ())
        visit = visit_at(request.at, now, request.venue or _NOWHERE, self._timezone)
        ranking = self._ranker.rank(request, version.model, visit, bad_tips)
        model = ModelInfo(version.number, version.refreshed_at, version.summary.shouts)
        warning = NO_LOCAL_TIME if request.at is None and visit.hour is None else None
        return Reply(request.id, model, ranking.tips, ranking.dropped, warning), ranking

    def expired(self, payload: bytes | None, now: float, sent_at: float | None) -> bool:
        """Whether the caller has stopped waiting. It builds no tips, so backlogs clear fast."""
        if sent_at is None:
            return False
        timeout_ms = envelope_of(payload).timeout_ms if b"timeout_ms" in (payload or b"") else None
        return (now - sent_at) * 1000 > (DEFAULT_TIMEOUT_MS if timeout_ms is None else timeout_ms)


def error_reply(id: str | int | None, code: ErrorCode, message: str) -> bytes:
    return _encode(ErrorReply(id, Error(code, message.encode(errors="replace").decode())))


def _refusal(envelope: Envelope, replies_topic: str | None, code: ErrorCode, why: str) -> Answer:
    request_id, topic, partition, _ = envelope
    if not _may_reply_to(topic, replies_topic):
        topic = partition = None
    return Answer(
        request_id, error_reply(request_id, code, why), topic or None, partition, code, {}, {}
    )


def _may_reply_to(topic: str | None, replies_topic: str | None) -> bool:
    if not topic or replies_topic in (None, topic):
        return True
    return topic.startswith(f"{replies_topic}.") and _TOPIC_CHARACTERS.issuperset(topic)
