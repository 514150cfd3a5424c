"""What the runner and a peer's process tell each other, through two JSON files."""

import json
import sys
import time
from pathlib import Path
from typing import NamedTuple

from peers.cells import Counts


class Job(NamedTuple):
    broker: str
    application: str  # in the name of every topic and group that the peer makes
    warm_topic: str
    warm_shouts: int
    topic: str
    shouts: int
    state: str  # a folder
    commit_seconds: int
    words: list[str]


class PeerRun(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    counts: Counts


class Span:
    """Times the process from its first shout until `stop`."""

    def __init__(self, shouts: int) -> None:
        self._shouts = self.pending = shouts

    def note_shout(self) -> None:
        if self.pending == self._shouts:
            self._start = time.process_time(), time.perf_counter()
        self.pending -= 1

    def stop(self) -> None:
        self.seconds = time.process_time() - self._start[0], time.perf_counter() - self._start[1]


def read_job() -> Job:
    return Job(**json.loads(Path(sys.argv[1]).read_bytes()))


def write_result(span: Span, counts: Counts) -> None:
    Path(sys.argv[2]).write_text(json.dumps(PeerRun(*span.seconds, counts)._asdict()))
