"""What the transport relies on in Faust and aiokafka, and what it changes."""

import asyncio
import inspect
import shutil
from types import SimpleNamespace

import faust
import pytest
from aiokafka import AIOKafkaConsumer
from aiokafka.consumer import fetcher, group_coordinator, subscription_state
from faust.stores import rocksdb
from faust.tables import recovery
from faust.transport import consumer
from faust.transport.drivers import aiokafka as driver

from support.damage import cut_manifests
from timely_tips.agents.runtime.transport import PartitionedTable
from timely_tips.state.rocks import discard_if_damaged

PRIVATE_PARTS = {
    faust.App: "_new_transport _init_fixups on_rebalance_end rebalancing_count",
    consumer.Consumer: "_active_partitions perform_seek on_buffer_full on_buffer_drop",
    driver.Consumer: "_new_consumer_thread _to_message",
    driver.AIOKafkaConsumerThread: "_create_worker_consumer _ensure_consumer getmany",
    recovery.Recovery: "_generation_id",
    rocksdb.Store: "_open_for_partition _db_for_partition offset_key",
    AIOKafkaConsumer: "_isolation_level _fetch_max_wait_ms _fetch_max_bytes _fetcher _coordinator",
    fetcher.Fetcher: "_create_fetch_waiter fetched_records",
    fetcher.PartitionRecords: "next_fetch_offset",
    group_coordinator.GroupCoordinator: (
        "check_errors close generation _performed_join_prepare _do_commit_offsets"
    ),
    subscription_state.SubscriptionState: "reassignment_in_progress",
    subscription_state.TopicPartitionState: "has_valid_position lso timestamp",
}


@pytest.mark.parametrize("owner", PRIVATE_PARTS, ids=lambda owner: owner.__name__)
def test_private_parts_have_not_moved(owner):
    source = inspect.getsource(owner)
    for name in PRIVATE_PARTS[owner].split():
        assert hasattr(owner, name) or f"self.{name} =" in source


def test_a_restored_table_that_forgets_a_flush_is_damaged(tmp_path):
    async def restore():
        app = faust.App("restoring", store="rocksdb://", tabledir=tmp_path / "live")
        table, changelog = app.Table("counts"), faust.types.TP("changelog", 0)
        (tmp_path / "live").mkdir(exist_ok=True)
        db = PartitionedTable(table).db(0)
        for offset in range(3):
            db.flush()
            message = SimpleNamespace(
                tp=changelog, partition=0, offset=offset, key=b"%d" % offset, value=b"counts"
            )
            table.apply_changelog_batch([SimpleNamespace(message=message)])
        assert table.persisted_offset(changelog) == 2
        return shutil.copytree(db.path(), tmp_path / "crashed")

    crashed = asyncio.run(restore())
    cut_manifests(crashed)
    assert discard_if_damaged(crashed) == "some writes are missing"
