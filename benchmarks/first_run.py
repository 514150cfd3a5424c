"""The first command, and the first worker, after an install."""

import os
import shutil
import subprocess
import time
import venv
from pathlib import Path
from unittest.mock import patch

from stage import SHOUTS, Stage, lines_of, report, time_command
from support.kafka import eventually
from support.workers import Worker

ROOT = Path(__file__).parents[1]
_ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
_WAITING_SHOUTS = 10_000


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


def image_start(stage: Stage) -> None:
    command, cluster = _install_like_the_image(stage.new_folder()), stage.cluster()
    stage.send(cluster.topics.shouts, lines_of(SHOUTS)[:_WAITING_SHOUTS])
    home = stage.new_folder()
    env = _ANY_PROCESSOR | {"HOME": str(home), "NUMBA_CACHE_DIR": str(home / "numba")}
    start = time.perf_counter()
    with Worker(cluster, stage.new_folder(), refresh_seconds=5, command=[command], env=env) as new:
        new.ready()
        ready = time.perf_counter() - start
        report("A worker installed like the image is ready", f"{ready:.1f} s", "8 s", ready <= 8)
        eventually(lambda: new.metric("model_shouts") > 0, 300)
        learned = time.perf_counter() - start
        report(f"It has a model of {_WAITING_SHOUTS:,} waiting shouts", f"{learned:.1f} s")


def _install_like_the_image(folder: Path) -> Path:
    """The build steps of deploy/Dockerfile, with no container. Returns the installed command."""
    source, programs = folder / "source", folder / "venv" / "bin"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "compiled"))
    venv.create(programs.parent, with_pip=True)
    for program, *arguments in (
        ("pip", "install", "--constraint", "constraints.txt", ".[avro,aws,protobuf]"),
        ("timely-tips", "demo"),
        ("timely-tips", "score", "Get the pancakes"),
    ):
        step, env = [programs / program, *arguments], os.environ | _ANY_PROCESSOR
        subprocess.run(step, cwd=source, env=env, check=True, capture_output=True)
    return programs / "timely-tips"
