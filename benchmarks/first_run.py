"""The first command after an install, when nothing is compiled yet."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

from stage import Stage, report, time_command

ROOT = Path(__file__).parents[1]


def first_score(stage: Stage) -> None:
    site = stage.new_folder()
    no_code = shutil.ignore_patterns("compiled")
    shutil.copytree(ROOT / "library", site / "timely_tips")
    for package in ("agents", "cli", "files", "model", "state", "streams", "web"):
        shutil.copytree(ROOT / package, site / "timely_tips" / package, ignore=no_code)
    empty = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(site / "cache"))
    with patch.dict(os.environ, empty, PYTHONPATH=str(site)):
        wall = time_command("score", "Get the pancakes", "--at", "2026-03-06T08:30").wall
    report("First `score`, with nothing compiled", f"{wall:.1f} s", "5 s", wall <= 5)
