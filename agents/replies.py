"""Deliver each reply where it was asked for, or an error where it can be seen."""

import asyncio
from time import monotonic

from aiokafka import errors
from faust.exceptions import ProducerSendError

from timely_tips.agents.runtime.topic_watch import TopicWatch
from timely_tips.agents.runtime.transport import FetchApp
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.messages.answering import Answer, error_reply

_KNOWN_FOR_SECONDS = 10
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)


class Replies:
    def __init__(self, app: FetchApp, watch: TopicWatch, default_topic: str) -> None:
        self._app = app
        self._watch = watch
        self._default_topic = default_topic
        self._partitions: dict[str, tuple[int, float]] = {}  # of topics that exist, and since when

    async def deliver(self, answer: Answer) -> None:
        """Return once Kafka has the reply. Raises only if the default topic takes nothing."""
        topic, partition = answer.reply_to or self._default_topic, answer.reply_partition
        fault = await self._fault_of(topic, partition)
        if fault is None:
            try:
                await self._send_if_it_fits(answer, topic, partition)
            except (errors.KafkaError, ProducerSendError) as error:
                if topic == self._default_topic:
                    raise
                fault = f"reply_to: cannot write to {topic}: {error}"
        if fault:
            reply = error_reply(answer.id, "invalid_request", fault)
            await self._send(answer.key, reply, self._default_topic, None)

    async def _fault_of(self, topic: str, partition: int | None) -> str | None:
        if topic == self._default_topic and partition is None:
            return None
        count, seen_at = self._partitions.get(topic, (0, 0))
        is_stale = topic != self._default_topic and monotonic() - seen_at > _KNOWN_FOR_SECONDS
        if (partition or 0) >= count or is_stale:
            try:
                found = await asyncio.to_thread(self._watch.look_up, topic)
            except TimelyTipsError as error:
                return str(error)
            if not found:
                self._partitions.pop(topic, None)
                return f"reply_to: the topic {topic} does not exist"
            if found.partitions > count:
                await self._app.refresh_metadata()
            count, _ = self._partitions[topic] = found.partitions, monotonic()
        if (partition or 0) >= count:
            return f"reply_partition: {topic} has partitions 0 to {count - 1}"
        return None

    async def _send_if_it_fits(self, answer: Answer, topic: str, partition: int | None) -> None:
        try:
            await self._send(answer.key, answer.reply, topic, partition)
        except (errors.KafkaError, ProducerSendError) as error:
            if not isinstance(error.__cause__ or error, _TOO_LARGE):
                raise
            message = (
                f"the reply has {len(answer.reply):,} bytes, more than Kafka takes: "
                "send fewer tips, leave out `explain`, or use POST /score"
            )
            reply = error_reply(answer.id, "too_large", message)
            await self._send(answer.key, reply, topic, partition)

    async def _send(
        self, key: bytes | None, reply: bytes, topic: str, partition: int | None
    ) -> None:
        await (await self._app.producer.send(topic, key, reply, partition, None, None))
