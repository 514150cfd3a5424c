"""Compiled code always matches its sources, wherever it can or cannot be kept."""

import os
import subprocess
import sys

import pytest

# A kernel in one module, built on a constant and a helper from two others.
PROGRAM = """
import pathlib, sys
import timely_tips.model
timely_tips.model.__path__.append(sys.argv[1])
from timely_tips.model import disk_cache
disk_cache._BESIDE_SOURCE = pathlib.Path(sys.argv[2])
from timely_tips.model.outer import scaled
print(scaled(1), "loaded" if scaled.stats.cache_hits else "compiled")
"""
MODULES = {
    "constants": "FACTOR = 2\n",
    "inner": "from timely_tips.model import constants\n"
    "from timely_tips.model.compiling import inlined\n"
    "@inlined\ndef times(x): return x * constants.FACTOR\n",
    "outer": "from timely_tips.model.compiling import kernel\n"
    "from timely_tips.model.inner import times\n"
    "@kernel\ndef scaled(x): return times(x)\n",
}


@pytest.fixture
def run(tmp_path):
    for name, source in MODULES.items():
        (tmp_path / f"{name}.py").write_text(source)

    def run(place=tmp_path):
        places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), f"{place}/cache")
        command = [sys.executable, "-B", "-c", PROGRAM, tmp_path, place / "install"]
        return subprocess.check_output(command, env=os.environ | places, text=True).strip()

    return run


def test_a_change_two_imports_away_takes_effect(run, tmp_path):
    assert [run(), run()] == ["2 compiled", "2 loaded"]
    (tmp_path / "constants.py").write_text("FACTOR = 3\n")
    assert run() == "3 compiled"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda code: code[:-99] + bytes(99)])
def test_a_damaged_file_is_replaced(run, tmp_path, damage):
    run()
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == ["2 compiled", "2 loaded"]


def test_nowhere_needs_to_be_writable(run, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder under a file
    assert run(tmp_path / "file") == "2 compiled"
