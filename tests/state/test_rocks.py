import shutil

import pytest

from support.damage import cut_manifests
from timely_tips.state import rocks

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
