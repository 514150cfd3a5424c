"""The least that any Python consumer does: fetch the shouts with aiokafka, and decode them."""

import asyncio
import gc
import time

import msgspec
from aiokafka import AIOKafkaConsumer

from stage import SHOUTS, Stage, lines_of, report
from timely_tips.streams.messages.shout import Shout


def fetch_and_decode(stage: Stage) -> None:
    shouts = lines_of(SHOUTS)
    topic = stage.topic_of(shouts)
    gc.freeze()
    seconds = sorted(asyncio.run(_read(stage.address, topic, len(shouts))) for _ in range(3))[1]
    report("Fetching and decoding alone", f"{len(shouts) / seconds:,.0f} shouts a CPU-second")


async def _read(address: str, topic: str, left: int) -> float:
    decode = msgspec.json.Decoder(Shout).decode
    async with AIOKafkaConsumer(
        topic, bootstrap_servers=address, auto_offset_reset="earliest"
    ) as consumer:
        start = time.process_time()
        while left:
            for records in (await consumer.getmany(timeout_ms=1000)).values():
                left -= len([decode(record.value) for record in records])
        return time.process_time() - start
