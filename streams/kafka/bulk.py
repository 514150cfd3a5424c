"""Hand a kafka-python producer whole record batches.

`send` spends most of its time on a future and locks for each record, which a transaction does not
need. This reaches into the producer, so kafka-python is pinned and a test fails if it moves.
"""

import time
from collections.abc import Sequence

from kafka import KafkaProducer, TopicPartition
from kafka.producer.producer_batch import ProducerBatch
from kafka.record import MemoryRecordsBuilder


def send_in_transaction(
    producer: KafkaProducer, partition: TopicPartition, values: Sequence[bytes]
) -> None:
    """Queue `values` in the open transaction, whose commit fails unless all of them arrive."""
    producer.partitions_for(partition.topic)  # waits until the leaders are known
    producer._transaction_manager.maybe_add_partition_to_transaction(partition)
    accumulator, config = producer._accumulator, producer._accumulator.config
    now, sent = round(time.time() * 1000), 0
    while sent < len(values):
        records = MemoryRecordsBuilder(
            config["message_version"], config["compression_attrs"], config["batch_size"]
        )
        while sent < len(values) and records.append(now, None, values[sent]):
            sent += 1
        batch = ProducerBatch(partition, records)
        with accumulator._tp_lock(partition):
            accumulator._batches[partition].append(batch)
            accumulator._incomplete.add(batch)
