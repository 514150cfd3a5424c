"""Answer scoring requests: JSON in, JSON out. Topics, HTTP, files and the library all come here."""

import logging
from typing import NamedTuple

import msgspec

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.reply import Error, ErrorCode, ErrorReply, Reply
from timely_tips.model.ranking.replying import Replier, TooManyTipsError
from timely_tips.model.ranking.request import DEFAULT_TIMEOUT_MS, Request, Unreadable, Variant
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venues import VenueStore
from timely_tips.streams.messages.request_decoding import Envelope, decode_request, envelope_of

logger = logging.getLogger(__name__)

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
        self.store = store
        self._replier = Replier(settings, store)

    def answer(
        self,
        payload: bytes | None,
        version: ModelVersion,
        now: float,
        sent_at: float | None = None,
        replies_topic: str | None = None,
        max_tips: int | None = None,
    ) -> Answer:
        """Whatever goes wrong becomes an error reply.

        Only `max_tips` can make it raise: with `TooManyTipsError`, as soon as the venues prove to
        have more. The caller can then ask again where a long wait holds up nobody else.
        """
        try:
            if self.expired(payload, now, sent_at):
                message = "the request waited for longer than its timeout_ms"
                return _refusal(envelope_of(payload), replies_topic, "expired", message)
            request, unreadable = decode_request(payload)
            if not _may_reply_to(request.reply_to, replies_topic):
                message = f"`reply_to` must be {replies_topic} or {replies_topic}.*"
                raise InvalidInputError("invalid_request", message)
            outcome = self._replier.reply(request, unreadable, version, now, max_tips)
            return Answer(
                request.id,
                _encode(outcome.reply),
                request.reply_to or None,
                request.reply_partition,
                None,
                outcome.verdicts,
                outcome.drops,
                request.variant,
            )
        except InvalidInputError as error:
            return _refusal(envelope_of(payload), replies_topic, Error.of(error).code, str(error))
        except TooManyTipsError:
            raise
        except Exception:
            logger.exception("A request could not be answered")
            message = "scoring failed; the scorer's log has the cause"
            return _refusal(envelope_of(payload), replies_topic, "internal", message)

    def reply(
        self,
        request: Request,
        unreadable: Unreadable,
        version: ModelVersion,
        now: float,
        max_tips: int | None = None,
    ) -> Reply:
        """Rank a decoded request. Raises `InvalidInputError` if its time or place is unusable."""
        return self._replier.reply(request, unreadable, version, now, max_tips).reply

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
