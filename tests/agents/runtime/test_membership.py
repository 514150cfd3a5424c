"""Two roles in one consumer group, in this process so that a test can time their rebalances."""

import asyncio
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

from faust.types import TP

from timely_tips.agents.runtime import role
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.role import Role
from timely_tips.streams.kafka.admin import ensure_topics


class Member(Role):
    """Commits `offset` for its partitions, as a counter does."""

    name = "score"

    def __init__(self, cluster, folder):
        settings = SimpleNamespace(cluster=cluster, data=folder)
        super().__init__(settings, Heartbeats([self.name]), cluster.topics.requests)
        self.partitions, self.offset = set(), 0
        self.resumed_while_joining = False

    @property
    def coordinator(self):
        return self.app.consumer._thread._consumer._coordinator

    def rejoin(self):
        self.app.consumer._thread.thread_loop.call_soon_threadsafe(self.coordinator.request_rejoin)

    def watched_topics(self):
        return []

    async def resume(self, partitions):
        self.resumed_while_joining |= self.coordinator._subscription.reassignment_in_progress
        self.partitions = partitions
        return dict.fromkeys(partitions, 0)

    async def tick(self):
        self.commit(dict.fromkeys(self.partitions, self.offset))

    async def release(self):
        self.partitions = set()

    async def take(self, fetch): ...

    async def finish(self): ...


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


@asynccontextmanager
async def group_of_two(cluster, folder):
    """The group's leader and its follower, with a partition each."""
    ensure_topics(cluster, partitions=2)
    members = [Member(cluster, folder / name) for name in ("one", "two")]
    running = [asyncio.create_task(member.run()) for member in members]
    try:
        await until(lambda: all(len(member.partitions) == 1 for member in members))
        yield sorted(members, key=lambda member: member.coordinator._group_subscription is None)
    finally:
        for member in members:
            member.stop()
        await asyncio.gather(*running, *(member.app.stop() for member in members))


async def all_commit(members, offset):
    for member in members:
        member.offset = offset
    await until(lambda: all(set(member._committed.values()) == {offset} for member in members))
    topic = members[0].topics.requests
    assert [await members[0].app.consumer.committed(TP(topic, n)) for n in (0, 1)] == [offset] * 2


def test_a_join_that_overtakes_a_rebalance_sets_off_no_more(cluster, tmp_path):
    async def scenario():
        async with group_of_two(cluster, tmp_path) as (leader, follower):
            generation, held = leader.coordinator.generation, leader.partitions
            let_go = asyncio.Event()

            async def join_again(*_, **__):
                if leader.coordinator.generation == generation + 1:
                    leader.rejoin()

            async def recover_slowly(*_, **__):
                if leader.coordinator.generation == generation + 1:
                    await until(lambda: leader.coordinator._subscription.reassignment_in_progress)

            async def dawdle(*_, **__):
                if follower.coordinator.generation == generation + 1:
                    await let_go.wait()

            leader.app.on_partitions_assigned.connect(join_again)
            leader.app.on_rebalance_complete.connect(recover_slowly)
            follower.app.on_partitions_revoked.connect(dawdle)
            leader.rejoin()

            await until(lambda: leader.coordinator.generation == generation + 1)
            await until(lambda: follower.coordinator._rejoin_needed_fut.done())
            asyncio.get_running_loop().call_later(0.5, let_go.set)
            assert not await leader.app.consumer.commit_offsets(dict.fromkeys(held, 1))
            await let_go.wait()

            await all_commit([leader, follower], 2)
            assert leader.coordinator.generation == generation + 2
            assert not leader.resumed_while_joining

    asyncio.run(scenario())


def test_a_failed_commit_is_tried_again_and_a_stalled_consumer_is_noticed(
    cluster, tmp_path, monkeypatch
):
    monkeypatch.setattr(role, "_FETCHED_WITHIN_SECONDS", 1)

    async def scenario():
        async with group_of_two(cluster, tmp_path) as members:
            consumer = members[0].app.consumer

            async def fail_once(offsets):
                del consumer.commit_offsets
                return False

            await all_commit(members, 1)
            consumer.commit_offsets = fail_once
            await all_commit(members, 2)

            await until(members[0].is_progressing)
            fetching = consumer._thread._consumer._fetcher._fetch_task
            consumer._thread.thread_loop.call_soon_threadsafe(fetching.cancel)
            await until(lambda: not members[0].is_progressing())

    asyncio.run(scenario())


def test_a_role_that_started_long_ago_stays_in_its_group(cluster, tmp_path):
    async def scenario():
        async with group_of_two(cluster, tmp_path) as (leader, follower):
            a_year_ago = time.monotonic() - 365 * 86_400
            leader.coordinator._subscription._last_fetch_ended = a_year_ago
            generation = leader.coordinator.generation
            leader.rejoin()
            await until(lambda: leader.coordinator.generation > generation)
            await all_commit([leader, follower], 1)

    asyncio.run(scenario())
