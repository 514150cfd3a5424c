"""Writers that crash, overlap and wake late, on real RocksDB, against an independent recount."""

import random
from itertools import count

import pytest

from support.decoding import decode_shouts
from support.recount import everything_in, recount, simple_shouts, word_counts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.chain import BLOCK, aligned_ranges
from timely_tips.model.counting.tally import total
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.replica import ChangelogReplica
from timely_tips.state.totals.totals import RebuildNeededError
from timely_tips.streams.decoders.rules import ShoutRules

SOURCE = "shouts@id/0"
SHOUTS = simple_shouts(600)
_folders = count()


class World:
    """A source with shouts at scattered offsets, and its changelog."""

    def __init__(self, folder, seed, span):
        self.folder, self.rng, self.span, self.log = folder, random.Random(seed), span, []
        self.shouts = dict(zip(sorted(self.rng.sample(range(span), 600)), SHOUTS, strict=True))

    def between(self, start, end):
        return [value for offset, value in self.shouts.items() if start <= offset < end]

    def recovered(self):
        store = SegmentStore(open_rocks(self.folder / str(next(_folders))))
        store.apply(list(dict(self.log).items()))
        return store

    def writer(self, stride):
        """Writes one record at each step, knowing nothing of other writers since it recovered."""
        store = self.recovered()
        builder = SegmentBuilder(store, SOURCE, AdmissionSketch(1 << 10))
        position = store.end(SOURCE)
        while position < self.span:
            target = min(position + self.rng.randint(1, stride), self.span)
            for start, position in aligned_ranges(position, target):  # noqa: B020
                shouts, summary, *_ = decode_shouts(self.between(start, position), ShoutRules())
                yield from self._write(store, builder.seal(start, position, shouts, summary))
            for step in builder.tidy():
                yield from self._write(store, step)

    def _write(self, store, records):
        for record in records:
            self.log.append(record)
            yield
        store.apply(records)

    def entries(self, start=0):
        return [(offset, *record) for offset, record in enumerate(self.log)][start:]


def finish(writer):
    for _ in writer:
        pass


@pytest.mark.parametrize("seed", range(6))
def test_every_shout_counts_once_whoever_writes(tmp_path, seed):
    span, stride = [(1500, 30), (3 * BLOCK + 77, 5000)][seed % 2]
    world = World(tmp_path, seed, span)
    replica, writers = ChangelogReplica(tmp_path / "mirror", 5000), [world.writer(stride)]
    reached = 0
    while reached < span:
        if world.rng.random() < 0.15:  # the partition moves; the old writer may wake later
            writers = [*writers[-2:], world.writer(stride)]
        writer = world.rng.choice([*writers, writers[-1]])
        for _ in range(world.rng.randint(1, 25)):
            next(writer, None)
        if world.rng.random() < 0.1:
            replica.close()
            replica = ChangelogReplica(tmp_path / "mirror", 5000)
        replica.read(0, world.entries(replica.position(0)))
        replica.start_following()
        if progress := replica.totals.progress().get(SOURCE):
            assert progress.end >= reached
            reached = progress.end
            assert progress.summary.shouts == len(world.between(0, reached))
            assert word_counts(everything_in(replica.totals)) == recount(world.between(0, reached))

    for writer in writers:
        finish(writer)
    store = world.recovered()
    tally = total(chunk for link in store.chain(SOURCE) for chunk in store.chunks(link))
    assert word_counts(tally) == recount(SHOUTS)


def test_a_late_merge_never_cuts_the_live_chain(tmp_path):
    for seed in range(10):
        world = World(tmp_path, seed, 2100)
        zombie = world.writer(40)
        for _ in range(60):
            next(zombie)
        finish(world.writer(1500))
        for _ in range(world.rng.randint(20, 400)):
            next(zombie, None)
        assert world.recovered().end(SOURCE) == 2100


def test_a_trickle_does_not_pile_up_segments(tmp_path):
    world = World(tmp_path, 0, 2100)
    finish(world.writer(2))
    assert len(world.recovered().known(SOURCE)) <= 2 + 1 + 20


def test_totals_that_missed_merged_segments_ask_to_be_rebuilt(tmp_path):
    world = World(tmp_path, 0, 33 * BLOCK)
    writer = world.writer(3 * BLOCK)
    replica = ChangelogReplica(tmp_path / "mirror", 1 << 20)
    replica.start_following()
    while replica.totals.settled_end(SOURCE) == 0:
        next(writer)
        replica.read(0, world.entries(replica.position(0)))
    finish(writer)
    compacted = sorted({entry[1]: entry for entry in world.entries()}.values())
    with pytest.raises(RebuildNeededError):
        replica.read(0, [entry for entry in compacted if entry[0] >= replica.position(0)])

    rebuilt = ChangelogReplica(tmp_path / "rebuilt", 1 << 20)
    first_block = world.entries()[: replica.position(0)]  # as an earlier restore would leave it
    rebuilt.read(0, first_block + [entry for entry in compacted if entry[2] is not None])
    rebuilt.start_following()
    assert word_counts(everything_in(rebuilt.totals)) == recount(SHOUTS)
