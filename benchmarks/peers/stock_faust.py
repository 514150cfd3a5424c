"""Faust as its guide teaches it: an agent that updates a table for each message."""

import asyncio
import gc
from typing import Any

import faust
import uvloop

from peers.cells import curves, keys_of
from peers.job import Job, Span, read_job, write_result

PARTITIONS = 6


async def main(job: Job) -> None:
    app = faust.App(
        job.application,
        broker=f"kafka://{job.broker}",
        store="rocksdb://",
        datadir=job.state,
        web_enabled=False,
        topic_disable_leader=True,
        topic_partitions=PARTITIONS,
        broker_commit_interval=job.commit_seconds,
        stream_recovery_delay=0,
        producer_compression_type="lz4",
        producer_linger=0.1,
        producer_max_batch_size=1 << 19,
    )
    # With no `group_by`, each partition counts its own shouts and a reader adds them up.
    table = app.Table("counts", default=int)
    span = Span(job.shouts)
    counted = asyncio.Event()

    @app.agent(app.topic(job.topic, key_serializer="raw"))
    async def count(shouts: Any) -> None:
        async for shout in shouts:
            span.note_shout()
            for key in keys_of(shout):
                table[key] += 1
            if not span.pending:
                counted.set()

    gc.freeze()
    gc.set_threshold(100_000)
    async with app:
        await counted.wait()
        await app.producer.flush()
        span.stop()
        write_result(span, curves(table.items(), job.words))


if __name__ == "__main__":
    uvloop.run(main(read_job()))
