"""Quix Streams, with a stateful function. Its checkpoint writes each changed key once."""

import gc
from collections.abc import Iterator
from typing import Any

import orjson
from quixstreams import Application, State
from quixstreams.state.rocksdb import RocksDBOptions

from peers.cells import curves, keys_of
from peers.job import Job, Span, read_job, write_result

# State is scoped by message key. With one key for all, each partition counts its own shouts and a
# reader adds them up, where `group_by` would send a message for each phrase through Kafka.
SCOPE = b"all"


def main(job: Job) -> None:
    span = Span(job.shouts)

    def count(shout: dict[str, Any], state: State) -> None:
        span.note_shout()
        for key in keys_of(shout):
            state.set(key, state.get(key, 0) + 1)

    def finish_after_last(*_: object) -> None:
        if not span.pending:
            # `stop` alone would put leaving the group and closing the stores inside the span.
            app._processing_context.commit_checkpoint(force=True)
            span.stop()
            write_result(span, curves(_cells(app), job.words))
            app.stop()

    app = Application(
        broker_address=job.broker,
        consumer_group=job.application,
        auto_offset_reset="earliest",
        commit_interval=job.commit_seconds,
        state_dir=job.state,
        rocksdb_options=RocksDBOptions(compression_type="none"),
        producer_extra_config={
            "compression.type": "lz4",
            "linger.ms": 100,
            "queue.buffering.max.messages": 2_000_000,
        },
        on_message_processed=finish_after_last,
        loglevel="WARNING",
    )
    shouts = app.dataframe(app.topic(job.topic))
    scoped = shouts.stream.add_transform(lambda shout, _, *rest: (shout, SCOPE, *rest))
    shouts.__dataframe_clone__(stream=scoped).update(count, stateful=True)

    gc.freeze()
    gc.set_threshold(100_000)
    app.run()


def _cells(app: Application) -> Iterator[tuple[str, int]]:
    """Quix has no public way to read state from outside a stateful function."""
    (stores,) = app._state_manager.stores.values()
    for partition in stores["default"].partitions.values():
        for key, count in partition.get_or_create_column_family("default").items():
            yield orjson.loads(key.removeprefix(SCOPE + b"|")), int(count)


if __name__ == "__main__":
    main(read_job())
