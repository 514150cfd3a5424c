import shutil

import pytest

from support.damage import cut_manifests
from timely_tips.model.counting.chain import SegmentId
from timely_tips.state import rocks
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.records import key_of
from timely_tips.state.segments.store import SegmentStore

LARGE = bytes(2 << 20)


@pytest.fixture
def crashed(tmp_path):
    """The files as a kill -9 leaves them, after a write that was flushed and one that was not."""
    with rocks.open_rocks(tmp_path / "live") as db:
        rocks.write(db, [(b"old", LARGE)])
        rocks.write(db, [(b"flushed", LARGE)])
        rocks.write(db, [(b"logged", b"small")])
        return shutil.copytree(tmp_path / "live", tmp_path / "crashed")


def test_large_and_small_writes_survive_a_crash(crashed):
    assert rocks.discard_if_damaged(crashed) is None
    with rocks.open_rocks(crashed) as db:
        assert db[[b"old", b"flushed", b"logged"]] == [LARGE, LARGE, b"small"]


def test_a_forgotten_flush_is_damage(crashed):
    cut_manifests(crashed)
    assert rocks.discard_if_damaged(crashed) == "some writes are missing"
    assert not crashed.exists()


def test_forgetting_the_only_flush_is_damage(tmp_path):
    with rocks.open_rocks(tmp_path / "live") as db:
        rocks.write(db, [(b"flushed", LARGE)])
        rocks.write(db, [(b"logged", b"small")])
        crashed = shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    cut_manifests(crashed)
    assert rocks.discard_if_damaged(crashed) == "some writes are missing"


def test_the_disk_of_deleted_segments_is_given_back(tmp_path):
    store = SegmentStore(open_rocks(tmp_path))
    keys = [key_of(SegmentId("shouts", 0, 1, "writer"), chunk) for chunk in range(200)]
    store.apply([(key, bytes(100_000)) for key in keys])
    store.apply([(key, None) for key in keys])
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1_000_000
