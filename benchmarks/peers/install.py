"""Build what the peers need on first use, in the user's cache folder."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.jars import jars_folder

QUIX = "quixstreams==3.28.1"

_JAVA_PROJECT = Path(__file__).with_name("kafka_streams")


def kafka_streams_classpath() -> str:
    def build(folder: Path) -> None:
        shutil.copytree(_JAVA_PROJECT, folder)
        _run("mvn", "--batch-mode", "--quiet", "--file", folder / "pom.xml")

    sources = [_JAVA_PROJECT / "pom.xml", *sorted(_JAVA_PROJECT.rglob("*.java"))]
    target = _built("kafka-streams", b"".join(map(Path.read_bytes, sources)), build) / "target"
    return f"{target}/classes:{target}/dependency/*"


def quix_python() -> str:
    """Quix pins a Kafka client of its own, so it gets its own environment."""

    def build(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        _run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", QUIX)

    return str(_built("quix", f"{QUIX} {sys.version}".encode(), build) / "bin" / "python")


def _built(name: str, recipe: bytes, build: Callable[[Path], None]) -> Path:
    folder = jars_folder().with_name(f"peer-{name}-{hashlib.sha256(recipe).hexdigest()[:12]}")
    complete = folder / "complete"
    if not complete.exists():
        shutil.rmtree(folder, ignore_errors=True)
        build(folder)
        complete.touch()
    return folder


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise TimelyTipsError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[:3000]}")
